"""A message's body as a flat list of parts, however it is nested or broken."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

from fast_mail_parser import DecodeError, ParseError, PyLazyMimePart, parse_email_tree, walk

from hamkeep.trainer.mail.charsets import label_in
from hamkeep.trainer.mail.file_kinds import bytes_to_read, checksum_of, is_body_text
from hamkeep.trainer.mail.headers import Header, read_header, split_message
from hamkeep.trainer.mail.limits import (
    MAX_DEPTH,
    MAX_FILE_BYTES,
    MAX_MESSAGE_BYTES,
    MAX_PARTS,
    MAX_VALUE_CHARS,
    Fault,
)
from hamkeep.trainer.mail.transfer_encoding import BASE64, QUOTED, decode_leniently

_PREAMBLE = re.compile(rb"(?:\xef\xbb\xbf|\n++|>?From (?![ \t]*+:).*+\n){0,9}")
_LAYOUT = ("content-type", "content-transfer-encoding", "content-disposition")
_TYPE = re.compile(r"[\w.+-]{1,60}/[\w.+-]{1,100}", re.ASCII)

_ENCODING = re.compile(f"{BASE64}|{QUOTED}")
_ENCODING_FIELD = re.compile(
    rb"(\ncontent-transfer-encoding:\s*+)[\"']?(?:base64|quoted-printable).*+", re.IGNORECASE
)

_SMALL_BODY_BYTES = 256 * 1024
_MAX_LINES = 200_000
_MAX_PIECES = 25 * MAX_PARTS
_MAY_ENCLOSE = re.compile(
    rb"\ncontent-type\s*+:\s*+(?:message/rfc|multipart/digest|[\w/]*+\s*+=\?)"
)

_BOUNDARY_LINE = re.compile(
    rb"\n--(?:.{1,200}+(?=\n(?i:content-))"
    rb"|(?=\S{0,200}?\w)\S{1,200}+ *+(?=\n[\w-]{1,60}:|\n\s|\n?\Z))"
)
_LAYOUT_FIELD = re.compile(
    rb"\n(%b) *+:(.*+(?:\n[ \t].*+)*+)" % "|".join(_LAYOUT).encode(), re.IGNORECASE
)
_PART_HEADER_END = re.compile(rb"\n\r*+\n")
_MAX_PART_HEADER_BYTES = 4096


@dataclass(slots=True)
class Part:
    content_type: str
    charset: str = ""
    encoding: str = ""
    filename: str = ""
    is_attachment: bool = False
    in_alternative: bool = False
    is_enclosed: bool = False
    """It belongs to an attached message."""
    content: bytes = b""
    """As much as `bytes_to_read` allows. Of attached messages, only those at the top level."""
    checksum: int = 0
    is_misread: bool = False
    """The parser, which is stricter than mail programs, has not undone its transfer encoding."""

    def fill(self, content: bytes) -> None:
        if self.is_attachment:
            size = bytes_to_read(self.content_type, self.filename, "attachment", len(content))
            self.checksum = checksum_of(content, size)
            content = content[:size]
        self.content = content

    @property
    def is_shown_text(self) -> bool:
        return not self.is_attachment and self.content_type.startswith("text/")


class _UnsoundError(Exception):
    """The tree is past a limit, or would hide text that mail programs show. Holds the fault."""


def take_apart(raw: bytes, faults: set[Fault]) -> tuple[Header, list[Part]]:
    (header,), (parts,) = take_all_apart([raw], [faults])
    return header, parts


def take_all_apart(
    raws: list[bytes], faults: list[set[Fault]]
) -> tuple[list[Header], list[list[Part]]]:
    """The header and the parts of each message, which has its own set of faults."""
    halves = list(map(split_message, map(normalise, raws, faults), faults))
    headers = [read_header(block) for block, _ in halves]
    fields, bodies = [header.fields for header in headers], [body for _, body in halves]
    return headers, list(map(_read_parts, fields, bodies, faults))


def normalise(raw: bytes, faults: set[Fault]) -> bytes:
    """Undo what saving to a file does: other line ends, a BOM, an mbox From line."""
    if len(raw) > MAX_MESSAGE_BYTES:
        raw = _without_unread_files(raw[:MAX_FILE_BYTES])
    if len(raw) >= MAX_MESSAGE_BYTES:
        faults.add(Fault.MESSAGE_TOO_BIG)
        raw = raw[:MAX_MESSAGE_BYTES]
    # Converting a file that already has some CRLF leaves CR CR LF, or worse.
    for line_end in (b"\r\n", b"\r\n", b"\r\n", b"\r"):
        if b"\r" not in raw:
            break
        raw = raw.replace(line_end, b"\n")
    preamble = _PREAMBLE.match(raw)
    return raw[preamble.end() :] if preamble else raw


def _read_parts(
    fields: Mapping[str, tuple[str, ...]], body: bytes, faults: set[Fault]
) -> list[Part]:
    """Every part, containers included, in the order written."""
    # Given the whole header, the parser would take longer to decode it again than to read the body.
    lines = [f"{name}: {fields[name][0]}".replace("\n", " ") for name in _LAYOUT if name in fields]
    header = "\n".join(["mime-version: 1.0", *lines]).replace("\r", " ").encode()
    raw = b"%b\n\n%b" % (header, body)
    try:
        if not body or body.isspace():
            return [_describe(parse_email_tree(header, mode="lazy"))]
        if _is_cheap_as_a_tree(raw) or _is_cheap_as_a_tree(raw := _without_unread_files(raw)):
            parts = _read_tree(raw)
            _decode_again(parts, raw)
            return parts
    except _UnsoundError as error:
        faults.add(error.args[0])
    except DecodeError:
        faults.add(Fault.BROKEN_ENCODING)
    except ParseError:
        faults.add(Fault.BROKEN_MIME)
    return _read_flat(b"\n" + raw, faults)


def _is_cheap_as_a_tree(raw: bytes) -> bool:
    """The parser builds all of a tree before a limit can apply, and copies enclosed messages."""
    return len(raw) < _SMALL_BODY_BYTES or (
        raw.count(b"\n") <= _MAX_LINES
        and raw.count(b"\n--") <= _MAX_PIECES
        and not _MAY_ENCLOSE.search(raw.lower())
    )


def _without_unread_files(raw: bytes) -> bytes:
    """With a checksum in place of each unread file, so that it counts against no limit."""
    pieces = raw.split(b"\n--", _MAX_PIECES)
    for number, piece in enumerate(pieces):
        end = _PART_HEADER_END.search(piece, 0, _MAX_PART_HEADER_BYTES)
        if not end or len(piece) < _MAX_PART_HEADER_BYTES:
            continue
        part = _describe_alone(b"\n" + piece[: end.start()].replace(b"\r", b""))
        if part.is_attachment and part.encoding == BASE64:
            digits = piece[end.end() :].translate(None, b"\r\n=")
            size = len(digits) * 3 // 4
            is_read = bytes_to_read(part.content_type, part.filename, "attachment", size)
            # Blanks would mean that this only looks like a part, and is text that a reader sees.
            if not is_read and b" " not in digits:
                pieces[number] = piece[: end.end()] + b"%012x" % checksum_of(digits, 0)
    return b"\n--".join(pieces)


def _describe_alone(block: bytes) -> Part:
    """From a part's header, which may be broken. It must start with a line end."""
    fields = _LAYOUT_FIELD.findall(block[:_SMALL_BODY_BYTES])[:10]
    header = b"".join(
        b"%b:%b\n" % (name, value[:MAX_VALUE_CHARS].rstrip()) for name, value in fields
    )
    return _describe(parse_email_tree(header + b"\n", mode="lazy"))


