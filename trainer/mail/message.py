"""From a message's bytes to everything that hamkeep knows about it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from hamkeep.trainer.mail.headers import (
    AuthReport,
    Header,
    message_ids_in,
    read_header,
    split_message,
)
from hamkeep.trainer.mail.html import Image, Link, Page, read_html
from hamkeep.trainer.mail.limits import (
    FAULT_WORDS,
    MAX_LINKS,
    MAX_MESSAGE_BYTES,
    MAX_TEXT_CHARS,
    MAX_VALUE_CHARS,
    Fault,
)
from hamkeep.trainer.mail.mime import Part, decode_text, read_parts
from hamkeep.trainer.mail.received import is_from_outside, read_hop

__all__ = ["MAX_MESSAGE_BYTES", "Attachment", "Fault", "Image", "Link", "Message", "parse"]

_PREAMBLE = re.compile(rb"(?:\xef\xbb\xbf|\n++|>?From (?![ \t]*+:).*+\n){0,9}")
_WRITTEN_URL = re.compile(rf"https?://[^\s<>\"]{{1,{MAX_VALUE_CHARS}}}")
_Item = TypeVar("_Item")


class Attachment(NamedTuple):
    content_type: str
    name: str
    checksum: int = 0
    """Of the content; 0 if there is none or it will not decode."""


@dataclass(frozen=True, slots=True)
class Message:
    """A message without anything that gives its label away. All of it is a stranger's text."""

    sender: str = ""
    """The address in From, in lower case."""
    sender_name: str = ""
    recipients: tuple[str, ...] = ()
    """To, Cc and Bcc, in lower case."""
    subject: str = ""
    message_id: str = ""
    references: tuple[str, ...] = ()
    """In-Reply-To and References. Like `message_id`, each keeps its angle brackets."""
    headers: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """The fields in `headers.ALLOWED`, decoded, by lower-case name, in the order written."""
    auth_reports: tuple[AuthReport, ...] = ()
    """Forged ones included: use `routing.authentication`."""

    text: str = ""
    """What a reader sees."""
    hidden_text: str = ""
    alternative_text: str = ""
    """The plain version of an HTML body, which mail programs do not show."""
    links: tuple[Link, ...] = ()
    images: tuple[Image, ...] = ()
    html_tags: Mapping[str, int] = field(default_factory=dict)
    """How often each tag occurs; empty without HTML."""
    split_words: int = 0
    """How often a tag or comment stands in the middle of a word."""

    attachments: tuple[Attachment, ...] = ()
    part_types: tuple[str, ...] = ()
    """The content type of every part, containers included, in the order written."""
    charsets: tuple[str, ...] = ()
    encodings: tuple[str, ...] = ()
    faults: tuple[Fault, ...] = ()

    def header(self, name: str) -> str:
        """The first value of a field, by its lower-case name, or an empty string."""
        values = self.headers.get(name)
        return values[0] if values else ""

    @property
    def unread(self) -> tuple[str, ...]:
        """What lay past a limit or could not be decoded, in words for the log."""
        return tuple(FAULT_WORDS[fault] for fault in self.faults)


def parse(raw: bytes) -> Message:
    """Read whatever can be read. Any bytes will do: a header alone, or half a download."""
    faults: set[Fault] = set()
    header, parts = _take_apart(raw, faults)
    if len(parts) > 2 and (original := _wrapped_original(header, parts)):
        header, parts = _take_apart(original, faults)
    page, alternative_text = _read_body(parts, faults)
    fields = header.fields
    message_id = fields.get("message-id", ("",))[0]
    references = " ".join(fields.get("in-reply-to", ()) + fields.get("references", ()))
    return Message(
        sender=header.sender,
        sender_name=header.sender_name,
        recipients=header.recipients,
        subject=fields.get("subject", ("",))[0],
        message_id=(message_ids_in(message_id) or [message_id.strip()])[0],
        references=tuple(dict.fromkeys(message_ids_in(references))),
        headers=fields,
        auth_reports=header.auth_reports,
        text=_bounded_text(page.text, faults),
        hidden_text=_bounded_text(page.hidden_text, faults),
        alternative_text=_bounded_text(alternative_text, faults),
        links=_bounded_links(page.links, faults),
        images=_bounded_links(page.images, faults),
        html_tags=page.tags,
        split_words=page.split_words,
        attachments=tuple(
            [Attachment(p.content_type, p.filename, p.checksum) for p in parts if p.is_attachment]
        ),
        part_types=tuple([part.content_type for part in parts]),
        charsets=tuple({part.charset: None for part in parts if part.charset}),
        encodings=tuple({part.encoding: None for part in parts if part.encoding}),
        faults=tuple(sorted(faults)),
    )


def _take_apart(raw: bytes, faults: set[Fault]) -> tuple[Header, list[Part]]:
    block, body = split_message(_normalise(raw, faults), faults)
    header = read_header(block)
    return header, read_parts(header.fields, body, faults)


def _wrapped_original(notice: Header, parts: list[Part]) -> bytes | None:
    """The real message, if a filter has attached it to a notice of its verdict.

    A sender could hide behind the same shape, so the notice must have no way in of its own.
    """
    original = next((part.content for part in parts[2:5] if part.is_attachment), None)
    if not original:
        return None
    inner = read_header(split_message(_normalise(original, set()), set())[0])
    is_copy = inner.sender == notice.sender and any(
        name in inner.fields and inner.fields[name] == notice.fields.get(name)
        for name in ("subject", "message-id")
    )
    own_hops = set(notice.fields.get("received", ())) - set(inner.fields.get("received", ()))
    came_in = any(is_from_outside(read_hop(hop)) for hop in own_hops)
    return original if is_copy and not came_in else None


def _normalise(raw: bytes, faults: set[Fault]) -> bytes:
    """Undo what saving to a file does: other line ends, a BOM, an mbox From line."""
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


def _read_body(parts: list[Part], faults: set[Fault]) -> tuple[Page, str]:
    """What is shown, and the plain alternative that is not."""
    plain: list[str] = []
    alternative: list[str] = []
    texts = [(p, decode_text(p, faults)) for p in parts if p.content and not p.is_attachment]
    html = [text for part, text in texts if part.content_type == "text/html"]
    page = read_html("<br>".join(html), faults) if html else Page()
    has_html_version = html and any(
        p.in_alternative and p.content_type == "text/html" for p, _ in texts
    )
    for part, text in texts:
        if part.content_type != "text/html":
            (alternative if has_html_version and part.in_alternative else plain).append(text)
    if plain_text := _bounded_text("\n".join(plain).strip(), faults):
        page.links += [Link(url.rstrip(".,;:!?)]'")) for url in _WRITTEN_URL.findall(plain_text)]
        page.text = f"{page.text}\n\n{plain_text}" if page.text else plain_text
    return page, "\n".join(alternative).strip()


def _bounded_text(text: str, faults: set[Fault]) -> str:
    """The start and the end, so that padding on one side cannot push out the message."""
    if len(text) <= MAX_TEXT_CHARS:
        return text
    faults.add(Fault.TEXT_TOO_LONG)
    half = MAX_TEXT_CHARS // 2
    return f"{text[:half]}\n{text[1 - half :]}"


def _bounded_links(items: list[_Item], faults: set[Fault]) -> tuple[_Item, ...]:
    if len(items) > MAX_LINKS:
        faults.add(Fault.TOO_MANY_LINKS)
    return tuple(items[:MAX_LINKS])
