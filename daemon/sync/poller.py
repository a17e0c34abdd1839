"""A poll: asking the server what has changed in the folders, and recording that."""

from collections.abc import Callable
from dataclasses import replace
from enum import IntEnum
from logging import Logger

from hamkeep.config.schema import Account
from hamkeep.daemon.imap.client import Client
from hamkeep.daemon.imap.errors import CommandRefused
from hamkeep.daemon.records.folders import INBOX, Change, Folder, FolderStatus, LateMail, Role
from hamkeep.daemon.records.times import Clock
from hamkeep.daemon.rules.folder_roles import FolderRoles
from hamkeep.daemon.store import Store
from hamkeep.daemon.sync.folder_diff import EVERY_MESSAGE, FolderDiff
from hamkeep.daemon.sync.folder_list import read_folder_roles
from hamkeep.daemon.sync.recorder import Recorder

_WATCHED: tuple[Role, ...] = ("sent", "junk", "unsure", "filtered")
_RECHECKED_AT_A_POLL = 100
_FILING_AT_A_POLL = 25
_LEAST_HISTORY = 50


class Scope(IntEnum):
    WATCHED = 0  # the folders that bear on a verdict
    ALL = 1  # every folder
    FULL = 2  # and every followed message's flags, where the server does not count changes


class _Renumbered(Exception):
    """A poll of the watched folders has met a folder that is not the one known by its name."""


