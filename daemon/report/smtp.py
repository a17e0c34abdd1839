"""Sending a report through an SMTP server."""

import contextlib
import smtplib
import socket
from base64 import b64encode
from collections.abc import Iterator
from email.message import EmailMessage
from pathlib import Path

from hamkeep.config.errors import HamkeepError
from hamkeep.config.providers import Server
from hamkeep.config.schema import Account, Smtp
from hamkeep.config.secrets import Secret, read_password, secret_for
from hamkeep.config.servers import network_fault, smtp_server, tls_context
from hamkeep.config.text import printable
from hamkeep.daemon.imap.connection import LoginRejected

TIMEOUT_SECONDS = 30
# A server may scan a message before it confirms it. Giving up sooner would have the message sent
# twice (RFC 5321, section 4.5.3.2.6).
_CONFIRMATION_SECONDS = 600
_CONTINUE, _AUTHENTICATED, _LOWEST_PERMANENT_FAILURE = 334, 235, 500
_OR_USE_IMAP = "Check `report.smtp`, or remove it to have reports put in the inbox over IMAP."


def send(message: EmailMessage, smtp: Smtp, account: Account, state_folder: Path) -> None:
    with session(smtp, account, state_folder) as client:
        assert client.sock is not None
        client.sock.settimeout(_CONFIRMATION_SECONDS)
        client.send_message(message)
        client.sock.settimeout(TIMEOUT_SECONDS)


@contextlib.contextmanager
def session(smtp: Smtp, account: Account, state_folder: Path) -> Iterator[smtplib.SMTP]:
    """A client that is logged in, if the server offers that. Failures are `HamkeepError`s."""
    server = smtp_server(smtp)
    try:
        with contextlib.closing(_open(server, smtp.ca_file or account.ca_file)) as client:
            if client.has_extn("auth"):
                _authenticate(client, server, _secret(smtp, account, state_folder))
            yield client
            # The message is accepted by now, so a failure here must not have it sent again.
            with contextlib.suppress(OSError):
                client.quit()
    except smtplib.SMTPException as error:
        raise HamkeepError(
            f"{server} did not take the mail ({_reason(error)}). {_OR_USE_IMAP}"
        ) from None
    except OSError as error:
        raise HamkeepError(network_fault(error, server)) from None


def _open(server: Server, ca_file: Path | None) -> smtplib.SMTP:
    context = tls_context(ca_file)
    # Left to itself, smtplib looks this machine's name up in DNS, which can stall.
    place = (server.host, server.port, socket.gethostname())
    if server.security == "tls":
        client: smtplib.SMTP = smtplib.SMTP_SSL(*place, timeout=TIMEOUT_SECONDS, context=context)
    else:
        client = smtplib.SMTP(*place, timeout=TIMEOUT_SECONDS)
    try:
        if server.security == "starttls":
            client.starttls(context=context)
        client.ehlo_or_helo_if_needed()
    except OSError:
        client.close()
        raise
    return client


def _secret(smtp: Smtp, account: Account, state_folder: Path) -> Secret:
    if smtp.username:
        return Secret(smtp.username, read_password(smtp))
    return secret_for(account, state_folder)


def _authenticate(client: smtplib.SMTP, server: Server, secret: Secret) -> None:
    """smtplib's own login sends only ASCII, and repeats a bad password with each mechanism."""
    if secret.is_token:
        mechanism, answers = "XOAUTH2", [secret.xoauth2(), b""]
    elif "PLAIN" in client.esmtp_features["auth"].upper().split():
        mechanism, answers = "PLAIN", [secret.plain()]
    else:
        mechanism, answers = "LOGIN", [secret.username.encode(), secret.value.encode()]
    code, reply = client.docmd("AUTH", mechanism)
    while code == _CONTINUE and answers:
        code, reply = client.docmd(b64encode(answers.pop(0)).decode())
    if code != _AUTHENTICATED:
        said = secret.redact(reply.decode(errors="replace"))
        failure = LoginRejected if code >= _LOWEST_PERMANENT_FAILURE else HamkeepError
        raise failure(
            f"{server} rejected the login of {secret.username} ({code} {said}). {_OR_USE_IMAP}"
        )


def _reason(error: smtplib.SMTPException) -> str:
    if isinstance(error, smtplib.SMTPRecipientsRefused):
        code, reply = next(iter(error.recipients.values()), (0, b"no recipient"))
    elif isinstance(error, smtplib.SMTPResponseException) and isinstance(error.smtp_error, bytes):
        code, reply = error.smtp_code, error.smtp_error
    else:
        return printable(str(error)).rstrip(".")
    return printable(f"{code} {reply.decode(errors='replace')}")
