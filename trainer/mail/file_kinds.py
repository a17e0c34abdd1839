"""Which parts of a message are read, going only by what an IMAP server can say about them."""

from binascii import crc32
from enum import StrEnum

from hamkeep.trainer.mail.limits import (
    FILE_END_BYTES,
    LARGE_FILE_BYTES,
    MAX_ATTACHMENT_BYTES,
    MAX_ATTACHMENT_TEXT_BYTES,
)

# Set in a checksum that covers only the length and the ends of its file.
ENDS_ONLY = 1 << 32

_BODY_TYPES = ("text/plain", "text/html", "text/enriched", "text/richtext")


class FileKind(StrEnum):
    TEXT = "text"
    HTML = "html"
    SVG = "svg"
    MESSAGE = "message"
    CALENDAR = "calendar"
    PDF = "pdf"


_BY_EXTENSION = {
    **dict.fromkeys(("txt", "text", "md"), FileKind.TEXT),
    **dict.fromkeys(("html", "htm", "shtml", "shtm", "xhtml", "xht", "hta"), FileKind.HTML),
    **dict.fromkeys(("eml", "mht", "mhtml"), FileKind.MESSAGE),
    **dict.fromkeys(("ics", "ical", "vcs"), FileKind.CALENDAR),
    "svg": FileKind.SVG,
    "pdf": FileKind.PDF,
}
_BY_TYPE = {
    **dict.fromkeys((*_BODY_TYPES, "text/markdown"), FileKind.TEXT),
    **dict.fromkeys(("text/html", "application/xhtml+xml"), FileKind.HTML),
    **dict.fromkeys(("message/rfc822", "message/global"), FileKind.MESSAGE),
    **dict.fromkeys(("text/calendar", "text/x-vcalendar", "application/ics"), FileKind.CALENDAR),
    **dict.fromkeys(("application/pdf", "application/x-pdf"), FileKind.PDF),
    "image/svg+xml": FileKind.SVG,
}


def kind_of(content_type: str, filename: str) -> FileKind | None:
    """The name comes first, since it decides which program opens a saved file."""
    _, dot, extension = filename.rstrip(". ").lower().rpartition(".")
    return _BY_EXTENSION.get(extension if dot else "") or _BY_TYPE.get(content_type)


def is_body_text(content_type: str, disposition: str | None) -> bool:
    return content_type in _BODY_TYPES and disposition != "attachment"


def bytes_to_read(content_type: str, filename: str, disposition: str | None, size: int) -> int:
    """How many of the first bytes of a part that is no multipart can bear on a verdict.

    Only `checksum_of` depends on the others. `size` and the result count the bytes after
    the transfer encoding is undone. If the size is uncertain, pass the least that it can be.
    """
    if is_body_text(content_type, disposition) or content_type == "message/rfc822":
        return size  # The parts of an enclosed message can also be asked about one by one.
    kind = kind_of(content_type, filename)
    if kind == FileKind.PDF:  # Its table of contents is at its end.
        return size if size <= MAX_ATTACHMENT_BYTES else 0
    return min(size, MAX_ATTACHMENT_TEXT_BYTES) if kind else 0


def checksum_of(content: bytes, bytes_read: int) -> int:
    """It leaves out the middle of a large file, which then need not be downloaded."""
    if len(content) <= max(LARGE_FILE_BYTES, bytes_read):
        return crc32(content)
    ends = content[:FILE_END_BYTES], content[-FILE_END_BYTES:]
    return ENDS_ONLY | crc32(b"%d %b%b" % (len(content), *ends))
