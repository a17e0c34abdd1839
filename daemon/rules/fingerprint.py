"""Knowing a message by its content, wherever it is moved.

Fingerprints are stored, so they rest on the raw bytes alone and must never change.
"""

import re
import zlib
from hashlib import blake2b
from typing import NamedTuple

_DIGEST_BYTES = 16
_BODY_BYTES = 48 * 1024
_MOST_POSTMARKS = 50
_WHITESPACE = b" \t\r\n"
_END_OF_HEADER = re.compile(rb"\n\r?\n")
# Clients add and rewrite other fields when they move mail. Received and Delivered-To tell a second
# delivery of the same text from a copy of the first.
_FIELDS = re.compile(
    rb"\n(from|to|cc|date|subject|message-id|received|delivered-to):(.*+(?:\n[ \t].*+)*+)",
    re.IGNORECASE,
)


class Identity(NamedTuple):
    # Starts with `header_digest`, so that a known message can be told without its body.
    fingerprint: bytes
    # A short word for each line that a server added on delivery.
    postmarks: str


def identify(raw: bytes) -> Identity:
    header, body = _split(raw)
    fields = _fields(header)
    text = body[: 2 * _BODY_BYTES].translate(None, _WHITESPACE)[:_BODY_BYTES]
    added = [field for field in fields if field.startswith((b"received", b"delivered-to"))]
    return Identity(
        _digest(b"\n".join(fields)) + _digest(text),
        " ".join([f"{zlib.crc32(field):x}" for field in added[:_MOST_POSTMARKS]]),
    )


def fingerprint(raw: bytes) -> bytes:
    return identify(raw).fingerprint


def header_digest(raw: bytes) -> bytes:
    return _digest(b"\n".join(_fields(_split(raw)[0])))


def _fields(header: bytes) -> list[bytes]:
    found = _FIELDS.findall(b"\n" + header)
    return sorted([name.lower() + b":" + text.translate(None, _WHITESPACE) for name, text in found])


def _split(raw: bytes) -> tuple[bytes, bytes]:
    end = _END_OF_HEADER.search(raw)
    return (raw[: end.start()], raw[end.end() :]) if end else (raw, b"")


def _digest(content: bytes) -> bytes:
    return blake2b(content, digest_size=_DIGEST_BYTES).digest()
