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
from hamkeep.daemon.records.folders import INBOX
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
        with connect(account, config.state_folder(account), trace) as connection:
            yield Finding("ok", topic, f"as {account.username}")
            topic = "capabilities"
            client = Client(connection)
            yield from _check_capabilities(client)
            topic = "folders"
            folders = _folder_roles(client, account)
            yield Finding("ok", topic, "\n".join(describe_roles(folders)))
            topic = "polling"
            yield from _check_polling(config, account, client)
            topic = "moving"
            if not account.honeypot:
                yield _check_moving(client, folders)
                topic = "senders"
                yield check_authentication(client)
                topic = "report"
                yield _check_report(config, account, client)
                topic = "summary"
                yield from _check_summary(config, account, client)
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
    connection = open_connection(server, tls_context(account.ca_file), trace)
    if server.security == "none":
        encryption = "none, which is safe on loopback"
    else:
        encryption = f"{connection.socket().version()}, certificate verified"
    hang_up(connection)
    yield Finding("ok", "connection", str(server))
    yield Finding("ok", "TLS", encryption)


def _check_capabilities(client: Client) -> Iterator[Finding]:
    has = {
        "IDLE": client.can_idle,
        "MOVE": "MOVE" in client.extensions,
        "UIDPLUS": client.can_expunge_one,
    }
    if present := [name for name, is_there in has.items() if is_there]:
        yield Finding("ok", "capabilities", ", ".join(present))
    if not client.can_idle:
        text = "No IDLE: the inbox is polled, so spam stays a few seconds longer."
        yield Finding("note", "capabilities", text)
    if not ("MOVE" in client.extensions or client.can_expunge_one):
        text = (
            "Neither MOVE nor UIDPLUS: spam is copied to Junk and marked as deleted. "
            "Have your mail client hide or expunge such messages."
        )
        yield Finding("note", "capabilities", text)


def _folder_roles(client: Client, account: Account) -> FolderRoles:
    listed, unsure = client.folders(), account.folders.unsure
    if unsure and not find_folder(unsure, listed):
        listed.append(ListedFolder(unsure))  # The daemon will create it.
    return assign_roles(listed, account)


def _check_polling(config: Config, account: Account, client: Client) -> Iterator[Finding]:
    rehearsal = rehearse(config, account, client)
    folders = count(rehearsal.folders, "folder")
    yield Finding("ok", "polling", f"read the newest mail of {folders}, and looked for changes")
    for warning in rehearsal.warnings[:_WARNINGS_SHOWN]:
        yield Finding("note", "polling", warning)
    for extension, cause in client.extensions.given_up.items():
        text = f"{extension} does not work here ({cause}). hamkeep does without it."
        yield Finding("note", "polling", text)


def _check_moving(client: Client, folders: FolderRoles) -> Finding:
    needs = dict.fromkeys(folders.named("filtered"), "te") | {folders.junk: "i"}
    remedy = "Ask the server's administrator for full rights to it."
    for folder, rights in needs.items():
        try:
            client.open(folder, writable=True)
        except CommandRefused as error:
            return Finding("FAIL", "moving", f"{error}. {remedy}")
        if lacking := _lacking_rights(client, folder, rights):
            return Finding("FAIL", "moving", f"You may not {lacking} {printable(folder)}. {remedy}")
    if client.is_full(folders.junk):
        return Finding("FAIL", "moving", "The mailbox is full. Empty the Trash, or delete mail.")
    return Finding("ok", "moving", f"mail may be moved to {printable(folders.junk)}")


def _lacking_rights(client: Client, folder: str, needed: str) -> str:
    held = client.rights(folder)
    return " or ".join(_RIGHTS[right] for right in needed if held is not None and right not in held)


def _check_report(config: Config, account: Account, client: Client) -> Finding:
    if not config.for_account(account).report.enabled:
        return Finding("ok", "report", "switched off")
    return _check_route("report", config, routes.to_user(config, account), client)


def _check_summary(config: Config, account: Account, client: Client) -> Iterator[Finding]:
    """Any account may be the one to send it. Over IMAP, only the keeper's own inbox matters."""
    route = routes.to_keeper(config, account)
    if route and (route.smtp or route.mailbox == account):
        yield _check_route("summary", config, route, client)


def _check_route(topic: str, config: Config, route: routes.Route, client: Client) -> Finding:
    """`client` is logged in to the account that sends."""
    account = route.account
    if route.smtp is None:
        if route.mailbox != account:
            return Finding("ok", topic, f"will be put in the inbox of {route.mailbox.name}")
        if _lacking_rights(client, INBOX, "i"):
            return Finding("FAIL", topic, "You may not add mail to INBOX. Set `report.smtp`.")
        return Finding("ok", topic, "will be put in the inbox over IMAP")
    if not (route.address or account.own_addresses):
        return Finding("FAIL", topic, "The username is no address. Set `report.to`.")
    with smtp.session(route.smtp, account, config.state_folder(account)):
        return Finding("ok", topic, f"{route.smtp.host} is ready to take it; none was sent")
