"""One account's state. All SQL is in this package, a module for each kind of thing stored."""

from logging import Logger
from pathlib import Path

from hamkeep.daemon.store.contacts import Contacts
from hamkeep.daemon.store.copies import Copies, Folders
from hamkeep.daemon.store.database import Database
from hamkeep.daemon.store.extracts import Extracts
from hamkeep.daemon.store.held_out import HeldOutScores
from hamkeep.daemon.store.incidents import Incidents
from hamkeep.daemon.store.journal import Journal
from hamkeep.daemon.store.likeness import LikenessIndex
from hamkeep.daemon.store.messages import Messages
from hamkeep.daemon.store.metadata import Metadata
from hamkeep.daemon.store.models import ModelFiles
from hamkeep.daemon.store.senders import Senders


class Store:
    def __init__(self, path: Path, log: Logger) -> None:
        database = Database(path)
        self.transaction = database.transaction
        self.close = database.close
        self.folders = Folders(database)
        self.copies = Copies(database)
        self.messages = Messages(database)
        self.extracts = Extracts(database, log)
        self.journal = Journal(database)
        self.contacts = Contacts(database)
        self.metadata = Metadata(database)
        self.held_out = HeldOutScores(database, self.metadata)
        self.senders = Senders(database, self.metadata)
        self.likeness = LikenessIndex(database)
        self.models = ModelFiles(path.parent, log)
        self.incidents = Incidents(database)
