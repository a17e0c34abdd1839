"""Ways to spare the tests work that proves nothing. `--no-short-cuts` turns them off."""

import os
import shutil
import sqlite3
from contextlib import suppress
from functools import lru_cache

from hamkeep.daemon.learning import retrain
from hamkeep.trainer.mail.serialization import pack, unpack
from hamkeep.trainer.training.examples import Example
from hamkeep.trainer.training.pipeline import train
from tests.support.process import ServerProcess

_MEMORY = "/dev/shm"
_ROOM_NEEDED = 2 * 1024**3


def share_trainings(patch):
    """Most tests begin with the same mailbox, and the same examples give the same model."""

    @lru_cache(16)
    def train_once(examples, **options):
        return train([Example(unpack(packed), *rest) for packed, *rest in examples], **options)

    def shared_train(examples, **options):
        key = tuple((pack(each.message), each.is_spam, each.source) for each in examples)
        return train_once(key, **options)

    patch.setattr(retrain, "train", shared_train)


def keep_servers_in_memory(patch):
    """On some disks, deleting the servers' many small files takes as long as dozens of tests."""
    if os.access(_MEMORY, os.W_OK) and shutil.disk_usage(_MEMORY).free > _ROOM_NEEDED:
        patch.setattr(ServerProcess, "parent_folder", _MEMORY)


def skip_fsync(patch):
    """Waiting for the disk guards against a power cut, which no test makes."""
    connect = sqlite3.connect

    def connect_without_fsync(*arguments, **options):
        connection = connect(*arguments, **options)
        with suppress(sqlite3.DatabaseError):  # A damaged file is for the caller to find.
            connection.execute("PRAGMA synchronous = OFF")
        return connection

    patch.setattr(sqlite3, "connect", connect_without_fsync)
