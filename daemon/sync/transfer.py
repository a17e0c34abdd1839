"""One large message on its way, asked for by byte ranges over one or more requests. Pure."""

from collections.abc import Mapping, Sequence

from hamkeep.daemon.imap.structure import Leaf
from hamkeep.daemon.records.folders import Copy
from hamkeep.daemon.sync.gaps import Abridged, find_gaps, reads_as_whole
from hamkeep.trainer.mail.limits import MAX_FILE_BYTES, MAX_MESSAGE_BYTES
from hamkeep.trainer.mail.transfer_encoding import BASE64


class Transfer:
    def __init__(self, copy: Copy, leaves: Sequence[Leaf]) -> None:
        self.copy = copy
        self.gaps = find_gaps(leaves, copy.size)
        # The parser reads on past its usual limit only behind files that it can skip.
        has_files = any(leaf.encoding == BASE64 for leaf in leaves)
        limit = MAX_FILE_BYTES if has_files else MAX_MESSAGE_BYTES
        self._length = min(copy.size, limit)
        self.expected_bytes = self._length - sum(gap.stop - gap.start for gap in self.gaps)
        # The last range runs to the limit, since the message's size may be an estimate.
        starts = [0, *(gap.stop for gap in self.gaps)]
        self._ranges = list(map(range, starts, [*(gap.start for gap in self.gaps), limit]))
        self._pieces = [bytearray() for _ in starts]
        self.is_over = False

    def next_request(self, most_bytes: int) -> list[range]:
        request = []
        for wanted, piece in zip(self._ranges, self._pieces, strict=True):
            if rest := wanted[len(piece) :][:most_bytes]:
                request.append(rest)
                most_bytes -= len(rest)
        return request

    def add(self, request: Sequence[range], answer: Mapping[int, bytes]) -> None:
        """`answer` is by offset. A range that comes short marks the message's end, or a fault."""
        for wanted, piece in zip(self._ranges, self._pieces, strict=True):
            if len(piece) < len(wanted):
                piece += answer.get(wanted.start + len(piece), b"")
        is_as_asked = all(len(answer.get(each.start, b"")) == len(each) for each in request)
        self.is_over = not is_as_asked or not self.next_request(1)

    def result(self) -> Abridged | None:
        """None unless the message has come as it should."""
        *inner, last = lengths = [len(piece) for piece in self._pieces]
        if inner != list(map(len, self._ranges[:-1])) or last > len(self._ranges[-1]):
            return None
        ends_in_boundary = self._pieces[-1][-100:].rstrip().endswith(b"--")
        if sum(lengths) != self.expected_bytes and not ends_in_boundary:
            return None
        message = Abridged(list(map(bytes, self._pieces)), self.gaps)
        return message if reads_as_whole(message) else None