def _read_tree(raw: bytes) -> list[Part]:
    parts: list[Part] = []
    _collect(parts, parse_email_tree(raw, mode="lazy"), 0, in_alternative=False)
    return parts


def _decode_again(parts: list[Part], raw: bytes) -> None:
    """Also where the parser dropped 8-bit bytes from quoted-printable, which may be all it says."""
    doubtful = [
        (number, part)
        for number, part in enumerate(parts)
        if part.is_misread or (part.encoding == QUOTED and part.content and not raw.isascii())
    ]
    if not doubtful:
        return
    nodes = list(walk(parse_email_tree(_ENCODING_FIELD.sub(rb"\1binary", raw), mode="lazy")))
    for number, part in doubtful if len(nodes) == len(parts) else ():
        if not nodes[number].children and _describe(nodes[number]).encoding == "binary":
            part.fill(decode_leniently(part.encoding, nodes[number].content or b"", set()))


def _collect(parts: list[Part], node: PyLazyMimePart, depth: int, in_alternative: bool) -> None:
    if depth > MAX_DEPTH:
        raise _UnsoundError(Fault.TOO_DEEP)
    if len(parts) == MAX_PARTS:
        raise _UnsoundError(Fault.TOO_MANY_PARTS)
    part = _describe(node)
    part.in_alternative = in_alternative
    parts.append(part)
    if part.is_shown_text:
        part.content = node.content or b""
    elif children := node.children:
        if node.is_message and depth == 1:
            part.content = node.content or b""
        in_alternative = in_alternative or part.content_type == "multipart/alternative"
        first_child = len(parts)
        for child in children:
            _collect(parts, child, depth + 1, in_alternative)
        if node.is_message:
            for enclosed in parts[first_child:]:
                enclosed.is_enclosed = True
    elif part.content_type.startswith("multipart/"):
        raise _UnsoundError(Fault.BROKEN_MIME)
    else:
        try:
            part.fill(node.content or b"")
        except ParseError:
            part.is_misread = True


