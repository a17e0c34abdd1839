"""Made-up good mail from strangers, for trying a model on kinds that a mailbox never held.

Nothing that a model learns from may be built from these texts, or they would measure nothing.
"""

import html
from email.headerregistry import Address
from email.message import EmailMessage
from functools import cache
from pathlib import Path
from random import Random
from typing import NamedTuple

from anyascii import anyascii

KINDS = {
    "letters": "letters in English",
    "languages": "letters in other languages",
    "notices": "codes, orders and other notices",
}
_DATE = "Mon, 06 Jan 2025 10:00:00 +0000"


class Draft(NamedTuple):
    name: str
    subject: str
    paragraphs: list[str]


def read_drafts(text: str) -> list[Draft]:
    """Blank lines part the messages. Each has `sender | subject`, then a line a paragraph."""
    drafts = []
    for block in text.strip().split("\n\n"):
        heading, *paragraphs = block.splitlines()
        name, subject = heading.split(" | ")
        drafts.append(Draft(name, subject, paragraphs))
    return drafts


@cache
def strangers_mail(kind: str) -> list[bytes]:
    """The messages of every file whose name starts so, still without a route or a recipient."""
    paths = sorted((Path(__file__).parent / "made_up").glob(f"{kind}*.txt"))
    drafts = [draft for path in paths for draft in read_drafts(path.read_text("utf-8"))]
    write = _notice if kind == "notices" else _letter
    return [write(draft, Random(draft.subject)).as_bytes() for draft in drafts]


def _letter(draft: Draft, random: Random) -> EmailMessage:
    domain = random.choice(["webmail.example", "postbox.example", "homenet.example"])
    message = _message(draft, ".".join(ascii_words(draft.name)), domain, random)
    paragraphs = [*draft.paragraphs, draft.name.split()[0]]
    message.set_content("\n\n".join(paragraphs), cte="quoted-printable")
    if random.random() < 0.7:  # Most mail programs add an HTML version.
        lines = "".join(f"<div>{html.escape(each)}</div><br>" for each in paragraphs)
        _add_html(message, f'<div dir="auto">{lines}</div>', random)
    return message


def _notice(draft: Draft, random: Random) -> EmailMessage:
    domain = f"{''.join(ascii_words(draft.name))}.example"
    message = _message(draft, random.choice(["no-reply", "service", "info"]), domain, random)
    link = f"https://www.{domain}/my/{random.randbytes(6).hex()}"
    paragraphs = [*draft.paragraphs, draft.name]
    message.set_content("\n\n".join(paragraphs).format(link=link), cte="quoted-printable")
    if random.random() < 0.7:
        rows = "".join(f"<tr><td><p>{html.escape(each)}</p></td></tr>" for each in paragraphs)
        rows = rows.format(link=f'<a href="{link}">{link}</a>')
        logo = f'<img src="https://www.{domain}/logo.png" width="120" alt="">'
        _add_html(message, f"<html><body>{logo}<table>{rows}</table></body></html>", random)
    return message


def _message(draft: Draft, mailbox: str, domain: str, random: Random) -> EmailMessage:
    message = EmailMessage()
    message["Return-Path"] = f"<{mailbox}@{domain}>"
    message["DKIM-Signature"] = f"v=1; a=rsa-sha256; d={domain}; s=mail; b=made-up"
    message["From"] = Address(draft.name, mailbox, domain)
    message["Subject"] = draft.subject
    message["Date"] = _DATE
    message["Message-ID"] = f"<{random.randbytes(12).hex()}@{domain}>"
    return message


def _add_html(message: EmailMessage, page: str, random: Random) -> None:
    message.add_alternative(page, subtype="html", cte="quoted-printable")
    message.set_boundary(random.randbytes(14).hex())


def ascii_words(name: str) -> list[str]:
    return ["".join(filter(str.isalnum, word)) for word in anyascii(name).lower().split()]
