"""Checks of an account's servers. Each step is tried only if the one before has worked."""

from collections.abc import Iterator

from imapclient.exceptions import IMAPClientError

from hamkeep.cli.doctor.authentication import check_authentication
from hamkeep.cli.doctor.findings import Finding
from hamkeep.cli.folder_view import describe_roles
from hamkeep.config.errors import HamkeepError
from hamkeep.config.schema import Account, Config
from hamkeep.config.servers import imap_server, tls_context
from hamkeep.config.text import printable
from hamkeep.daemon.formatting import count
from hamkeep.daemon.imap.client import Client
from hamkeep.daemon.imap.connection import UntrustedServer, connect, hang_up, open_connection
from hamkeep.daemon.imap.errors import CommandRefused, ConnectionLost
from hamkeep.daemon.imap.trace import Trace
from hamkeep.daemon.records import INBOX
from hamkeep.daemon.report import routes, smtp
from hamkeep.daemon.rules.folder_roles import FolderRoles, ListedFolder, assign_roles, find_folder
from hamkeep.daemon.runtime.rehearsal import rehearse

# The rights of RFC 4314.
_RIGHTS = {"i": "add mail to", "t": "delete mail from", "e": "expunge"}
_REPORTING = "If it goes on, `hamkeep doctor --trace FILE` makes a record to report."
_WARNINGS_SHOWN = 5


def check_account(config: Config, account: Account, trace: Trace | None) -> Iterator[Finding]:
    topic = "connection"
    try:
        yield from _check_connection(account, trace)
        topic = "login"
        with connect(account, config.state_folder(account), trace) as client:
            yield Finding("ok", topic, f"as {account.username}")
            topic = "capabilities"
            mailbox = Client(client)
            yield from _check_capabilities(mailbox)
            topic = "folders"
            layout = _layout(mailbox, account)
            yield Finding("ok", topic, "\n".join(describe_roles(layout)))
            topic = "polling"
            yield from _check_polling(config, account, mailbox)
            topic = "moving"
            if not account.honeypot:
                yield _check_moving(mailbox, layout)
                topic = "senders"
                yield check_authentication(mailbox)
                topic = "report"
                yield _check_report(config, account, mailbox)
                topic = "summary"
                yield from _check_summary(config, account, mailbox)
    except UntrustedServer as error:
        yield Finding("FAIL", "TLS", str(error))
    except (CommandRefused, ConnectionLost) as error:
        yield Finding("FAIL", topic, f"{str(error).rstrip('.')}. {_REPORTING}")
    except HamkeepError as error:
        yield Finding("FAIL", topic, str(error))
    except (OSError, IMAPClientError) as error:
        yield Finding("FAIL", topic, f"The connection broke ({printable(str(error))}). Try again.")


def _check_connection(account: Account, trace: Trace | None) -> Iterator[Finding]:
    server = imap_server(account)
    client = open_connection(server, tls_context(account.ca_file), trace)
    if server.security == "none":
        encryption = "none, which is safe on loopback"
    else:
        encryption = f"{client.socket().version()}, certificate verified"
    hang_up(client)
    yield Finding("ok", "connection", str(server))
    yield Finding("ok", "TLS", encryption)


def _check_capabilities(mailbox: Client) -> Iterator[Finding]:
    has = {
        "IDLE": mailbox.can_idle,
        "MOVE": "MOVE" in mailbox.extensions,
        "UIDPLUS": mailbox.can_expunge_one,
    }
    if present := [name for name, is_there in has.items() if is_there]:
        yield Finding("ok", "capabilities", ", ".join(present))
    if not mailbox.can_idle:
        text = "No IDLE: the inbox is polled, so spam stays a few seconds longer."
        yield Finding("note", "capabilities", text)
    if not ("MOVE" in mailbox.extensions or mailbox.can_expunge_one):
        text = (
            "Neither MOVE nor UIDPLUS: spam is copied to Junk and marked as deleted. "
            "Have your mail client hide or expunge such messages."
        )
        yield Finding("note", "capabilities", text)


def _layout(mailbox: Client, account: Account) -> FolderRoles:
    listed, unsure = mailbox.folders(), account.folders.unsure
    if unsure and not find_folder(unsure, listed):
        listed.append(ListedFolder(unsure))  # The daemon will create it.
    return assign_roles(listed, account)


def _check_polling(config: Config, account: Account, mailbox: Client) -> Iterator[Finding]:
    rehearsal = rehearse(config, account, mailbox)
    folders = count(rehearsal.folders, "folder")
    yield Finding("ok", "polling", f"read the newest mail of {folders}, and looked for changes")
    for warning in rehearsal.warnings[:_WARNINGS_SHOWN]:
        yield Finding("note", "polling", warning)
    for extension, cause in mailbox.extensions.given_up.items():
        text = f"{extension} does not work here ({cause}). hamkeep does without it."
        yield Finding("note", "polling", text)


def _check_moving(mailbox: Client, layout: FolderRoles) -> Finding:
    needs = dict.fromkeys(layout.named("filtered"), "te") | {layout.junk: "i"}
    remedy = "Ask the server's administrator for full rights to it."
    for folder, rights in needs.items():
        try:
            mailbox.open(folder, writable=True)
        except CommandRefused as error:
            return Finding("FAIL", "moving", f"{error}. {remedy}")
        if lacking := _lacking_rights(mailbox, folder, rights):
            return Finding("FAIL", "moving", f"You may not {lacking} {printable(folder)}. {remedy}")
    if mailbox.is_full(layout.junk):
        return Finding("FAIL", "moving", "The mailbox is full. Empty the Trash, or delete mail.")
    return Finding("ok", "moving", f"mail may be moved to {printable(layout.junk)}")


def _lacking_rights(mailbox: Client, folder: str, needed: str) -> str:
    held = mailbox.rights(folder)
    return " or ".join(_RIGHTS[right] for right in needed if held is not None and right not in held)


def _check_report(config: Config, account: Account, mailbox: Client) -> Finding:
    if not config.for_account(account).report.enabled:
        return Finding("ok", "report", "switched off")
    return _check_route("report", config, routes.to_user(config, account), mailbox)


def _check_summary(config: Config, account: Account, mailbox: Client) -> Iterator[Finding]:
    """Any account may be the one to send it. Over IMAP, only the keeper's own inbox matters."""
    route = routes.to_keeper(config, account)
    if route and (route.smtp or route.mailbox == account):
        yield _check_route("summary", config, route, mailbox)


def _check_route(topic: str, config: Config, route: routes.Route, mailbox: Client) -> Finding:
    """`mailbox` is that of the account that sends."""
    account = route.account
    if route.smtp is None:
        if route.mailbox != account:
            return Finding("ok", topic, f"will be put in the inbox of {route.mailbox.name}")
        if _lacking_rights(mailbox, INBOX, "i"):
            return Finding("FAIL", topic, "You may not add mail to INBOX. Set `report.smtp`.")
        return Finding("ok", topic, "will be put in the inbox over IMAP")
    if not (route.address or account.own_addresses):
        return Finding("FAIL", topic, "The username is no address. Set `report.to`.")
    with smtp.session(route.smtp, account, config.state_folder(account)):
        return Finding("ok", topic, f"{route.smtp.host} is ready to take it; none was sent")