def _describe(node: PyLazyMimePart) -> Part:
    charset = written = ""
    for name, values in node.headers.items():
        name = name.lower()
        if name == "content-type":
            charset = label_in(values[0])
        elif name == "content-transfer-encoding":
            written = values[0][:40].lower()
    known = _ENCODING.match(written.strip(" \t\"'"))
    encoding = known[0] if known else written.strip()
    # RFC 2045, 5.2: a part with an invalid type is plain text.
    valid_type = _TYPE.match(node.content_type)
    content_type = valid_type[0] if valid_type else "text/plain"
    is_container = content_type.startswith("multipart/")
    is_attachment = not is_container and not is_body_text(content_type, node.disposition)
    part = Part(content_type, charset, encoding, node.filename[:255], is_attachment)
    part.is_misread = bool(known) and written != encoding
    return part


def _read_flat(raw: bytes, faults: set[Fault]) -> list[Part]:
    """Cut at whatever looks like a boundary and read each piece alone, ignoring the nesting."""
    pieces = _BOUNDARY_LINE.split(raw, _MAX_PIECES)
    if len(pieces) > _MAX_PIECES:
        pieces[-1:] = _BOUNDARY_LINE.split(pieces[-1][-_SMALL_BODY_BYTES:])
    pieces = [piece for piece in pieces if piece and not piece.isspace()]
    if len(pieces) > MAX_PARTS:
        faults.add(Fault.TOO_MANY_PARTS)
        del pieces[MAX_PARTS // 2 : -MAX_PARTS // 2]
    parts = [part for piece in pieces for part in _read_piece(piece, faults)]
    in_alternative = False
    for part in parts:
        part.in_alternative = in_alternative
        if part.content_type in ("multipart/alternative", "text/html"):
            in_alternative = part.content_type != "text/html"
    return parts


def _read_piece(piece: bytes, faults: set[Fault], may_enclose: bool = True) -> list[Part]:
    block, _, body = piece.partition(b"\n\n")
    part = _describe_alone(block)
    if may_enclose and part.content_type == "message/rfc822":
        enclosed = _read_piece(b"\n" + body, faults, may_enclose=False)
        return [part, *[replace(inner, is_enclosed=True) for inner in enclosed]]
    if part.content_type.startswith(("multipart/", "message/rfc822")):
        return [part] if body.isspace() or not body else [part, Part("text/plain", content=body)]
    part.fill(decode_leniently(part.encoding, body, set() if part.is_attachment else faults))
    return [part]
