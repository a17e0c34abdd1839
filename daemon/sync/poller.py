"""A look at the mailbox: bringing the local picture of its folders up to date."""

from collections.abc import Callable
from dataclasses import replace
from enum import IntEnum

from hamkeep.daemon.account import AccountState
from hamkeep.daemon.imap.client import Mailbox
from hamkeep.daemon.imap.errors import Refused
from hamkeep.daemon.records import INBOX, Change, Folder, Mark, Role
from hamkeep.daemon.rules.folder_roles import Layout
from hamkeep.daemon.sync.folder_diff import Survey
from hamkeep.daemon.sync.folder_list import read_layout
from hamkeep.daemon.sync.recorder import Ledger

_WATCHED: tuple[Role, ...] = ("sent", "junk", "unsure", "filtered")
_RECHECKED_AT_A_POLL = 100
_FILING_AT_A_POLL = 25
_LEAST_HISTORY = 50


class Depth(IntEnum):
    GLANCE = 0  # the folders that bear on a verdict
    POLL = 1  # every folder
    THOROUGH = 2  # and every followed message's flags, where the server does not count changes


class _Renumbered(Exception):
    """A glance has met a folder that is not the one known by its name."""


class Lookout:
    def __init__(
        self,
        state: AccountState,
        mailbox: Mailbox,
        ledger: Ledger,
        pulse: Callable[[], None],
        *,
        may_create: bool,
    ) -> None:
        self._state = state
        self._mailbox = mailbox
        self._ledger = ledger
        self._pulse = pulse
        self._refused: set[str] = set()
        self._may_create = may_create
        self._layout: Layout | None = None
        self._turn = 0
        self._junk_lost_mail = False

    @property
    def layout(self) -> Layout:
        return self._layout or self._read_layout()

    def _read_layout(self) -> Layout:
        self._ledger.claim_state()
        self._layout = read_layout(self._state, self._mailbox, may_create=self._may_create)
        return self._layout

    def look(self, depth: Depth) -> bool:
        """Returns whether anything had changed."""
        if depth == Depth.GLANCE:
            try:
                return self._look_at(self._glanced(), self._state.store.folders.all(), depth, [])
            except (Refused, _Renumbered):
                depth = Depth.POLL  # a folder may have been renamed
        roles = self._read_layout().roles
        known = self._state.store.folders.all()
        gone = [name for name, folder in known.items() if roles.get(name) != folder.role]
        known = {name: folder for name, folder in known.items() if name not in gone}
        return self._look_at(self._polled(known, depth), known, depth, gone)

    def inbox_is_as_seen(self) -> bool:
        """Opens the inbox, so that an IDLE that follows hears of all that comes after."""
        inbox = self._state.store.folders.all().get(INBOX)
        if inbox is None:
            return False
        return self._mailbox.mark(INBOX).following(inbox.mark) == inbox.mark

    def _glanced(self) -> list[str]:
        moving = {
            n for move in self._state.store.journal.open() for n in (move.source, move.target)
        }
        return [
            name
            for name, role in self.layout.roles.items()
            if role in _WATCHED or name in moving or name == INBOX
        ]

    def _polled(self, known: dict[str, Folder], depth: Depth) -> list[str]:
        """Many folders take turns, so that they do not keep new mail waiting, unless mail has
        left Junk for who knows where."""
        filing = [name for name in self.layout.named("ordinary", "archive") if name in known]
        if depth == Depth.THOROUGH or self._junk_lost_mail or len(filing) <= _FILING_AT_A_POLL:
            self._junk_lost_mail = False
            return list(self.layout.roles)
        self._turn = (self._turn + _FILING_AT_A_POLL) % len(filing)
        resting = set((filing[self._turn :] + filing[: self._turn])[_FILING_AT_A_POLL:])
        return [name for name in self.layout.roles if name not in resting]

    def _look_at(
        self, names: list[str], known: dict[str, Folder], depth: Depth, gone: list[str]
    ) -> bool:
        now = self._state.clock()
        survey = Survey(self._mailbox, self._state.store.copies, now)
        # A new folder is the user's filing, unless it may be an old one under another name.
        new_folders_are_filing = bool(known) and not gone
        looked_at, changes = [], []
        # The inbox comes last: whatever shows in All Mail by then is found in the inbox too.
        for name in sorted(names, key=lambda name: (name == INBOX, name not in known)):
            self._pulse()
            try:
                change = self._survey(survey, name, known.get(name), depth, new_folders_are_filing)
            except Refused as error:
                if depth == Depth.GLANCE or name in (INBOX, self.layout.junk):
                    raise
                self._note_refusal(name, error)
                continue
            looked_at.append(name)
            if change is None:
                continue
            if change.from_scratch and name in known:
                if depth == Depth.GLANCE:
                    raise _Renumbered
                new_folders_are_filing = False
            changes.append(change)
            self._junk_lost_mail |= change.role == "junk" and bool(change.vanished)
        if changes or gone or depth != Depth.GLANCE:
            self._ledger.record_look(looked_at, changes, gone, now)
        return bool(changes or gone)

    def _survey(
        self, survey: Survey, name: str, known: Folder | None, depth: Depth, is_filing: bool
    ) -> Change | None:
        role, limit = self.layout.roles[name], self._state.config.history_messages
        if known is not None:
            return survey.since(known, limit, self._recheck(role, depth))
        if is_filing and role != "filtered" and name not in self._refused:
            mark = self._mailbox.mark(name)
            if 0 < mark.messages <= self._history_limit(role):
                empty = Folder(name, role, Mark(mark.uidvalidity, 1, 0, mark.modseq))
                change = survey.since(empty, limit, 0)
                return change and replace(change, unseen=0)
        return survey.from_scratch(name, role, self._history_limit(role))

    def _recheck(self, role: Role, depth: Depth) -> int:
        if depth == Depth.THOROUGH:
            return -1
        return _RECHECKED_AT_A_POLL if depth == Depth.POLL and role in ("filtered", "junk") else 0

    def _history_limit(self, role: Role) -> int:
        """Folders of one kind share an allowance, so that many folders cost no more than one."""
        limit = self._state.config.history_messages
        if role == "trash" and not self._state.account.learn_from_trash:
            return min(_LEAST_HISTORY, limit)  # so that what is restored does not pass for new
        kin: tuple[Role, ...] = (
            ("ordinary", "archive") if role in ("ordinary", "archive") else (role,)
        )
        sharing = 1 if role in ("filtered", "junk") else len(self.layout.named(*kin))
        return max(min(_LEAST_HISTORY, limit), limit // sharing)

    def _note_refusal(self, name: str, error: Refused) -> None:
        if name not in self._refused:
            self._refused.add(name)
            self._state.log.warning("%s; going on without that folder", error)
