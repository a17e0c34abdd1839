"""What the header says about who sent a message, to whom and with what program."""

import re
from functools import lru_cache

from hamkeep.trainer.mail.domains import domain_of
from hamkeep.trainer.mail.headers import addresses_in, signers_of
from hamkeep.trainer.mail.message import Message
from hamkeep.trainer.mail.trace import authentication
from hamkeep.trainer.mail.trust_boundary import TrustBoundary

_RECENT = 256  # Most addresses and forms recur within a message, or in the next few.
_MAX_RECIPIENTS = _MAX_NAME_WORDS = 4
_MAX_VALUE_CHARS = 120
_PATTERNS = bytes.maketrans(
    b"0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ",
    b"0" * 10 + b"a" * 26 + b"A" * 26,
)
_REPEATS = re.compile(r"(?<=a)a+|(?<=A)A+|(?<=0)0+")
_ZONE = re.compile(r" (?:[+-]\d{4}|[A-Z]{3}$)")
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


def header_tokens(message: Message, boundary: TrustBoundary) -> list[str]:
    tokens = ["header field: " + name for name in message.headers]
    domain = domain_of(message.sender)
    if message.sender:
        tokens += _sender_tokens(message, domain)
    if message.message_id:
        tokens += _identifier_tokens(message.message_id, domain)
    if message.auth_reports:
        results = authentication(message, boundary)._asdict()
        tokens += [f"{check.upper()}: {result}" for check, result in results.items() if result]
    return tokens + _recipient_tokens(message) + _software_tokens(message)


@lru_cache(_RECENT)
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
    return _without_repeats(_pattern(text))


@lru_cache(_RECENT)
def _without_repeats(pattern: str) -> str:
    return _REPEATS.sub("", pattern)


def _sender_tokens(message: Message, domain: str) -> list[str]:
    tokens = [
        f"sender: {message.sender}",
        f"sender's domain: {domain}",
        f"sender's top-level domain: {domain.rpartition('.')[2]}",
        f"form of the sender's address: {_outline(message.sender.partition('@')[0])}",
        f"form of From: {_outline(message.headers.get('from', ('',))[0].partition('@')[0])}",
    ]
    for word in message.sender_name[:_MAX_VALUE_CHARS].lower().split()[:_MAX_NAME_WORDS]:
        tokens.append(f"in the sender's name: {word}")
    for signer in map(domain_of, signers_of(message.headers)):
        tokens += (f"claims a signature by: {signer}", f"signer is: {_whose(signer, domain)}")
    for field in ("return-path", "reply-to", "sender"):
        if values := message.headers.get(field):
            address = next(iter(addresses_in(values[0][:_MAX_VALUE_CHARS])), "")
            other = domain_of(address)
            relation = "the sender" if address == message.sender else _whose(other, domain)
            tokens += (f"{field} domain: {other}", f"{field} points to: {relation}")
    return tokens


def _whose(domain: str, sender_domain: str) -> str:
    return "the sender's domain" if domain == sender_domain else "another domain"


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
    domain = domain_of(host.lower())
    return [
        f"message-id domain: {domain}",
        f"message-id from: {_whose(domain, sender_domain)}",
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
        date = values[0][:_MAX_VALUE_CHARS]
        # A day of one digit must not differ from one of two.
        tokens.append(f"form of Date: {_pattern(date).replace(' 0 ', ' 00 ')}")
        if zone := _ZONE.search(date):
            tokens.append(f"time zone:{zone[0]}")
    return tokens
