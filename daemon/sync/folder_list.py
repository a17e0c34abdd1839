"""Asking the server for its folders, to see which is for what."""

from hamkeep.config.schema import Account
from hamkeep.daemon.imap.client import Client
from hamkeep.daemon.imap.errors import CommandRefused
from hamkeep.daemon.records.folders import INBOX
from hamkeep.daemon.rules.folder_roles import FolderRoles, ListedFolder, assign_roles, find_folder
from hamkeep.daemon.store import Store


def read_folder_roles(
    account: Account, store: Store, client: Client, *, may_create: bool
) -> FolderRoles:
    """The one folder that may be created is the one that the config names for unsure mail."""
    listed = client.folders()
    if account.folders.unsure and not find_folder(account.folders.unsure, listed):
        if may_create:
            create_folder(client, account.folders.unsure, listed)
            listed = client.folders()
        else:
            folders = account.folders.model_copy(update={"unsure": None})
            account = account.model_copy(update={"folders": folders})
    return assign_roles(listed, account, _renamed_junk(store, client, listed))


def create_folder(client: Client, name: str, listed: list[ListedFolder]) -> None:
    delimiter = listed[0].delimiter or "/"
    name = name.replace("/", delimiter)
    try:
        client.create(name)
    except CommandRefused:
        # Some servers keep all folders below the inbox.
        client.create(INBOX + delimiter + name)


def _renamed_junk(store: Store, client: Client, listed: list[ListedFolder]) -> set[str]:
    """Known by the UIDVALIDITY that they keep, where the server gives each folder its own."""
    known, names = store.folders.all(), {folder.name for folder in listed}
    junk = [folder for folder in known.values() if folder.role == "junk"]
    # A folder that was Junk only for lying below Junk stops being so when it is dragged out.
    delimiter = listed[0].delimiter if listed else "/"
    below_junk = tuple(folder.name + (delimiter or "/") for folder in junk)
    lost = {
        folder.status.uidvalidity
        for folder in junk
        if folder.name not in names and not folder.name.startswith(below_junk)
    }
    lost -= {folder.status.uidvalidity for folder in known.values() if folder.name in names}
    renamed = set(store.metadata.renamed_junk) & names
    for name in names - known.keys() if lost else ():
        try:
            if client.status(name).uidvalidity in lost:
                renamed.add(name)
        except CommandRefused:
            continue
    store.metadata.renamed_junk = sorted(renamed)
    return renamed
