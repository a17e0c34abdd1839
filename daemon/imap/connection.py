"""Opening an IMAP connection and logging in."""

import contextlib
import logging
import re
import ssl
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path

from imapclient import SocketTimeout
from imapclient.exceptions import IMAPClientAbortError, IMAPClientError, LoginError

from hamkeep.config.errors import HamkeepError, UsageError
from hamkeep.config.providers import USUAL_ADVICE, Server, provider_for
from hamkeep.config.schema import Account
from hamkeep.config.secrets import Secret, secret_for
from hamkeep.config.servers import imap_server, network_fault, tls_context
from hamkeep.config.text import printable
from hamkeep.daemon.imap.errors import account_trouble
from hamkeep.daemon.imap.protocol import Connection
from hamkeep.daemon.imap.trace import Trace

TIMEOUT = SocketTimeout(connect=15, read=60)

# Response codes of RFC 5530, and the words of servers that send none.
_PASSING_TROUBLE = re.compile(
    r"\[(UNAVAILABLE|LIMIT|INUSE|SERVERBUG|OVERQUOTA)\]|too many (\w+ )?(connections|sessions)"
    r"|maximum number of|temporar|try again later",
    re.IGNORECASE,
)
_ATOM = re.compile(r"[\w@.+=/'-]+", re.ASCII)

# At debug level imapclient logs commands and usernames.
logging.getLogger("imapclient").setLevel(logging.WARNING)


class LoginRejected(HamkeepError):
    """The credentials are wrong, and repeating them may get the account locked."""


class LoginMisconfigured(LoginRejected, UsageError):
    """No login was tried, as something that the config names is missing or unusable."""


class ServerUnavailable(HamkeepError):
    """Trying again later may succeed."""


class UntrustedServer(ServerUnavailable):
    """Its certificate is not trusted. That can pass too, as when a hotel's portal answers."""


def connect(account: Account, state_folder: Path, trace: Trace | None = None) -> Connection:
    """A client that is logged in. The secret is read anew each time, so a mended one is used."""
    with _before_login():
        server = imap_server(account)
        context = tls_context(account.ca_file)
        secret = secret_for(account, state_folder)

    def attempt(secret: Secret) -> Connection:
        if trace:
            trace.hide(secret.value, secret.username, secret.username.partition("@")[0])
        return log_in(open_connection(server, context, trace), server, secret)

    try:
        return attempt(secret)
    except LoginRejected:
        if not secret.is_token:
            raise
    # An access token can be withdrawn before its time while the sign-in still holds.
    with _before_login():
        secret = secret_for(account, state_folder, rejected=secret.value)
    return attempt(secret)


@contextlib.contextmanager
def _before_login() -> Iterator[None]:
    try:
        yield
    except UsageError as error:
        raise LoginMisconfigured(str(error)) from None
    except HamkeepError as error:
        raise ServerUnavailable(str(error)) from None


def open_connection(
    server: Server, context: ssl.SSLContext, trace: Trace | None = None
) -> Connection:
    """A client that is encrypted as asked, and has sent no secret yet."""
    if trace:
        trace.note(f"a new connection, with security: {server.security}")
    try:
        with contextlib.ExitStack() as on_failure:
            client = Connection(server, context, TIMEOUT, trace)
            on_failure.callback(hang_up, client)
            if server.security == "starttls":
                _start_tls(client, server, context)
            on_failure.pop_all()
    except ssl.SSLCertVerificationError as error:
        raise UntrustedServer(network_fault(error, server)) from None
    except OSError as error:
        raise ServerUnavailable(network_fault(error, server)) from None
    except (IMAPClientError, UnicodeError) as error:
        raise ServerUnavailable(
            f"{server} did not greet as an IMAP server ready for use ({printable(str(error))}). "
            "Check `port` and `security`, or try again later."
        ) from None
    return client


def log_in(client: Connection, server: Server, secret: Secret) -> Connection:
    """Closes the connection if it fails."""
    with contextlib.ExitStack() as on_failure:
        on_failure.callback(hang_up, client)
        try:
            _authenticate(client, server, secret)
            _introduce(client)
        except OSError as error:
            raise ServerUnavailable(network_fault(error, server)) from None
        except IMAPClientError as error:
            raise _refusal(error, server, secret) from None
        on_failure.pop_all()
    return client


def hang_up(client: Connection) -> None:
    with contextlib.suppress(OSError):
        client.shutdown()


def _start_tls(client: Connection, server: Server, context: ssl.SSLContext) -> None:
    if not client.has_capability("STARTTLS"):
        raise ServerUnavailable(
            f"{server} does not offer STARTTLS, so no password was sent. "
            "Try `security: tls` and port 993."
        )
    client.starttls(context)


def _authenticate(client: Connection, server: Server, secret: Secret) -> None:
    username, password = secret.username, secret.value
    # imaplib's LOGIN sends only ASCII, and does not quote the username.
    fits_login = _ATOM.fullmatch(username) and password.isascii()
    if secret.is_token:
        # A refusal comes as a second challenge, which must get an empty answer.
        answers = iter([secret.xoauth2()])
        client.sasl_login("XOAUTH2", lambda _challenge: next(answers, b""))
    elif fits_login and not client.has_capability("LOGINDISABLED"):
        client.login(username, password)
    elif client.has_capability("AUTH=PLAIN"):
        client.plain_login(username, password)
    elif fits_login:
        raise LoginRejected(
            f"{server} takes no password on this connection. Use `security: tls` or `starttls`, "
            "or OAuth if the provider asks for it."
        )
    else:
        raise LoginRejected(
            f"{server} lacks AUTH=PLAIN, which the special characters in this username or "
            "password need. Use an app password, or one in plain ASCII."
        )


def _introduce(client: Connection) -> None:
    """NetEase refuses to open folders until a client has said who it is."""
    if client.has_capability("ID"):
        try:
            client.id_({"name": "hamkeep", "version": version("hamkeep")})
        except IMAPClientAbortError:
            raise
        except (IMAPClientError, ValueError):
            return


def _refusal(error: IMAPClientError, server: Server, secret: Secret) -> HamkeepError:
    # imapclient reports a connection lost during the login as a LoginError too.
    refused = isinstance(error, LoginError) and not isinstance(
        error.__context__, IMAPClientAbortError
    )
    reply = secret.redact(re.sub(r"""^b(['"])(.*)\1$""", r"\2", str(error)))
    if trouble := account_trouble(reply):
        return trouble
    if not refused or _PASSING_TROUBLE.search(reply):
        return ServerUnavailable(f"{server} cannot take a login now ({reply}). Try again later.")
    if secret.is_token:
        advice = "Run `hamkeep login`, and sign in as that user."
    elif secret.value != secret.value.strip():
        advice = "The password begins or ends with a space. Remove that if it is a slip."
    else:
        provider = provider_for(secret.username, server.host)
        advice = provider.advice if provider else USUAL_ADVICE
    return LoginRejected(f"{server} rejected the login of {secret.username} ({reply}). {advice}")
