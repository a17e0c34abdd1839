"""Getting in: by password or OAuth, and to a Junk folder."""

from functools import partial

from hamkeep.cli.init.dialogue import Dialogue
from hamkeep.cli.init.draft import Draft
from hamkeep.cli.login.sign_in import sign_in
from hamkeep.config.providers import USUAL_ADVICE, Provider, provider_for
from hamkeep.config.text import printable
from hamkeep.daemon.imap.client import Client
from hamkeep.daemon.imap.connection import LoginRejected, connect
from hamkeep.daemon.rules.folder_roles import FolderRoles, MissingFolder, assign_roles, find_folder
from hamkeep.daemon.sync.folder_list import create_folder

# Servers ban an address after a handful of wrong passwords.
_MOST_TRIES = 3
_PASSWORD_OPTIONS = "--password-file, --password-command or --password-stdin"


def log_in(draft: Draft, dialogue: Dialogue) -> Client:
    if not draft.can_log_in:
        _ask_how(draft, dialogue)
    config, account = draft.config()
    if account.oauth:
        sign_in(account, config.state_folder(account))
    for _ in range(_MOST_TRIES - 1 if draft.password_file else 0):
        try:
            return _connect(draft)
        except LoginRejected as error:
            dialogue.recover_from(error)
        username = draft.account.username
        dialogue.ask("Username", "--username", lambda t: draft.set(username=t), default=username)
        _ask_password(draft, dialogue)
    return _connect(draft)


def _connect(draft: Draft) -> Client:
    config, account = draft.config()
    return Client(connect(account, config.state_folder(account)))


def _ask_how(draft: Draft, dialogue: Dialogue) -> None:
    provider = provider_for(draft.account.username, draft.account.host)
    if provider and provider.advice != USUAL_ADVICE:
        dialogue.say(provider.advice)
    if provider and provider.oauth and not _takes_password(provider, dialogue):
        _ask_client(draft, dialogue, provider)
    else:
        _ask_password(draft, dialogue)


def _takes_password(provider: Provider, dialogue: Dialogue) -> bool:
    question = "Use an app password? It is quicker to set up than OAuth."
    return provider.takes_passwords and dialogue.confirm(question, default=True, unattended=True)


def _ask_password(draft: Draft, dialogue: Dialogue) -> None:
    question = f"Password for {draft.account.username} (not shown)"
    dialogue.ask(question, _PASSWORD_OPTIONS, draft.keep_password, hidden=True)


def _ask_client(draft: Draft, dialogue: Dialogue, provider: Provider) -> None:
    dialogue.say("OAuth needs an app of your own. docs/providers.md shows how to register one.")
    client = {"client_id": dialogue.ask("Client id", "--client-id", str)}
    if provider.oauth == "google":
        client["client_secret"] = dialogue.ask("Client secret", "--client-secret", str, hidden=True)
    draft.set(oauth=client)


def settle_folders(draft: Draft, dialogue: Dialogue, client: Client) -> FolderRoles:
    while True:
        try:
            return assign_roles(client.folders(), draft.account)
        except MissingFolder as error:
            if not dialogue.interactive:
                raise MissingFolder(f"{error} Here, the option is --junk-folder.") from None
        names = printable(", ".join(folder.name for folder in client.folders()), 1000)
        dialogue.say(f"It is not clear which folder is for spam. The server has: {names}.")
        take = partial(_take_junk, draft, dialogue, client)
        dialogue.ask("Folder for spam", "--junk-folder", take, default="Junk")


def _take_junk(draft: Draft, dialogue: Dialogue, client: Client, name: str) -> None:
    draft.set(folders={"junk": name})
    listed = client.folders()
    if find_folder(name, listed) is None and dialogue.confirm(
        f"There is no folder {name}. Create it?", default=True, unattended=False
    ):
        create_folder(client, name, listed)
