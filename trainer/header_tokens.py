"""What the header says about who sent a message, to whom and with what program."""

import re

from hamkeep.trainer import routing
from hamkeep.trainer.headers import addresses_in
from hamkeep.trainer.message import Message

_MAX_RECIPIENTS = 4
_MAX_VALUE_CHARS = 120
_PATTERNS = bytes.maketrans(
    b"0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ",
    b"0" * 10 + b"a" * 26 + b"A" * 26,
)
_REPEATS = re.compile(r"(?<=a)a+|(?<=A)A+|(?<=0)0+")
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
    tokens = ["header field: " + name for name in message.headers]
    domain = domain_of(message.sender)
    if message.sender:
        tokens += _sender_tokens(message, domain)
    if message.message_id:
        tokens += _identifier_tokens(message.message_id, domain)
    if message.auth_reports:
        results = routing.authentication(message)._asdict()
        tokens += [f"{check.upper()}: {result}" for check, result in results.items() if result]
    return tokens + _recipient_tokens(message) + _software_tokens(message)


def domain_of(address: str) -> str:
    return routing.organisation(address.rpartition("@")[2])


def order_of(count: int) -> str:
    """A count in words, to the nearest power of two."""
    if count < 3:
        return str(count)
    upper = 1 << (count - 1).bit_length()
    return f"{upper // 2 + 1} to {upper}"


def _pattern(text: str) -> str:
    """Aa00 for Jo42: what a program writes differs in content, not in form."""
    return text[:_MAX_VALUE_CHARS].encode("ascii", "replace").translate(_PATTERNS).decode()


def _outline(text: str) -> str:
    """Aa0 for Jones42."""
    return _REPEATS.sub("", _pattern(text))


def _sender_tokens(message: Message, domain: str) -> list[str]:
    tokens = [
        f"sender: {message.sender}",
        f"sender's domain: {domain}",
        f"sender's top-level domain: {domain.rpartition('.')[2]}",
        f"form of the sender's address: {_outline(message.sender.partition('@')[0])}",
        f"form of From: {_outline(message.headers.get('from', ('',))[0].partition('@')[0])}",
    ]
    for field in ("return-path", "reply-to", "sender"):
        if values := message.headers.get(field):
            address = next(iter(addresses_in(values[0][:_MAX_VALUE_CHARS])), "")
            other = domain_of(address)
            if address == message.sender:
                relation = "the sender"
            else:
                relation = "the sender's domain" if other == domain else "another domain"
            tokens += (f"{field} domain: {other}", f"{field} points to: {relation}")
    return tokens


def _recipient_tokens(message: Message) -> list[str]:
    if not message.recipients:
        return []
    tokens = [f"recipients: {order_of(len(message.recipients))}"]
    for address in message.recipients[:_MAX_RECIPIENTS]:
        tokens += (f"recipient: {address}", f"recipient's domain: {domain_of(address)}")
    if message.sender in message.recipients:
        tokens.append("recipient: the sender")
    return tokens


def _identifier_tokens(message_id: str, sender_domain: str) -> list[str]:
    local, _, host = message_id[1:-1][:_MAX_VALUE_CHARS].rpartition("@")
    domain = routing.organisation(host.lower())
    return [
        f"message-id domain: {domain}",
        f"message-id from: {'the sender' if domain == sender_domain else 'another domain'}",
        f"form of the message-id: {_outline(local)}",
        f"exact form of the message-id: {_pattern(local)}",
    ]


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
    if values := headers.get("content-type"):
        tokens.append(f"form of Content-Type: {_outline(values[0])}")
    if values := headers.get("date"):
        tokens.append(f"form of Date: {_pattern(values[0]).replace(' 0 ', ' 00 ')}")
        tokens.append("zone: " + "".join(re.findall(r"[+-]\d{4}|[A-Z]{3}$", values[0])[:1]))
    return tokens