class Poller:
    def __init__(
        self,
        account: Account,
        store: Store,
        client: Client,
        recorder: Recorder,
        log: Logger,
        clock: Clock,
        heartbeat: Callable[[], None],
        *,
        history_messages: int,
        may_create: bool,
    ) -> None:
        self._account = account
        self._store = store
        self._log = log
        self._clock = clock
        self._history_messages = history_messages
        self._client = client
        self._recorder = recorder
        self._heartbeat = heartbeat
        self._refused: set[str] = set()
        self._may_create = may_create
        self._folders: FolderRoles | None = None
        self._turn = 0
        self._junk_lost_mail = False

    @property
    def folders(self) -> FolderRoles:
        return self._folders or self._read_roles()

    def _read_roles(self) -> FolderRoles:
        self._recorder.record_login(self._account.host, self._account.username)
        self._folders = read_folder_roles(
            self._account, self._store, self._client, may_create=self._may_create
        )
        return self._folders

    def poll(self, scope: Scope) -> bool:
        """Returns whether anything had changed."""
        try:
            return self._poll(scope)
        except (CommandRefused, _Renumbered):
            # A folder may have been renamed, or the refusal may have been a passing one.
            return self._poll(max(scope, Scope.ALL))

    def _poll(self, scope: Scope) -> bool:
        if scope == Scope.WATCHED:
            return self._poll_folders(self._watched(), self._store.folders.all(), scope, [])
        roles = self._read_roles().roles
        known = self._store.folders.all()
        gone = [name for name, folder in known.items() if roles.get(name) != folder.role]
        known = {name: folder for name, folder in known.items() if name not in gone}
        return self._poll_folders(self._polled(known, scope), known, scope, gone)

    def inbox_is_as_seen(self) -> bool:
        """Opens the inbox, so that an IDLE that follows hears of all that comes after."""
        inbox = self._store.folders.all().get(INBOX)
        if inbox is None:
            return False
        return self._client.status(INBOX).following(inbox.status) == inbox.status

    def _watched(self) -> list[str]:
        moving = {n for move in self._store.journal.open() for n in (move.source, move.target)}
        return [
            name
            for name, role in self.folders.roles.items()
            if role in _WATCHED or name in moving or name == INBOX
        ]

    def _polled(self, known: dict[str, Folder], scope: Scope) -> list[str]:
        """Where there are many filing folders they take turns, so that new mail need not wait.

        When mail has left Junk all are polled, since any of them may hold the rescued message.
        """
        filing = [name for name in self.folders.named("ordinary", "archive") if name in known]
        if scope == Scope.FULL or self._junk_lost_mail or len(filing) <= _FILING_AT_A_POLL:
            self._junk_lost_mail = False
            return list(self.folders.roles)
        self._turn = (self._turn + _FILING_AT_A_POLL) % len(filing)
        resting = set((filing[self._turn :] + filing[: self._turn])[_FILING_AT_A_POLL:])
        return [name for name in self.folders.roles if name not in resting]

    def _poll_folders(
        self, names: list[str], known: dict[str, Folder], scope: Scope, gone: list[str]
    ) -> bool:
        now = self._clock()
        late = {
            name: owed for name, owed in self._store.metadata.late_mail.items() if name in known
        }
        diff = FolderDiff(self._client, self._store.copies, late, now)
        # Mail in a new folder was moved there by the user, unless a folder has just been renamed.
        new_folders_are_filing = bool(known) and not gone
        polled, changes, refusals = [], [], {}
        # The inbox comes last, so that new mail is never seen in All Mail alone.
        for name in sorted(names, key=lambda name: (name == INBOX, name not in known)):
            self._heartbeat()
            try:
                change = self._diff(diff, name, known.get(name), scope, new_folders_are_filing)
            except CommandRefused as error:
                if scope == Scope.WATCHED or name in (INBOX, self.folders.junk):
                    raise
                refusals[name] = error
                continue
            polled.append(name)
            if change is None:
                continue
            if change.from_scratch and name in known:
                if scope == Scope.WATCHED:
                    raise _Renumbered
                new_folders_are_filing = False
            changes.append(change)
            self._junk_lost_mail |= change.role == "junk" and bool(change.vanished)
        self._note_refusals(refusals, now)
        # Saved before the folders' counters: after a crash between the two, a gap would be lost.
        self._store.metadata.late_mail = {n: owed for n, owed in late.items() if owed != LateMail()}
        if changes or gone or scope != Scope.WATCHED:
            self._recorder.record_poll(polled, changes, gone, now)
        return bool(changes or gone)

    def _diff(
        self, diff: FolderDiff, name: str, known: Folder | None, scope: Scope, is_filing: bool
    ) -> Change | None:
        role, limit = self.folders.roles[name], self._history_messages
        if known is not None:
            return diff.since(known, limit, self._recheck(role, scope))
        if is_filing and role != "filtered" and name not in self._refused:
            status = self._client.status(name)
            if 0 < status.messages <= self._history_limit(role):
                empty = Folder(name, role, FolderStatus(status.uidvalidity, 1, 0, status.modseq))
                change = diff.since(empty, limit, 0)
                return change and replace(change, unseen=0)
        return diff.from_scratch(name, role, self._history_limit(role))

    def _recheck(self, role: Role, scope: Scope) -> int:
        if scope == Scope.FULL:
            return EVERY_MESSAGE
        return _RECHECKED_AT_A_POLL if scope == Scope.ALL and role in ("filtered", "junk") else 0

    def _history_limit(self, role: Role) -> int:
        """Folders of one kind share an allowance, so that many folders cost no more than one."""
        limit = self._history_messages
        if role == "trash" and not self._account.learn_from_trash:
            # A little is read even so, or a message restored from Trash would pass for new mail.
            return min(_LEAST_HISTORY, limit)
        kin: tuple[Role, ...] = (
            ("ordinary", "archive") if role in ("ordinary", "archive") else (role,)
        )
        sharing = 1 if role in ("filtered", "junk") else len(self.folders.named(*kin))
        return max(min(_LEAST_HISTORY, limit), limit // sharing)

    def _note_refusals(self, refusals: dict[str, CommandRefused], now: float) -> None:
        for name in refusals.keys() - self._refused:
            self._log.warning("%s; going on without that folder", refusals[name])
        self._refused.update(refusals)
        unfiltered = [str(refusals[n]) for n in self.folders.named("filtered") if n in refusals]
        if unfiltered:
            text = f"{unfiltered[0]}. Mail in that folder is not filtered."
            self._store.incidents.begin("folder_refused", text, now)
        else:
            self._store.incidents.end("folder_refused", now)
