"""A message's body as a flat list of parts, however it is nested or broken."""

import binascii
import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from fast_mail_parser import ParseError, PyLazyMimePart, parse_email, parse_email_tree

from hamkeep.trainer.headers import split_message
from hamkeep.trainer.limits import MAX_DEPTH, MAX_PARTS, Fault

_TYPE = re.compile(r"[\w.+-]{1,60}/[\w.+-]{1,100}", re.ASCII)
_CHARSET = re.compile(r"charset\s{0,9}=[\s\"']{0,9}([\w.:-]{1,40})", re.ASCII)
_BOUNDARY_LINE = re.compile(rb"\n--[^\n]{1,200}+(?=\n[Cc][Oo][Nn][Tt][Ee][Nn][Tt]-|\n\n|\n?\Z)")
_BASE64_LINE = re.compile(rb"^[A-Za-z0-9+/]++(?==*+[ \t]*+$)", re.MULTILINE)
_MAX_PIECES = 25 * MAX_PARTS


class Part(NamedTuple):
    content_type: str
    charset: str = ""
    encoding: str = ""
    filename: str = ""
    is_attachment: bool = False
    in_alternative: bool = False
    content: bytes = b""
    """Filled only for text that is shown, and for a message attached at the top level."""
    checksum: int = 0


class _UnsoundError(Exception):
    """The tree would hide text that mail programs show."""


def read_parts(header: bytes, body: bytes, faults: set[Fault]) -> list[Part]:
    """Every part, containers included, in the order written."""
    try:
        if body.count(b"\n--") > _MAX_PIECES and b"multipart" in header.lower():
            raise _UnsoundError(Fault.TOO_MANY_PARTS)
        root = parse_email_tree(header + b"\n\n" + body, mode="lazy")
        if root.content_type.startswith("multipart/") and not body.strip():
            return [_describe(root, in_alternative=False)]
        parts = list(islice(_walk(root, depth=0, in_alternative=False), MAX_PARTS + 1))
        if len(parts) > MAX_PARTS:
            raise _UnsoundError(Fault.TOO_MANY_PARTS)
    except _UnsoundError as error:
        faults.add(error.args[0])
    except ParseError:
        faults.add(Fault.BROKEN_MIME)
    else:
        return parts
    return _salvage(header, body, faults)


def _walk(node: PyLazyMimePart, depth: int, in_alternative: bool) -> Iterator[Part]:
    if depth > MAX_DEPTH:
        raise _UnsoundError(Fault.TOO_DEEP)
    part = _describe(node, in_alternative)
    if _is_shown_text(part):
        yield part._replace(content=node.content or b"")
        return
    if part.content_type.startswith("multipart/") and not node.children:
        raise _UnsoundError(Fault.BROKEN_MIME)
    if node.is_message and depth == 1:
        part = part._replace(content=node.content or b"")
    yield part if node.children else part._replace(checksum=_checksum(node))
    for child in node.children:
        yield from _walk(
            child, depth + 1, in_alternative or part.content_type == "multipart/alternative"
        )


def _checksum(node: PyLazyMimePart) -> int:
    try:
        return binascii.crc32(node.content or b"")
    except ParseError:
        return 0


def _describe(node: PyLazyMimePart, in_alternative: bool) -> Part:
    charset = encoding = ""
    for name, values in node.headers.items():
        name = name.lower()
        if name == "content-type" and (declared := _CHARSET.search(values[0].lower())):
            charset = declared[1]
        elif name == "content-transfer-encoding":
            encoding = values[0][:40].strip().lower()
    # RFC 2045, 5.2: a part with an invalid type is plain text.
    valid_type = _TYPE.match(node.content_type)
    content_type = valid_type[0] if valid_type else "text/plain"
    is_attachment = node.disposition == "attachment" or not content_type.startswith(
        ("text/plain", "text/html", "multipart/")
    )
    return Part(content_type, charset, encoding, node.filename[:255], is_attachment, in_alternative)


def _is_shown_text(part: Part) -> bool:
    return not part.is_attachment and part.content_type.startswith("text/")


def _salvage(header: bytes, body: bytes, faults: set[Fault]) -> list[Part]:
    """Cut at whatever looks like a boundary and read each piece alone, ignoring the nesting."""
    first, *others = _BOUNDARY_LINE.split(b"\n" + body, _MAX_PIECES)
    parts = _read_piece(header, first, faults)
    for piece in others:
        piece_header, piece_body = split_message(piece[1:], faults)
        if piece_body.strip():
            parts += _read_piece(piece_header, piece_body, faults)
        if len(parts) >= MAX_PARTS:
            faults.add(Fault.TOO_MANY_PARTS)
            break
    return parts


def _read_piece(header: bytes, body: bytes, faults: set[Fault]) -> list[Part]:
    part = _describe(parse_email_tree(header + b"\n\n", mode="lazy"), in_alternative=False)
    if part.content_type.startswith(("multipart/", "message/")):
        return [part, Part("text/plain", content=body)]
    if not _is_shown_text(part):
        return [part]
    try:
        content = parse_email_tree(header + b"\n\n" + body).content or b""
    except ParseError:
        faults.add(Fault.BROKEN_ENCODING)
        digits = b"".join(_BASE64_LINE.findall(body))
        content = binascii.a2b_base64(digits[: len(digits) // 4 * 4])
    return [part._replace(content=content)]


def decode_text(part: Part, faults: set[Fault]) -> str:
    """The parser decodes charsets only for whole messages, so the part is made into one."""
    header = f"Content-Type: text/plain; charset={part.charset or 'us-ascii'}\n\n"
    decoded = parse_email(header.encode() + part.content)
    if any(warning.kind == "charset-fallback" for warning in decoded.warnings):
        faults.add(Fault.UNKNOWN_CHARSET)
    text = decoded.text_plain[0]
    if "\ufffd" in text:
        faults.add(Fault.WRONG_CHARSET)
    return text.replace("\r\n", "\n") if "\r" in text else text
