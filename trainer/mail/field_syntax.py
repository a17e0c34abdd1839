"""Comments and quoted strings in a header field, as RFC 5322 defines them."""

import re
from typing import NamedTuple

_OUTSIDE_COMMENT = re.compile(r'(?:[^()"]++|"(?:[^"\\]++|\\.)*+")*+', re.DOTALL)
_INSIDE_COMMENT = re.compile(r"(?:[^()\\]++|\\.)*+", re.DOTALL)


class Pieces(NamedTuple):
    texts: list[str]
    """What stands before, between and after the comments. Quoted strings are whole."""
    comments: list[str]
    """The outermost comments, without their brackets. Each follows the text of the same index."""
    is_well_formed: bool
    """False if a bracket or quote has no partner. The pieces then end where that begins."""


def split_comments(value: str) -> Pieces:
    texts: list[str] = []
    comments: list[str] = []
    start = 0
    while True:
        end = _end_of(_OUTSIDE_COMMENT, value, start)
        texts.append(value[start:end])
        if end == len(value):
            return Pieces(texts, comments, True)
        start = _after_comment(value, end)
        if not start:
            return Pieces(texts, comments, False)
        comments.append(value[end + 1 : start - 1])


def _after_comment(value: str, position: int) -> int:
    """The place after the comment that opens here; 0 if none opens, or it is never closed."""
    depth = 0
    while bracket := {"(": 1, ")": -1}.get(value[position : position + 1]):
        depth += bracket
        if depth <= 0:
            return position + 1 if depth == 0 else 0
        position = _end_of(_INSIDE_COMMENT, value, position + 1)
    return 0


def _end_of(pattern: re.Pattern[str], value: str, start: int) -> int:
    found = pattern.match(value, start)
    return found.end() if found else start
