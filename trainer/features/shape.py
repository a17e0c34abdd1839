"""How a body is built, and whether its links and route agree with its sender."""

import re

from hamkeep.trainer.features.header import order_of
from hamkeep.trainer.features.passages import excerpt
from hamkeep.trainer.mail.domains import domain_of
from hamkeep.trainer.mail.message import Message

_MAX_LINKS = 30
_MAX_PARTS = 10
_URL = re.compile(r"(\w{1,10}):(?://(?:[^/?#]{0,200}@)?([^/?#:]{0,200}))?")


def shape_tokens(message: Message) -> list[str]:
    text = excerpt(message.text)
    urls = [_URL.match(link.url) for link in message.links[:_MAX_LINKS]]
    targets = [domain_of((url[2] or url[1]).lower()) for url in urls if url]
    return [
        *_structure_tokens(message),
        *_size_tokens(message, text),
        *_agreement_tokens(message, text.lower(), targets),
        *[f"link to: {target}" for target in set(targets)],
    ]


def _structure_tokens(message: Message) -> list[str]:
    tokens = ["HTML tag: " + tag for tag in message.html_tags]
    tokens.append(f"parts: {' '.join(message.part_types[:3])}")
    for label, values in (
        ("part", message.part_types),
        ("character set", message.charsets),
        ("encoding", message.encodings),
        ("fault", message.faults),
    ):
        for value in values[:_MAX_PARTS]:
            tokens.append(f"{label}: {value}")
    for attachment in message.attachments[:_MAX_PARTS]:
        tokens.append(f"attachment: .{attachment.name.rpartition('.')[2].lower()}")
    for image in message.images[:_MAX_LINKS]:
        tokens.append(
            "image: tiny"
            if image.is_tiny
            else "image: described"
            if image.alt
            else "image: undescribed"
        )
    return tokens


def _size_tokens(message: Message, text: str) -> list[str]:
    sizes = (
        ("links", len(message.links)),
        ("images", len(message.images)),
        ("hops", len(message.headers.get("received", ()))),
        ("characters in the subject", len(message.subject)),
        ("characters of text", len(message.text)),
        ("characters of hidden text", len(message.hidden_text)),
        ("exclamation marks", text.count("!")),
        ("words split by markup", message.split_words),
    )
    return [f"{label}: {order_of(size)}" for label, size in sizes if size]


def _agreement_tokens(message: Message, text: str, targets: list[str]) -> list[str]:
    """A real firm names itself, links to itself and sends from its own servers."""
    received = " ".join(message.headers.get("received", ())).lower()
    facts = {}
    if domain := domain_of(message.sender):
        name = domain.partition(".")[0]
        facts["sender's domain is on the route"] = domain in received
        facts["sender's domain is confirmed by a relay"] = f"{domain} [" in received
        facts["sender's domain is named in the text"] = name in text
        facts["sender's domain is in the sender's name"] = (
            name in message.sender_name.lower().replace(" ", "")
        )
        if targets:
            facts["sender's domain is linked to"] = domain in targets
            facts["sender's domain gets most links"] = 2 * targets.count(domain) > len(targets)
    for address in message.recipients[:1]:
        facts["recipient is named in the subject"] = (
            address.partition("@")[0] in message.subject.lower()
        )
        facts["recipient's address is in the text"] = address in text
        facts["recipient's address is on the route"] = address in received
    return [fact + (": yes" if holds else ": no") for fact, holds in facts.items()]
