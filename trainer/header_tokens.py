"""What the header says about who sent a message, by which route and with what program."""

import re

from hamkeep.trainer import routing
from hamkeep.trainer.headers import addresses_in
from hamkeep.trainer.message import Message

_MAX_HOPS = 8
_MAX_RECIPIENTS = 4
_MAX_VALUE_CHARS = 120
_SHAPES = bytes.maketrans(
    b"0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ",
    b"0" * 10 + b"a" * 26 + b"A" * 26,
)
_ALPHANUMERIC_RUN = re.compile(r"[0-9A-Za-z]+")
_NUMBER = re.compile(r"\d[\d.]*")
_TELLING_VALUES = (
    "x-priority",
    "x-msmail-priority",
    "importance",
    "precedence",
    "auto-submitted",
    "content-language",
    "list-id",
    "organization",
)


def header_tokens(message: Message) -> list[str]:
    return [
        *(f"header field: {name}" for name in message.headers),
        *_sender_tokens(message),
        *_recipient_tokens(message),
        *_software_tokens(message),
        *_route_tokens(message),
    ]


def domain_of(address: str) -> str:
    return routing.organisation(address.rpartition("@")[2])


def order_of(count: int) -> str:
    """A count in words, to the nearest power of two."""
    if count < 3:
        return str(count)
    upper = 1 << (count - 1).bit_length()
    return f"{upper // 2 + 1} to {upper}"


def _shape(text: str) -> str:
    return text[:_MAX_VALUE_CHARS].encode("ascii", "replace").translate(_SHAPES).decode()


def _sender_tokens(message: Message) -> list[str]:
    domain = domain_of(message.sender)
    tokens = [
        f"sender: {message.sender}",
        f"sender's domain: {domain}",
        f"sender's top-level domain: {domain.rpartition('.')[2]}",
    ]
    for field in ("return-path", "reply-to", "sender"):
        if values := message.headers.get(field):
            address = next(iter(addresses_in(values[0][:_MAX_VALUE_CHARS])), "")
            other = domain_of(address)
            relation = (
                "the sender"
                if address == message.sender
                else "the sender's domain"
                if other == domain
                else "another domain"
            )
            tokens += (f"{field} domain: {other}", f"{field} points to: {relation}")
    return tokens


def _recipient_tokens(message: Message) -> list[str]:
    tokens = [f"recipients: {order_of(len(message.recipients))}"]
    for address in message.recipients[:_MAX_RECIPIENTS]:
        tokens += (f"recipient: {address}", f"recipient's domain: {domain_of(address)}")
    if message.sender in message.recipients:
        tokens.append("recipient: the sender")
    return tokens


def _software_tokens(message: Message) -> list[str]:
    headers = message.headers
    tokens = [
        f"{field}: {headers[field][0][:_MAX_VALUE_CHARS].lower()}"
        for field in _TELLING_VALUES
        if field in headers
    ]
    for field in ("x-mailer", "user-agent"):
        if values := headers.get(field):
            # Version numbers would tell the year.
            tokens.append(f"mail program: {_NUMBER.sub('', values[0][:_MAX_VALUE_CHARS])}")
    local, _, host = message.message_id[1:-1][:_MAX_VALUE_CHARS].rpartition("@")
    host = routing.organisation(host.lower())
    tokens += (
        f"message-id domain: {host}",
        f"message-id from the sender's domain: {host == domain_of(message.sender)}",
        f"message-id pattern: {_ALPHANUMERIC_RUN.sub('x', local)}",
    )
    return tokens


def _route_tokens(message: Message) -> list[str]:
    hops = routing.hops(message)
    tokens = [f"hops: {len(hops)}"]
    for hop in hops[:_MAX_HOPS]:
        tokens += (
            f"relay calling itself: {routing.organisation(hop.helo)}",
            f"relay domain: {routing.organisation(hop.host)}",
            f"relay network: {hop.ip.rpartition('.')[0]}",
            f"received by: {routing.organisation(hop.by)}",
        )
    results = routing.authentication(message)._asdict()
    return tokens + [f"{check}: {result}" for check, result in results.items() if result]
