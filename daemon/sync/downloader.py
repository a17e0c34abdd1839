"""Downloading messages, less the middle of large files wherever the server can leave it out."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import accumulate

from hamkeep.daemon.imap.client import Client
from hamkeep.daemon.imap.errors import CommandRefused, ConnectionLost, Throttled
from hamkeep.daemon.imap.structure import Leaf
from hamkeep.daemon.records import MINUTE, Clock, Copy
from hamkeep.daemon.store.metadata import Metadata
from hamkeep.daemon.sync.gaps import Abridged, Gap, abridge, find_gaps, ranges_around
from hamkeep.trainer.mail.limits import MAX_FILE_BYTES, MAX_MESSAGE_BYTES
from hamkeep.trainer.mail.transfer_encoding import BASE64

# Up to this size, downloading a message is as quick as asking about its parts.
SMALL_MESSAGE_BYTES = 160 * 1024
_WHOLE_AFTER_TROUBLE = 15 * MINUTE

# By UID. None stands for a message that the server withheld.
Downloads = dict[int, Abridged | None]


class Downloader:
    def __init__(self, client: Client, metadata: Metadata, clock: Clock) -> None:
        self._client = client
        self._metadata = metadata
        self._clock = clock
        self._needed_whole: set[tuple[str, int]] = set()

    def download(self, copies: Sequence[Copy], budget: int) -> Downloads:
        """Of copies in the open folder.

        A copy is left out, for a later call, if it is past `budget` bytes or must be fetched again.
        """
        leaves = self._leaves([copy.uid for copy in copies if self._may_have_gaps(copy)])
        gaps = {c.uid: find_gaps(leaves[c.uid], c.size) for c in copies if c.uid in leaves}
        costs = (c.size - sum(gap.stop - gap.start for gap in gaps.get(c.uid, ())) for c in copies)
        copies = copies[: max(1, sum(total <= budget for total in accumulate(costs)))]
        found = self._whole([copy for copy in copies if not gaps.get(copy.uid)], leaves)
        for copy in copies:
            if gaps.get(copy.uid) and not self._had_trouble():
                if message := self._around(gaps[copy.uid], copy):
                    found[copy.uid] = message
                else:
                    self._needed_whole.add((copy.folder, copy.uid))
        return found

    def _may_have_gaps(self, copy: Copy) -> bool:
        has_failed = copy.attempts > 1 or (copy.folder, copy.uid) in self._needed_whole
        return copy.size > SMALL_MESSAGE_BYTES and not has_failed

    def _whole(self, copies: Sequence[Copy], leaves: Mapping[int, Sequence[Leaf]]) -> Downloads:
        by_limit = defaultdict(list)
        for copy in copies:
            by_limit[_limit(copy.size, leaves.get(copy.uid, ()))].append(copy.uid)
        found: Downloads = dict.fromkeys(copy.uid for copy in copies)
        for limit, uids in by_limit.items():
            found |= {u: Abridged([raw]) for u, raw in self._client.messages(uids, limit).items()}
        return found

    def _leaves(self, uids: Sequence[int]) -> dict[int, list[Leaf]]:
        if uids and not self._had_trouble():
            with self._as_an_experiment():
                return self._client.leaves(uids)
        return {}

    def _around(self, gaps: Sequence[Gap], copy: Copy) -> Abridged | None:
        ranges, pieces = ranges_around(gaps), {}
        with self._as_an_experiment():
            pieces = self._client.ranges(copy.uid, ranges)
        if any(len(pieces.get(each.start, b"")) > len(each) for each in ranges):
            self._note_trouble()  # A server that ignores ranges may send the message once for each.
        return abridge(gaps, pieces, copy.size)

    @contextmanager
    def _as_an_experiment(self) -> Iterator[None]:
        """A refusal does no harm. A hang-up would recur on each connection, so it is remembered."""
        try:
            yield
        except CommandRefused:
            pass
        except ConnectionLost as error:
            if not isinstance(error, Throttled):
                self._note_trouble()
            raise

    def _note_trouble(self) -> None:
        self._metadata.gaps_failed_at = self._clock()

    def _had_trouble(self) -> bool:
        return 0 <= self._clock() - self._metadata.gaps_failed_at < _WHOLE_AFTER_TROUBLE


def _limit(size: int, leaves: Sequence[Leaf]) -> int | None:
    """The parser reads on past its usual limit only behind files that it can skip."""
    if 0 < size <= MAX_MESSAGE_BYTES:
        return None
    has_no_file = leaves and all(leaf.encoding != BASE64 for leaf in leaves)
    return MAX_MESSAGE_BYTES if has_no_file else MAX_FILE_BYTES
