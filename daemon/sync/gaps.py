"""Leaving the middle of large files out of a download, with no effect on what is read. Pure.

The server's list of parts suggests where the gaps can be. The rest of the message is downloaded
byte for byte, and each gap is filled with lines of the same length. So the parser gets a message
of the true size and shape, and the filler shows whether it would have read anything in a gap.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from hamkeep.daemon.imap.structure import Leaf
from hamkeep.daemon.rules.fingerprint import fingerprint
from hamkeep.trainer.mail.file_kinds import bytes_to_read
from hamkeep.trainer.mail.limits import FILE_END_BYTES, LARGE_FILE_BYTES, MAX_FILE_BYTES, Fault
from hamkeep.trainer.mail.mime import take_apart
from hamkeep.trainer.mail.transfer_encoding import BASE64

# Base64 in lines of 60 digits or more holds at least this many bytes for each byte of its own.
_LEAST_DENSITY = 0.72
_BASE64_LINE = re.compile(rb"[A-Za-z0-9+/]{60,998}\r\n")
_END_BYTES = int(FILE_END_BYTES / _LEAST_DENSITY)
_BLANK_LINE_BYTES = 64  # Some programs put a few after a file.
# A fingerprint covers the first 48 KiB of the body that are not white space, within its first 96.
_FINGERPRINTED_BASE64, _FINGERPRINTED_BODY = 50 * 1024, 96 * 1024
# Generous guesses, for servers that only estimate the size of a message.
_HEADER_BYTES, _PART_HEADER_BYTES = 32 * 1024, 1024
_SMALLEST_GAP = 32 * 1024
_MOST_GAPS = 100  # Keeps a command under the 8 KB that servers must accept.
# A run of this digit decodes to a run of this byte, wherever it starts.
_FILLER_DIGIT, _FILLER_BYTE = b"q", b"\xaa"
_END_OF_PART = re.compile(rb"\s*\n--|\s*\Z")


class Gap(NamedTuple):
    start: int
    stop: int
    part_size: int
    """Of the part that it should lie in, as the server gave it."""


def find_gaps(leaves: Sequence[Leaf], message_size: int) -> list[Gap]:
    """The stretches of a message that need not be downloaded, in order."""
    if max(message_size, in_leaves := sum(leaf.size for leaf in leaves)) >= MAX_FILE_BYTES:
        return []
    gaps, before = [], 0
    for number, leaf in enumerate(leaves, 1):
        # The server does not say where a part starts. Ahead of it lie the parts before it, and
        # at most this many bytes of headers and boundaries.
        overhead = _HEADER_BYTES + number * _PART_HEADER_BYTES
        if message_size > in_leaves:
            overhead = min(overhead, message_size - in_leaves)
        fingerprinted = min(before + _FINGERPRINTED_BASE64, _FINGERPRINTED_BODY)
        start = overhead + max(before + _needed_start(leaf), fingerprinted)
        stop = before + leaf.size - _END_BYTES - _BLANK_LINE_BYTES
        if stop - start >= _SMALLEST_GAP:
            gaps.append(Gap(start, stop, leaf.size))
        before += leaf.size
    return sorted(sorted(gaps, key=lambda gap: gap.start - gap.stop)[:_MOST_GAPS])


def _needed_start(leaf: Leaf) -> int:
    """How many of the part's first bytes are needed, as they stand in the message."""
    least_size = int(leaf.size * _LEAST_DENSITY)
    if leaf.encoding != BASE64 or least_size <= LARGE_FILE_BYTES:
        return leaf.size
    read = bytes_to_read(leaf.content_type, leaf.filename, leaf.disposition, least_size)
    return _END_BYTES + int(read / _LEAST_DENSITY)


class Abridged(NamedTuple):
    """A downloaded message. It stays small until `filled` is called."""

    pieces: Sequence[bytes]
    """What lies before, between and behind the gaps."""
    gaps: Sequence[Gap] = ()

    def filled(self) -> bytes:
        joined = [self.pieces[0]]
        for gap, ahead, behind in zip(self.gaps, self.pieces, self.pieces[1:], strict=False):
            line, column = _last_line(ahead)
            filler, length = _FILLER_DIGIT * (len(line) - 2) + b"\r\n", gap.stop - gap.start
            lines = filler * (length // len(filler) + 2)
            joined += [lines[column : column + length], behind]
        return b"".join(joined)


def reads_as_whole(message: Abridged) -> bool:
    """Whether its fingerprint and all that the parser finds in it are those of the original."""
    if not message.gaps:
        return True
    for line, column in map(_last_line, message.pieces[:-1]):
        if column >= len(line) or not _BASE64_LINE.fullmatch(line):
            return False
    raw = message.filled()
    return (
        all(_lies_in_its_part(gap, raw) for gap in message.gaps)
        and fingerprint(message.pieces[0]) == fingerprint(raw)
        and _filler_goes_unread(raw)
    )


def _last_line(piece: bytes) -> tuple[bytes, int]:
    """The last whole line, and how many bytes follow it."""
    end = piece.rfind(b"\n") + 1
    return piece[piece.rfind(b"\n", 0, end - 1) + 1 : end], len(piece) - end


def _lies_in_its_part(gap: Gap, raw: bytes) -> bool:
    """If the part begins and ends where the server says, the gap hides no other part."""
    start = raw.rfind(b"\r\n\r\n", 0, gap.start) + 4
    end = start + gap.part_size
    width = raw.find(b"\n", start) + 1 - start
    return (
        start + _END_BYTES <= gap.start
        and gap.stop + _END_BYTES <= start + len(raw[start:end].rstrip())
        and end <= len(raw)
        and bool(_END_OF_PART.match(raw, end - 2) or _END_OF_PART.match(raw, end))
        and raw.find(b"\n--", start, end - 1) < 0
        # Only if all lines are of one length does the filler hold as many digits as the file.
        and width > 0
        and set(raw[start + width - 1 : gap.stop + 2 * width : width]) == set(b"\n")
    )


def _filler_goes_unread(raw: bytes) -> bool:
    """The server may take a part for a picture where hamkeep's own parser finds text."""
    faults: set[Fault] = set()
    _, parts = take_apart(raw, faults)
    # The parts of an enclosed message are listed too.
    read = [part.content for part in parts if part.content_type != "message/rfc822"]
    runs = (_FILLER_DIGIT * 60, _FILLER_BYTE * 45)
    is_tidy = not faults and not any(part.is_misread for part in parts)
    return is_tidy and not any(run in content for content in read for run in runs)
