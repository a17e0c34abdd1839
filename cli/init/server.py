"""Settling which server to log in to, before any password is asked for."""

from hamkeep.cli.init.dialogue import Dialogue
from hamkeep.cli.init.draft import Draft
from hamkeep.config.discovery import Discovery, Found
from hamkeep.config.errors import UsageError
from hamkeep.config.providers import provider_for
from hamkeep.config.servers import imap_server, tls_context
from hamkeep.config.values import is_loopback
from hamkeep.daemon.imap.connection import (
    ServerUnavailable,
    UntrustedServer,
    hang_up,
    open_connection,
)
from hamkeep.trainer.mail.domains import domain_of


def choose_server(draft: Draft, dialogue: Dialogue, address: str, discovery: Discovery) -> None:
    if "host" not in draft.keys:
        dialogue.say(f"Looking for the mail server of {domain_of(address)}...")
        found = discovery.find(address)
        if found and _is_accepted(found, dialogue):
            _take(found, draft, address)
        else:
            if not found:
                dialogue.say("None was found. Your provider's help pages name it, under IMAP.")
            _ask_server(draft, dialogue, f"imap.{domain_of(address)}")
    while not _is_reachable(draft, dialogue):
        pass


def _is_accepted(found: Found, dialogue: Dialogue) -> bool:
    dialogue.say(f"Found {found.server}, from {found.source}.")
    if not found.authenticated and not dialogue.interactive:
        raise UsageError(
            "DNS can be forged, so no password was sent. If that server is right, add "
            f"--host {found.server.host} --port {found.server.port}."
        )
    return dialogue.confirm("Log in there?", default=True, unattended=True)


def _take(found: Found, draft: Draft, address: str) -> None:
    draft.set(host=found.server.host)
    if draft.keys.keys().isdisjoint({"port", "security"}):
        draft.set(port=found.server.port, security=found.server.security)
    if draft.account.username == address:
        draft.set(username=found.username)


def _ask_server(draft: Draft, dialogue: Dialogue, host: str) -> None:
    dialogue.ask("IMAP server", "--host", lambda text: draft.set(host=text), default=host)
    port = str(imap_server(draft.account).port)
    dialogue.ask("Port", "--port", lambda text: draft.set(port=text), default=port)
    draft.keys.pop("security", None)
    if draft.account.port not in (993, 143):
        question = "Encryption (tls or starttls)"
        dialogue.ask(question, "--security", lambda text: draft.set(security=text), default="tls")


def _is_reachable(draft: Draft, dialogue: Dialogue) -> bool:
    """If it is not, asks for what may mend that."""
    server = imap_server(draft.account)
    try:
        if server.security == "none" and not is_loopback(server.host):
            raise UsageError("Only a loopback server may go unencrypted. Use tls or starttls.")
        hang_up(open_connection(server, tls_context(draft.account.ca_file)))
    except UntrustedServer as error:
        dialogue.recover_from(error)
        if not _ask_ca_file(draft, dialogue):
            _ask_server(draft, dialogue, server.host)
        return False
    except ServerUnavailable as error:
        dialogue.recover_from(error)
        _ask_server(draft, dialogue, server.host)
        return False
    draft.set(port=server.port, security=server.security)
    how = "unencrypted, on this machine" if server.security == "none" else "certificate verified"
    dialogue.say(f"Connected to {server} ({how}).")
    return True


def _ask_ca_file(draft: Draft, dialogue: Dialogue) -> bool:
    def take(path: str) -> bool:
        if path:
            draft.set(ca_file=path)
            tls_context(draft.account.ca_file)
        else:
            draft.keys.pop("ca_file", None)
        return bool(path)

    account = draft.account
    if (provider := provider_for(account.username, account.host)) and is_loopback(
        provider.imap.host
    ):
        dialogue.say(provider.advice)
    question = "File with the server's certificate (Enter: change the server)"
    return dialogue.ask(question, "--ca-file", take, default="")
