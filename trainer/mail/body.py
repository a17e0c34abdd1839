"""What a message says: the body that is shown, and what else its reader may open or be shown."""

import re
from typing import NamedTuple

from hamkeep.trainer.mail import charsets
from hamkeep.trainer.mail.file_kinds import FileKind, kind_of
from hamkeep.trainer.mail.limits import (
    DOCUMENT_SECONDS,
    MAX_ATTACHMENTS_READ,
    MAX_READING_CHARS,
    MAX_TEXT_CHARS,
    MAX_VALUE_CHARS,
    SHORT_BODY_LETTERS,
    Fault,
)
from hamkeep.trainer.mail.markup.bidi import as_shown
from hamkeep.trainer.mail.markup.html import Link, Page, read_html
from hamkeep.trainer.mail.mime import Part, take_apart

_WRITTEN_URL = re.compile(rf"https?://[^\s<>\"]{{1,{MAX_VALUE_CHARS}}}")
_SAYS_ENOUGH = re.compile(rf"(?:(?:https?://\S++|[\W\d_]++)*+\w){{{SHORT_BODY_LETTERS}}}")


class Reading(NamedTuple):
    """Another text that a reader may take for the message."""

    source: str
    """In words, such as "the plain version". It may hold a file name, which a stranger chose."""
    text: str


def read_body(parts: list[Part], faults: set[Fault]) -> tuple[Page, str]:
    """What is shown, and the plain version of an HTML body."""
    plain: list[str] = []
    alternative: list[str] = []
    texts = [(p, _decode(p, faults)) for p in parts if p.content and not p.is_attachment]
    html = [text for part, text in texts if part.content_type == "text/html"]
    page = read_html("<br>".join(html), faults) if html else Page()
    has_html_version = html and any(
        p.in_alternative and p.content_type == "text/html" for p, _ in texts
    )
    for part, text in texts:
        if part.content_type != "text/html":
            (alternative if has_html_version and part.in_alternative else plain).append(text)
    if plain_text := bounded_text("\n".join(plain).strip(), faults):
        page.links += [Link(url.rstrip(".,;:!?)]'")) for url in _WRITTEN_URL.findall(plain_text)]
        page.text = f"{page.text}\n\n{plain_text}" if page.text else plain_text
    page.text = as_shown(bounded_text(page.text, faults))
    return page, bounded_text("\n".join(alternative).strip(), faults)


def _decode(part: Part, faults: set[Fault]) -> str:
    is_html = part.content_type == "text/html"
    return charsets.decode(part.content, part.charset, faults, is_html=is_html)


def bounded_text(text: str, faults: set[Fault], limit: int = MAX_TEXT_CHARS) -> str:
    """The start and the end, so that padding on one side cannot push out the message."""
    if len(text) <= limit:
        return text
    faults.add(Fault.TEXT_TOO_LONG)
    return f"{text[: limit // 2]}\n{text[1 - limit // 2 :]}"


def other_readings(parts: list[Part], page: Page, plain_version: str) -> tuple[Reading, ...]:
    """Each is judged apart from the others, so that an innocent one cannot excuse the rest."""
    if len(parts) == 1 and not page.images and not parts[0].is_attachment:
        return ()
    found = []
    own_page = page
    if any(part.is_enclosed for part in parts):
        own_page = read_body([part for part in parts if not part.is_enclosed], set())[0]
    says_little = not _SAYS_ENOUGH.match(own_page.text)
    if plain_version and (says_little or _plain_comes_last(parts)):
        found.append(("the plain version", plain_version))
    if says_little:
        found.append(("the text without the enclosed message", own_page.text))
        additions = [("the pictures' descriptions", _descriptions(page)), *_attached_texts(parts)]
        found += [
            (f"the text with {source}", f"{own_page.text}\n\n{text}")
            for source, text in additions
            if text
        ]
    sources = {
        as_shown(bounded_text(text.strip(), set(), MAX_READING_CHARS)): source
        for source, text in found
        if text != page.text
    }
    return tuple([Reading(source, text) for text, source in sources.items() if text])


def _plain_comes_last(parts: list[Part]) -> bool:
    """MIME then prefers it (RFC 2046, 5.1.4), though many mail programs still show the HTML."""
    versions = [part for part in parts if part.in_alternative and not part.is_enclosed]
    types = [part.content_type for part in versions if part.content and not part.is_attachment]
    return "text/html" in types and types[-1] != "text/html"


def _descriptions(page: Page) -> str:
    """Mail programs show them in place of the pictures, which most do not load unasked."""
    return "\n".join(dict.fromkeys([i.alt for i in page.images if i.alt and not i.is_tiny]))


def _attached_texts(parts: list[Part]) -> list[tuple[str, str]]:
    files = _files(parts)
    # Only one level is opened, so that messages within messages cannot multiply the work.
    inner = {
        number: take_apart(part.content, set())[1]
        for number, (kind, part) in enumerate(files)
        if kind == FileKind.MESSAGE
    }
    files += [file for parts in inner.values() for file in _files(parts)]
    del files[MAX_ATTACHMENTS_READ:]
    documents = sum(kind in (FileKind.PDF, FileKind.CALENDAR) for kind, _ in files)
    return [
        (
            f"the attachment {part.filename or part.content_type}",
            read_body(inner.get(number, []), set())[0].text
            if kind == FileKind.MESSAGE
            else _file_text(kind, part, DOCUMENT_SECONDS / max(documents, 1)),
        )
        for number, (kind, part) in enumerate(files)
    ]


def _files(parts: list[Part]) -> list[tuple[FileKind, Part]]:
    """The longest, so that a few empty files cannot push out the one that matters."""
    readable = [
        (kind, part)
        for part in parts
        if part.is_attachment and part.content and part.content_type != "message/rfc822"
        if (kind := kind_of(part.content_type, part.filename))
    ]
    return sorted(readable, key=lambda file: -len(file[1].content))[:MAX_ATTACHMENTS_READ]


def _file_text(kind: FileKind, part: Part, seconds: float) -> str:
    """What is wrong with an attachment is no fault of the message: it costs only that text."""
    from hamkeep.trainer.mail.documents.client import read_document

    if kind == FileKind.PDF:
        return read_document(kind, part.content, seconds)
    is_html = kind == FileKind.HTML
    text = charsets.decode(part.content, part.charset, set(), is_html=is_html, default="utf-8")
    if kind == FileKind.TEXT:
        return text
    if kind == FileKind.CALENDAR:
        text = read_document(kind, text.encode(), seconds)
    page = read_html(text, set())
    return f"{page.text}\n{_descriptions(page)}".strip()
