"""The stored form of a message, which outlives the message itself."""

import json
import zlib
from dataclasses import fields
from typing import Any

from hamkeep.config.errors import HamkeepError
from hamkeep.trainer.headers import AuthReport
from hamkeep.trainer.message import Attachment, Fault, Image, Link, Message

_VERSION = b"\x01"
_RECORDS = {"auth_reports": AuthReport, "links": Link, "images": Image, "attachments": Attachment}


def pack(message: Message) -> bytes:
    """A version byte, then compressed JSON. The limits on reading bound its size."""
    values = {field.name: getattr(message, field.name) for field in fields(message)}
    text = json.dumps(values, ensure_ascii=False, separators=(",", ":"))
    return _VERSION + zlib.compress(text.encode(), level=1)


def unpack(extract: bytes) -> Message:
    """The message that was packed. A field added since then has its default."""
    if extract[:1] != _VERSION:
        raise HamkeepError("A stored message is damaged or was written by a newer hamkeep.")
    try:
        values = json.loads(zlib.decompress(extract[1:]))
        return Message(**{name: _restore(name, value) for name, value in values.items()})
    except (zlib.error, ValueError, TypeError) as error:
        raise HamkeepError(f"A stored message is damaged: {error}") from error


def _restore(name: str, value: Any) -> Any:
    if name == "headers":
        return {field: tuple(values) for field, values in value.items()}
    if name == "faults":
        return tuple(map(Fault, value))
    if name in _RECORDS:
        return tuple(_RECORDS[name](*item) for item in value)
    return tuple(value) if isinstance(value, list) else value
