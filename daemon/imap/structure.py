"""Reading BODYSTRUCTURE, a server's list of the parts of a message (RFC 9051, 7.5.2). Pure."""

from collections.abc import Iterator
from itertools import takewhile
from typing import Any, NamedTuple


class Leaf(NamedTuple):
    """A part that holds no other parts."""

    content_type: str
    encoding: str
    size: int
    """In bytes, with its transfer encoding."""
    filename: str = ""
    """Not decoded."""
    disposition: str | None = None


def leaves_of(structure: object) -> list[Leaf]:
    """In the order written, those of enclosed messages included. Empty if it makes no sense."""
    try:
        return list(_leaves(structure))
    except (TypeError, ValueError, IndexError, AttributeError, RecursionError):
        return []


def _leaves(node: Any) -> Iterator[Leaf]:
    if isinstance(node[0], tuple):
        for child in takewhile(lambda item: isinstance(item, tuple), node):
            yield from _leaves(child)
        return
    kind, subtype, parameters, _id, _description, encoding, size, *more = node
    content_type = f"{_text(kind)}/{_text(subtype)}"
    # An enclosed message has its envelope and its own structure next.
    if content_type == "message/rfc822" and len(more) > 1 and isinstance(more[0], tuple):
        yield from _leaves(more[1])
        return
    # The disposition follows the MD5, and in text also the number of lines.
    at = 2 if content_type.startswith("text/") else 1
    disposition, details = more[at] if len(more) > at and more[at] else (None, None)
    yield Leaf(
        content_type,
        _text(encoding),
        max(int(size), 0),
        _parameter(details, "filename") or _parameter(parameters, "name"),
        _text(disposition) or None,
    )


def _parameter(parameters: Any, name: str) -> str:
    """A long value comes in pieces, as "name*0", "name*1" and so on (RFC 2231)."""
    words = [_text(word) for word in parameters or ()]
    pairs = zip(words[::2], words[1::2], strict=False)
    return "".join(value for key, value in pairs if key.partition("*")[0] == name)


def _text(value: Any) -> str:
    return "" if value is None else str(value.decode(errors="replace").lower())
