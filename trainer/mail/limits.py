"""How much of a message is read, and a record of what could not be."""

from collections.abc import Callable, Iterable, Iterator
from enum import StrEnum
from typing import TypeVar

MAX_FILE_BYTES = 64 * 1024 * 1024  # Of one message, with the attachments that are not read.
MAX_MESSAGE_BYTES = 10 * 1024 * 1024
MAX_HEADER_BYTES = 32 * 1024
MAX_HEADER_REPEATS = 100
MAX_LINES_SEARCHED = 100_000
MAX_PARTS = 1_000
MAX_DEPTH = 50
MAX_HTML_CHARS = 1_000_000
MAX_HTML_TAGS = 10_000
MAX_TEXT_CHARS = 200_000
MAX_LINKS = 1_000
MAX_VALUE_CHARS = 2_000

SHORT_BODY_LETTERS = 300  # About 60 words. With fewer, the attachments and the like are read too.
MAX_ATTACHMENTS_READ = 4
MAX_ATTACHMENT_BYTES = 1024 * 1024
MAX_ATTACHMENT_TEXT_BYTES = 256 * 1024
LARGE_FILE_BYTES = 64 * 1024  # An unread file above this size is known by its length and its ends.
FILE_END_BYTES = 2 * 1024
DOCUMENT_SECONDS = 0.4  # Of CPU time, shared between the PDFs and calendars of a message.
MAX_READING_CHARS = 12_000

_LEAST_BYTES = 4096  # What reading a message takes of memory, however short it is.

_Item = TypeVar("_Item")


class Fault(StrEnum):
    """Something wrong with a message. The values are stored and become features: keep them."""

    MESSAGE_TOO_BIG = "message-too-big"
    HEADER_TOO_BIG = "header-too-big"
    TOO_MANY_PARTS = "too-many-parts"
    TOO_DEEP = "too-deep"
    HTML_TOO_BIG = "html-too-big"
    STYLE_TOO_COSTLY = "style-too-costly"
    TEXT_TOO_LONG = "text-too-long"
    TOO_MANY_LINKS = "too-many-links"
    BROKEN_HEADER = "broken-header"
    BROKEN_MIME = "broken-mime"
    BROKEN_ENCODING = "broken-encoding"
    UNKNOWN_CHARSET = "unknown-charset"
    WRONG_CHARSET = "wrong-charset"


FAULT_WORDS = {
    Fault.MESSAGE_TOO_BIG: f"whatever follows the first {MAX_MESSAGE_BYTES >> 20} MiB",
    Fault.HEADER_TOO_BIG: (
        f"a header past {MAX_HEADER_BYTES >> 10} KiB or {MAX_HEADER_REPEATS} repeats"
    ),
    Fault.TOO_MANY_PARTS: f"the middle of a run of over {MAX_PARTS:,} parts",
    Fault.TOO_DEEP: f"the structure of parts nested over {MAX_DEPTH} deep",
    Fault.HTML_TOO_BIG: f"the layout of HTML past {MAX_HTML_TAGS:,} tags or its size limit",
    Fault.STYLE_TOO_COSTLY: "the rest of a style that takes too long to apply",
    Fault.TEXT_TOO_LONG: f"the middle of a text of over {MAX_TEXT_CHARS:,} characters",
    Fault.TOO_MANY_LINKS: f"links or images past the first {MAX_LINKS:,}",
    Fault.BROKEN_HEADER: "lines in the header that are not header fields",
    Fault.BROKEN_MIME: "a broken MIME structure",
    Fault.BROKEN_ENCODING: "some of a part with broken base64",
    Fault.UNKNOWN_CHARSET: "the non-ASCII characters of a part in an unknown charset",
    Fault.WRONG_CHARSET: "characters that are not valid in their part's charset",
}


def in_groups(
    messages: Iterable[_Item], size_of: Callable[[_Item], int], group_bytes: int
) -> Iterator[list[_Item]]:
    """Each group ends with the message that fills it, so that large ones do not pile up."""
    group: list[_Item] = []
    size = 0
    for message in messages:
        group.append(message)
        size += max(size_of(message), _LEAST_BYTES)
        if size >= group_bytes:
            yield group
            group, size = [], 0
    if group:
        yield group
