"""The stored form of a message, which outlives the message itself."""

import zlib
from contextlib import suppress
from functools import cache

from pydantic import ConfigDict, TypeAdapter, ValidationError

from hamkeep.config.errors import HamkeepError
from hamkeep.trainer.mail.message import Message

_VERSION = b"\x01"


def pack(message: Message) -> bytes:
    """A version byte, then compressed JSON. The limits on reading bound its size."""
    return _VERSION + zlib.compress(_json().dump_json(message), level=1)


def unpack(extract: bytes) -> Message:
    """The message that was packed. A field added since then has its default."""
    if extract[:1] != _VERSION:
        raise HamkeepError("A stored message is damaged or was written by a newer hamkeep.")
    with suppress(zlib.error, ValidationError):  # The cause would quote the message.
        if message := _json().validate_json(zlib.decompress(extract[1:])):
            return message
    raise HamkeepError("A stored message is damaged.")


@cache
def _json() -> TypeAdapter[Message | None]:
    # The cache would keep old mail in the daemon's memory. A bare dataclass takes no config.
    return TypeAdapter(Message | None, config=ConfigDict(cache_strings=False))
