"""An account's `allow` and `block` as the config file has them now, without a reload."""

import functools
import logging
import threading
from typing import NamedTuple

from hamkeep.config.errors import HamkeepError
from hamkeep.config.files import version_of
from hamkeep.config.loading import read_config
from hamkeep.config.schema import Account, Config, Origin

_log = logging.getLogger("hamkeep")


class SenderLists(NamedTuple):
    allow: frozenset[str]
    block: frozenset[str]


def lists_of(config: Config, account: Account) -> SenderLists:
    own = config.for_account(account)
    return SenderLists(frozenset(own.allow), frozenset(own.block))


class LiveLists:
    """Costs one `stat` a call for as long as the file stays the same."""

    def __init__(self, config: Config, account: Account) -> None:
        self._file = _watched_file(config.origin) if config.origin else None
        self._account = account
        self._taken_from: Config | None = None
        self._lists = lists_of(config, account)

    def current(self) -> SenderLists:
        edited = self._file.edited_config() if self._file else None
        if edited is not None and edited is not self._taken_from:
            self._taken_from = edited
            # An account that was taken out of the file runs on with its lists until the reload.
            for account in edited.accounts:
                if account.name == self._account.name:
                    self._lists = lists_of(edited, account)
        return self._lists


class _WatchedFile:
    """Shared by all accounts, so that an edit is read once however many there are."""

    def __init__(self, origin: Origin) -> None:
        self._path, self._version = origin
        self._edited: Config | None = None
        self._reading = threading.Lock()

    def edited_config(self) -> Config | None:
        """The last sound config that the file has held since it was loaded, if it has changed."""
        try:
            version = version_of(self._path)
        except OSError:
            return self._edited  # Some editors remove the file for a moment as they save.
        with self._reading:
            if version != self._version:
                self._version = version
                try:
                    self._edited = read_config(self._path)
                except HamkeepError as error:
                    _log.warning("`allow` and `block` stay as they were: %s", error)
            return self._edited


_watched_file = functools.lru_cache(maxsize=4)(_WatchedFile)
