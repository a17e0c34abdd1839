"""Asking the server for its folders, to see which is for what."""

from hamkeep.daemon.account import AccountState
from hamkeep.daemon.imap.client import Mailbox
from hamkeep.daemon.imap.errors import Refused
from hamkeep.daemon.records import INBOX
from hamkeep.daemon.rules.folder_roles import Layout, Listed, find_folder, plan_layout


def read_layout(state: AccountState, mailbox: Mailbox, *, may_create: bool) -> Layout:
    """The one folder that may be created is the one that the config names for unsure mail."""
    account, listed = state.account, mailbox.folders()
    if account.folders.unsure and not find_folder(account.folders.unsure, listed):
        if may_create:
            create_folder(mailbox, account.folders.unsure, listed)
            listed = mailbox.folders()
        else:
            folders = account.folders.model_copy(update={"unsure": None})
            account = account.model_copy(update={"folders": folders})
    return plan_layout(listed, account, _renamed_junk(state, mailbox, listed))


def create_folder(mailbox: Mailbox, name: str, listed: list[Listed]) -> None:
    delimiter = listed[0].delimiter or "/"
    name = name.replace("/", delimiter)
    try:
        mailbox.create(name)
    except Refused:
        # Some servers keep all folders below the inbox.
        mailbox.create(INBOX + delimiter + name)


def _renamed_junk(state: AccountState, mailbox: Mailbox, listed: list[Listed]) -> set[str]:
    """Known by the UIDVALIDITY that they keep, where the server gives each folder its own."""
    known, names = state.store.folders.all(), {folder.name for folder in listed}
    lost = {f.mark.uidvalidity for f in known.values() if f.role == "junk" and f.name not in names}
    lost -= {folder.mark.uidvalidity for folder in known.values() if folder.name in names}
    renamed = set(state.store.notes.get("renamed_junk", [])) & names
    for name in names - known.keys() if lost else ():
        try:
            if mailbox.mark(name).uidvalidity in lost:
                renamed.add(name)
        except Refused:
            continue
    state.store.notes.set("renamed_junk", sorted(renamed))
    return renamed
