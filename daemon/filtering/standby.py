"""Noticing that another filter moves the same mail, and letting it go first.

Two programs that move one message at the same moment leave two copies in Junk. Nothing may be
written into the mailbox to keep them apart, so the other is known by copies that we did not make.
"""

import random
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from logging import Logger
from typing import NamedTuple

from hamkeep.daemon.filtering.verdicts import Judged
from hamkeep.daemon.records.incidents import IncidentKind
from hamkeep.daemon.records.moves import Move
from hamkeep.daemon.records.times import DAY, HOUR, Clock
from hamkeep.daemon.store import Store

_INCIDENT: IncidentKind = "second_filter"
_TEXT = (
    "another hamkeep, or another filter, is moving the same mail to Junk, which can double it. "
    "This one stands back, and moves only the spam that the other has left for half a minute. "
    "Stop one of the two."
)
# Random, so that two hamkeeps that both stand back do not collide again.
_DELAY_SECONDS = (15, 45)
# The other's copy may land a little after ours.
_SETTLING_SECONDS = 2
# The user can be quicker than hamkeep too, but hardly this often within an hour.
_MOST_RACES_LOST = 3
_MOVES_ALONE_TO_RESUME = 5
# Of more spam than this at once, a few are moved first, so that a collision doubles only those.
_BURST, _TRIAL = 50, 10
_MOST_POSTPONED = 100_000


class _Request(NamedTuple):
    moves: Sequence[Move]
    copies_made: int
    new_uids: Sequence[int]


class Standby:
    def __init__(self, store: Store, log: Logger, clock: Clock) -> None:
        self._store = store
        self._log = log
        self._clock = clock
        self._delay = random.uniform(*_DELAY_SECONDS)
        self._requests: list[_Request] = []
        self._races_lost: list[float] = []
        self._server_tells_uids = False
        self._waiting: set[int] = set()
        self._moves_alone = 0
        self._other_seen_at = 0.0

    @property
    def is_active(self) -> bool:
        return self._store.incidents.lasting(_INCIDENT) is not None

    @property
    def has_waiting_mail(self) -> bool:
        return bool(self._waiting)

    def postponed(self) -> set[int]:
        """The new mail that the other filter is still being given time for."""
        if not self.is_active:
            self._waiting = set()
            return set()
        messages, since = self._store.messages, self._clock() - self._delay
        pending = [
            *messages.pending("filtered", _MOST_POSTPONED, ()),
            *messages.pending("junk", _MOST_POSTPONED, ()),
        ]
        left = map(messages.get, self._waiting - {record.id for record in pending})
        if any(r.place == "junk" and r.moved_at is None for r in left):
            self._moves_alone, self._other_seen_at = 0, self._clock()
        self._waiting = {record.id for record in pending if record.first_seen > since}
        return self._waiting

    def in_parts(self, judged: Sequence[Judged]) -> Iterator[Sequence[Judged]]:
        """The caller acts on each part before it takes the next. What is left stays pending."""
        spam = [at for at, (_, after) in enumerate(judged) if after.called_spam]
        if len(spam) <= _BURST or judged[spam[0]][1].stage != "pending":
            yield judged
            return
        was_active = self.is_active
        yield judged[: spam[_TRIAL]]
        if self.is_active == was_active:
            if not self._server_tells_uids:
                # Another filter may have moved the first part. If so, let it move the rest too.
                time.sleep(_SETTLING_SECONDS)
            rest = judged[spam[_TRIAL] :]
            yield [pair for pair in rest if self._store.messages.get(pair[0].id) == pair[0]]

    def note_request(self, moves: Sequence[Move], sent: int, new_uids: Sequence[int]) -> None:
        """`sent` of `moves` were still there to be moved. `new_uids` is the server's COPYUID."""
        self._server_tells_uids |= bool(new_uids)
        if moves[0].kind == "spam":
            # A move of mail that has just gone is answered with OK too, but with no new UIDs.
            made = min(len(new_uids), sent) if self._server_tells_uids else sent
            self._requests.append(_Request(moves, made, new_uids))

    def check(self) -> None:
        """Call when Junk has been polled, and its new copies identified."""
        now = self._clock()
        if self._requests:
            self._look_for_other_copies(now)
        if incident := self._store.incidents.lasting(_INCIDENT):
            is_gone = now - max(incident.began_at, self._other_seen_at) > DAY
            if is_gone or self._moves_alone >= _MOVES_ALONE_TO_RESUME:
                self._store.incidents.end(_INCIDENT, now)
                self._log.info("the other filter seems to have stopped; moving spam at once again")

    def _look_for_other_copies(self, now: float) -> None:
        moves = [move for request in self._requests for move in request.moves]
        copies = {
            copy.uid: move.message
            for move in moves
            for copy in self._store.copies.of(move.message)
            if copy.folder == move.target and copy.found_at >= move.at
        }
        doubled = Counter(copies.values()) - Counter(move.message for move in moves)
        made = sum(request.copies_made for request in self._requests)
        ours = {uid for request in self._requests for uid in request.new_uids}
        lost = [at for at in self._races_lost if now - at < HOUR]
        if doubled:
            # Both filters see the same copies, and the one that made the first carries on.
            must_yield = min(uid for uid in copies if copies[uid] in doubled) not in ours
        else:
            lost += [now] * (len(copies) - made)
            must_yield = len(lost) >= _MOST_RACES_LOST
        if must_yield:
            self._moves_alone, self._other_seen_at = 0, now
            if self._store.incidents.begin(_INCIDENT, _TEXT, now):
                self._log.warning("%s", _TEXT)
        if must_yield or doubled or now - moves[-1].at >= _SETTLING_SECONDS:
            self._requests, self._races_lost = [], [] if must_yield else lost
            self._moves_alone += 0 if must_yield or doubled else made
