"""Sending a message, on paper, the way that some of the user's own good mail came."""

import email
import re
from collections.abc import Sequence
from email.utils import parseaddr
from random import Random

from hamkeep.trainer.mail.message import Message

_REPLACED_FIELDS = ("Received", "Authentication-Results", "Received-SPF", "To")
_BULK_FIELDS = ("list-id", "list-unsubscribe", "mailing-list", "precedence", "feedback-id")
_CHECKED_DOMAIN = re.compile(r"\b(header\.(?:d|i|from)|smtp\.mailfrom) ?= ?[^\s;]+")
_DELIVERY_TIME = "Mon, 6 Jan 2025 10:00:00 +0000"


def by_routes_of(own_mail: Sequence[Message], raws: Sequence[bytes]) -> list[bytes]:
    """Each of `raws` with the route and recipient of one of the user's messages.

    Mail that was not sent in bulk lends its route if there is any, since a stranger writes to the
    user directly. Each sender counts once, however much they sent.
    """
    direct = [m for m in own_mail if not any(field in m.headers for field in _BULK_FIELDS)]
    lenders = list({message.sender: message for message in direct or own_mail}.values())
    random = Random(0)
    return [_by_route_of(random.choice(lenders), raw) for raw in raws]


def _by_route_of(lender: Message, raw: bytes) -> bytes:
    message = email.message_from_bytes(raw)
    for field in _REPLACED_FIELDS:
        del message[field]
    domain = parseaddr(str(message["From"]))[1].rpartition("@")[2]
    fields = [f"Received: {hop}; {_DELIVERY_TIME}" for hop in lender.headers.get("received", ())]
    # The receiving server's checks come out as they did for the lender, but for the new sender.
    for report in reversed(lender.auth_reports):
        results = _CHECKED_DOMAIN.sub(lambda found: f"{found[1]}={domain}", report.text)
        fields.insert(report.hops_above, f"Authentication-Results: {results}")
    if lender.recipients:
        fields.append(f"To: {lender.recipients[0]}")
    header = "".join(" ".join(field.split()) + "\n" for field in fields)
    return header.encode(errors="replace") + message.as_bytes()
