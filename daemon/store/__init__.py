"""One account's state. All SQL is in this package, a module for each kind of thing stored."""

from pathlib import Path

from hamkeep.daemon.store.contacts import Contacts
from hamkeep.daemon.store.copies import Copies, Folders
from hamkeep.daemon.store.database import Database
from hamkeep.daemon.store.extracts import Extracts
from hamkeep.daemon.store.incidents import Incidents
from hamkeep.daemon.store.journal import Journal
from hamkeep.daemon.store.messages import Messages
from hamkeep.daemon.store.metadata import Notes


class Store:
    def __init__(self, path: Path) -> None:
        database = Database(path)
        self.transaction = database.transaction
        self.close = database.close
        self.folders = Folders(database)
        self.copies = Copies(database)
        self.messages = Messages(database)
        self.extracts = Extracts(database)
        self.journal = Journal(database)
        self.contacts = Contacts(database)
        self.notes = Notes(database)
        self.incidents = Incidents(database)
