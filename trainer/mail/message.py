"""From a message's bytes to everything that hamkeep knows about it."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import NamedTuple, TypeVar

from hamkeep.trainer.mail.body import Reading, bounded_text, other_readings, read_body
from hamkeep.trainer.mail.headers import (
    AuthReport,
    Header,
    message_ids_in,
    read_header,
    returned_ids,
    split_message,
)
from hamkeep.trainer.mail.limits import FAULT_WORDS, MAX_LINKS, MAX_MESSAGE_BYTES, Fault, in_groups
from hamkeep.trainer.mail.markup.bidi import as_shown
from hamkeep.trainer.mail.markup.html import Image, Link, Page
from hamkeep.trainer.mail.mime import Part, normalise, take_all_apart, take_apart
from hamkeep.trainer.mail.received import is_from_outside, read_hop

__all__ = [
    "MAX_MESSAGE_BYTES",
    "Attachment",
    "Fault",
    "Image",
    "Link",
    "Message",
    "parse",
    "parse_all",
]

_GROUP_BYTES = 512 * 1024

_Item = TypeVar("_Item")


class Attachment(NamedTuple):
    content_type: str
    name: str
    checksum: int = 0
    """By `checksum_of`; 0 if there is none or it will not decode."""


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
    returned_ids: tuple[str, ...] = ()
    """Of a delivery report: the Message-ID of the mail that it is about."""
    headers: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """The fields in `headers.ALLOWED`, decoded, by lower-case name, in the order written."""
    auth_reports: tuple[AuthReport, ...] = ()
    """Forged ones included: `trace` tells which count."""

    text: str = ""
    """What a reader sees."""
    hidden_text: str = ""
    alternative_text: str = ""
    """The plain version of an HTML body, which mail programs do not show."""
    other_readings: tuple[Reading, ...] = ()
    """What else a reader may take for `text`, such as a short body and then its attachment."""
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

    def readings(self) -> list["Message"]:
        """The message itself, then with each of `other_readings` as its text.

        It gets the highest of their scores.
        """
        others = self.other_readings
        return [self, *[replace(self, text=text, other_readings=()) for _, text in others]]

    def fullest_reading(self) -> "Message":
        """The one of `readings` to learn from."""
        return max(self.readings(), key=lambda reading: len(reading.text))

    @property
    def unread(self) -> tuple[str, ...]:
        """What lay past a limit or could not be decoded, in words for the log."""
        return tuple(FAULT_WORDS[fault] for fault in self.faults)


def parse(raw: bytes) -> Message:
    """Read whatever can be read. Any bytes will do: a header alone, or half a download."""
    return _parse_together([raw])[0]


def parse_all(raws: Iterable[bytes]) -> Iterator[Message]:
    """As `parse` on each, but quicker. It holds only a few at a time."""
    return chain.from_iterable(map(_parse_together, in_groups(raws, len, _GROUP_BYTES)))


def _parse_together(raws: list[bytes]) -> list[Message]:
    """A step at a time, not a message at a time: the step's code then stays in the CPU's cache."""
    faults: list[set[Fault]] = [set() for _ in raws]
    headers, parts = take_all_apart(raws, faults)
    for number, original in enumerate(map(_wrapped_original, headers, parts)):
        if original:
            headers[number], parts[number] = take_apart(original, faults[number])
    bodies = list(map(read_body, parts, faults))
    return list(map(_assemble, raws, headers, parts, bodies, faults))


def _assemble(
    raw: bytes, header: Header, parts: list[Part], body: tuple[Page, str], faults: set[Fault]
) -> Message:
    page, alternative_text = body
    fields = header.fields
    message_id = fields.get("message-id", ("",))[0]
    references = " ".join(fields.get("in-reply-to", ()) + fields.get("references", ()))
    return Message(
        sender=header.sender,
        sender_name=as_shown(header.sender_name),
        recipients=header.recipients,
        subject=as_shown(fields.get("subject", ("",))[0]),
        message_id=(message_ids_in(message_id) or [message_id.strip()])[0],
        references=tuple(dict.fromkeys(message_ids_in(references))),
        returned_ids=returned_ids(header, raw),
        headers=fields,
        auth_reports=header.auth_reports,
        text=page.text,
        hidden_text=bounded_text(page.hidden_text, faults),
        alternative_text=alternative_text,
        other_readings=other_readings(parts, page, alternative_text),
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


def _wrapped_original(notice: Header, parts: list[Part]) -> bytes | None:
    """The real message, if a filter has attached it to a notice of its verdict.

    A sender could hide behind the same shape, so the notice must have no way in of its own.
    """
    if len(parts) < 3:
        return None
    attached = next((part for part in parts[2:5] if part.is_attachment), None)
    if not attached or attached.content_type != "message/rfc822" or not attached.content:
        return None
    original = attached.content
    inner = read_header(split_message(normalise(original, set()), set())[0])
    is_copy = inner.sender == notice.sender and any(
        name in inner.fields and inner.fields[name] == notice.fields.get(name)
        for name in ("subject", "message-id")
    )
    own_hops = set(notice.fields.get("received", ())) - set(inner.fields.get("received", ()))
    came_in = any(is_from_outside(read_hop(hop)) for hop in own_hops)
    return original if is_copy and not came_in else None


def _bounded_links(items: list[_Item], faults: set[Fault]) -> tuple[_Item, ...]:
    if len(items) > MAX_LINKS:
        faults.add(Fault.TOO_MANY_LINKS)
    return tuple(items[:MAX_LINKS])
