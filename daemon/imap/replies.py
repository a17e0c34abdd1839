"""Reading a server's replies one at a time, so that an odd one spoils no other. Pure."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from imapclient.datetime_util import parse_to_datetime
from imapclient.exceptions import ProtocolError
from imapclient.response_parser import parse_response

from hamkeep.daemon.records.times import DAY

# As imaplib stores a reply: (text, literal) for each literal in it, and then the remaining text.
Piece = bytes | tuple[bytes, bytes]
# One message's FETCH items by their names in upper case, and its position as b"SEQ".
Fetched = dict[bytes, Any]

_LINE = re.compile(rb"\s*(\S+)\s+(\d+\s+)?([A-Za-z-]+)(?![^\s(])\s*(.*)", re.DOTALL)
_CONDITIONS = (b"OK", b"NO", b"BAD", b"BYE", b"PREAUTH")
_RESPONSE_CODE = re.compile(rb"\A\[\s*([A-Za-z-]+)(\s*)")
_QUOTED = rb'"(?:[^"\\]|\\.)*+"'
_FLAGS = re.compile(_QUOTED + rb"|(?<=[ (])FLAGS\s*\(([^)]*)\)", re.IGNORECASE)
_LISTED = re.compile(rb'\(([^)]*)\)\s*(?:NIL|"\\?(.?)")\s+(' + _QUOTED + rb"|.*)", re.IGNORECASE)
_MOST_UIDS_IN_A_REPLY = 1_000_000


class Listed(NamedTuple):
    attributes: list[bytes]
    delimiter: bytes
    name: bytes


def tidy_line(line: bytes, tag_prefix: bytes) -> bytes | None:
    """The first line of a reply, spaced and capitalised as imaplib insists. None if it is none."""
    if line.startswith(b"+"):
        return line.rstrip() + b"\r\n"
    match = _LINE.match(line.rstrip())
    if not match or not (match[1] == b"*" or match[1].startswith(tag_prefix)):
        return None
    tag, number, kind, rest = match[1], (match[2] or b"").strip(), match[3].upper(), match[4]
    if kind in _CONDITIONS:
        rest = _RESPONSE_CODE.sub(lambda code: b"[" + code[1].upper() + code[2][:1], rest)
        # imaplib needs some text, and would take "{3}" at its end for the start of a literal.
        rest += b"." if not rest or rest.endswith(b"}") else b""
    elif tag != b"*":
        return None
    return b" ".join(filter(None, (tag, number, kind, rest))) + b"\r\n"


def last_number(pieces: Sequence[Piece]) -> int | None:
    """Of replies such as EXISTS or UIDNEXT, of which the last one holds."""
    match = re.match(rb"\d{1,20}", _last_text(pieces))
    return int(match[0]) if match else None


def search_results(search: Sequence[Piece], esearch: Sequence[Piece]) -> set[int]:
    """IMAP4rev2 answers with ESEARCH. Cyrus adds "(MODSEQ 1)" to an empty result too."""
    found: set[int] = set()
    for line in _texts(search):
        found.update(map(int, filter(bytes.isdigit, re.sub(rb"\([^()]*\)", b" ", line).split())))
    for line in _texts(esearch):
        if match := re.search(rb"\bALL\s+([\d:,]+)", line, re.IGNORECASE):
            found.update(_uid_set(match[1]))
    return found


def copied_uids(pieces: Sequence[Piece]) -> list[int]:
    """The new UIDs in COPYUID codes, or none if they make no sense."""
    try:
        return [uid for line in _texts(pieces) for uid in _uid_set(line.split()[2])]
    except (ProtocolError, IndexError, ValueError):
        return []


def _uid_set(text: bytes) -> list[int]:
    """The members of a set such as "3,7:9"."""
    uids: list[int] = []
    for first, last in re.findall(rb"(\d+)(?::(\d+))?", text):
        low, high = sorted((int(first), int(last or first)))
        if len(uids) + high - low > _MOST_UIDS_IN_A_REPLY:
            raise ProtocolError("too many UIDs")
        uids += range(low, high + 1)
    return uids


def status_counters(pieces: Sequence[Piece]) -> dict[str, int]:
    items = _last_text(pieces).rpartition(b"(")[2].upper().decode("ascii", "replace")
    return {name: int(value) for name, value in re.findall(r"([A-Z]+)\s+(\d{1,20})", items)}


def listed_folders(pieces: Sequence[Piece]) -> Iterator[Listed]:
    for first, *_ in _replies(pieces):
        text, literal = first if isinstance(first, tuple) else (first, None)
        if match := _LISTED.match(text):
            name = match[3]
            if name.startswith(b'"'):
                name = re.sub(rb'\\(["\\])', rb"\1", name[1:-1])
            name = name if literal is None else literal
            # A line break in a name would end any command that it was put in.
            if name and not re.search(rb"[\r\n\0]", name):
                yield Listed(match[1].split(), match[2] or b"", name)


def foreign_prefixes(pieces: Sequence[Piece]) -> list[bytes]:
    """Of the namespaces of other users and the shared ones."""
    try:
        _, others, shared = parse_response(list(pieces))
        prefixes = [prefix for prefix, *_ in (*(others or ()), *(shared or ()))]
    except TypeError as error:
        raise ProtocolError(str(error)) from None
    return [prefix for prefix in prefixes if prefix and isinstance(prefix, bytes)]


def rights(pieces: Sequence[Piece]) -> str | None:
    held = _last_text(pieces).rpartition(b" ")[2].strip(b'"').decode(errors="replace")
    if not {"t", "e"} & set(held):
        held = held.replace("d", "te")  # As RFC 2086 had it.
    return held if pieces else None


def quotas(pieces: Sequence[Piece]) -> list[tuple[int, int]]:
    """The use and the limit of each resource."""
    lists = b" ".join(line.rpartition(b"(")[2] for line in _texts(pieces))
    return [(int(used), int(limit)) for used, limit in re.findall(rb"(\d+) +(\d+)", lists)]


def fetched_messages(pieces: Sequence[Piece]) -> Iterator[Fetched]:
    """Less any reply that cannot be read, whose message the caller then finds to be left out."""
    for reply in _replies(pieces):
        try:
            yield _fetched(reply)
        except (ProtocolError, ValueError, TypeError, AttributeError, RecursionError):
            continue


def timestamp(value: object) -> float | None:
    """None for a date that cannot be true. Servers that lack one give zeros, or 1970."""
    try:
        seconds: float = parse_to_datetime(value, False).timestamp()
    except (ValueError, OverflowError, AttributeError, IndexError):
        return None
    return seconds if seconds > DAY else None


def _fetched(reply: Sequence[Piece]) -> Fetched:
    item: Fetched = {}

    def take_flags(match: re.Match[bytes]) -> bytes:
        # imapclient cannot read every keyword that IMAP allows, such as "todo[1".
        if match[1] is None:
            return match[0]
        item[b"FLAGS"] = match[1].split()
        return b""

    position, items = parse_response(
        [
            (_FLAGS.sub(take_flags, piece[0]), piece[1])
            if isinstance(piece, tuple)
            else _FLAGS.sub(take_flags, piece)
            for piece in reply
        ]
    )
    item.update(zip([name.upper() for name in items[::2]], items[1::2], strict=True))
    if b"UID" in item:
        item[b"UID"] = int(item[b"UID"])
    return item | {b"SEQ": int(position)}


def _replies(pieces: Sequence[Piece]) -> Iterator[Sequence[Piece]]:
    start = 0
    for end, piece in enumerate(pieces, 1):
        if not isinstance(piece, tuple):
            yield pieces[start:end]
            start = end


def _texts(pieces: Sequence[Piece]) -> list[bytes]:
    return [piece for piece in pieces if isinstance(piece, bytes)]


def _last_text(pieces: Sequence[Piece]) -> bytes:
    return next(reversed(_texts(pieces)), b"")
