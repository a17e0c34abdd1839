"""Downloading messages, less the middle of large files wherever the server can leave it out."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from hamkeep.daemon.imap.client import Client
from hamkeep.daemon.imap.errors import CommandRefused, ConnectionLost, Throttled
from hamkeep.daemon.records.folders import Copy
from hamkeep.daemon.records.times import MINUTE, Clock
from hamkeep.daemon.store.metadata import Metadata
from hamkeep.daemon.sync.gaps import Abridged
from hamkeep.daemon.sync.transfer import Transfer
from hamkeep.trainer.mail.limits import MAX_FILE_BYTES, MAX_MESSAGE_BYTES

# Up to this size, downloading a message is as quick as asking about its parts.
SMALL_MESSAGE_BYTES = 160 * 1024
# A download of more than this takes turns with new mail, a slice at a time.
_LONG_DOWNLOAD_BYTES, _SLICE_BYTES = 1536 * 1024, 512 * 1024
_PLAIN_AFTER_TROUBLE = 15 * MINUTE

# By UID. None stands for a message that the server withheld.
Downloads = dict[int, Abridged | None]


class Downloader:
    def __init__(self, client: Client, metadata: Metadata, clock: Clock) -> None:
        self._client = client
        self._metadata = metadata
        self._clock = clock
        self._under_way: Transfer | None = None
        self._failed_in_ranges: set[tuple[str, int]] = set()

    def download(self, copies: Sequence[Copy], budget: int) -> Downloads:
        """The first of these copies of the open folder, up to about `budget` bytes.

        Those that are left out need another call, and so may the very first.
        """
        if self._under_way and self._under_way.copy in copies:
            return self._advance(self._under_way, _SLICE_BYTES)
        transfers, chosen = self._transfers(copies), list[Copy]()
        for copy in copies:
            transfer = transfers.get(copy.uid)
            cost = transfer.expected_bytes if transfer else copy.size
            is_long = cost > _LONG_DOWNLOAD_BYTES
            if chosen and (cost > budget or (transfer and is_long)):
                break
            if transfer and is_long:
                return self._advance(transfer, _SLICE_BYTES)
            chosen.append(copy)
            budget -= cost
        with_gaps = {c.uid: each for c in chosen if (each := transfers.get(c.uid)) and each.gaps}
        found = self._plain([copy for copy in chosen if copy.uid not in with_gaps])
        for transfer in with_gaps.values():
            found |= self._advance(transfer, _LONG_DOWNLOAD_BYTES)
        return found

    def _plain(self, copies: Sequence[Copy]) -> Downloads:
        usual = [copy.uid for copy in copies if 0 < copy.size <= MAX_MESSAGE_BYTES]
        others = [copy.uid for copy in copies if not 0 < copy.size <= MAX_MESSAGE_BYTES]
        found = self._client.messages(usual) | self._client.messages(others, MAX_FILE_BYTES)
        return {c.uid: Abridged([found[c.uid]]) if c.uid in found else None for c in copies}

    def _transfers(self, copies: Sequence[Copy]) -> dict[int, Transfer]:
        """For the large messages whose parts the server lists."""
        large = {
            copy.uid: copy
            for copy in copies
            if copy.size > SMALL_MESSAGE_BYTES
            and copy.attempts < 2
            and (copy.folder, copy.uid) not in self._failed_in_ranges
        }
        leaves = {}
        if large and not self._had_trouble():
            with self._tentatively():
                leaves = self._client.leaves(list(large))
        return {uid: Transfer(large[uid], found) for uid, found in leaves.items() if found}

    def _advance(self, transfer: Transfer, most_bytes: int) -> Downloads:
        copy, request, answer = transfer.copy, transfer.next_request(most_bytes), {}
        if not self._had_trouble():
            with self._tentatively():
                answer = self._client.ranges(copy.uid, request)
        if any(len(answer.get(each.start, b"")) > len(each) for each in request):
            self._note_trouble()  # A server that ignores ranges may send the message once for each.
        transfer.add(request, answer)
        if not transfer.is_over:
            self._under_way = transfer
            return {}
        if transfer is self._under_way:
            self._under_way = None
        if message := transfer.result():
            return {copy.uid: message}
        self._failed_in_ranges.add((copy.folder, copy.uid))
        return {}

    @contextmanager
    def _tentatively(self) -> Iterator[None]:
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
        self._metadata.ranges_failed_at = self._clock()

    def _had_trouble(self) -> bool:
        return 0 <= self._clock() - self._metadata.ranges_failed_at < _PLAIN_AFTER_TROUBLE
