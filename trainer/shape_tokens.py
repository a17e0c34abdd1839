"""How a body is built: its parts, markup, links and attachments."""

import re

from hamkeep.trainer import routing
from hamkeep.trainer.header_tokens import order_of
from hamkeep.trainer.message import Message

_MAX_LINKS = 30
_MAX_PARTS = 10
_URL = re.compile(r"(\w{1,10}):(?://([^/?#]{0,200}@)?([^/?#:]{0,200})(:\d)?)?")


def shape_tokens(message: Message) -> list[str]:
    tokens = [
        f"parts: {' '.join(message.part_types[:3])}",
        f"links: {order_of(len(message.links))}",
        f"images: {order_of(len(message.images))}",
        *(f"part: {name}" for name in message.part_types[:_MAX_PARTS]),
        *(f"character set: {name}" for name in message.charsets[:_MAX_PARTS]),
        *(f"encoding: {name}" for name in message.encodings[:_MAX_PARTS]),
        *(f"fault: {fault}" for fault in message.faults),
        *(f"HTML tag: {tag}" for tag in message.html_tags),
    ]
    for attachment in message.attachments[:_MAX_PARTS]:
        tokens.append(f"attachment: .{attachment.name.rpartition('.')[2].lower()}")
    for link in message.links[:_MAX_LINKS]:
        if url := _URL.match(link.url):
            tokens.append(f"link to: {routing.organisation((url[3] or url[1]).lower())}")
    return tokens
