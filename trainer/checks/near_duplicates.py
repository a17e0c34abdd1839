"""Recognising a body that the user has already junked, and nothing else.

A sketch is the body's words, each hashed to one character, so that two bodies can be compared
edit by edit. That tells a few scattered changes (a twin) from a rewritten passage of the same
length (another message in the same template), which no overlap score can.
"""

import zlib
from typing import NamedTuple

from rapidfuzz import fuzz
from rapidfuzz.distance import Indel

from hamkeep.trainer.checks.normalise import gist_of
from hamkeep.trainer.mail.message import Message

_MAX_WORDS = 600
_MAX_OPENING = 40
_LEAST_SIMILARITY = 0.7
_SEARCH_KEYS = 8

# In words. `python -m bench.twins` measures what they catch and what they confuse.
_SHORT_TEXT = 60
_FREE_CHANGES = 4
_CHANGED_SHARE = 0.07
_MOST_REPLACED_SHARE = 0.25
_LEAST_OPENING_PERCENT = 70
_LONGEST_REWRITE = 4
_LONGEST_ADDITION = 20
_SHORTEST_COMMON_RUN = 3


class Sketch(NamedTuple):
    quotes: bool
    is_answer: bool
    symbols_per_word: int
    has_pictures: bool
    exhibits: int
    opening_length: int
    own_length: int
    length: int
    symbols: str


def sketch(message: Message) -> Sketch | None:
    """None if there is too little content to compare."""
    gist = gist_of(message)
    if gist is None:
        return None
    # Fifteen bits stay clear of the surrogates, so each hash is a character.
    symbols = [chr(zlib.crc32(word.encode()) & 0x7FFF) for word in gist.words[:_MAX_WORDS]]
    return Sketch(
        gist.quotes,
        gist.is_answer,
        gist.symbols_per_word,
        gist.has_pictures,
        zlib.crc32("\n".join(gist.exhibits).encode()),
        gist.opening_length,
        gist.own_length,
        len(gist.words),
        "".join(symbols),
    )


def search_keys(body: Sketch) -> list[int]:
    """The least hashes of its word pairs, of which twins are all but sure to share one."""
    kind = zlib.crc32(b"%d" % body.quotes, body.exhibits)  # Twins agree in these.
    symbols = body.symbols.encode("utf-16-le")
    pairs = {zlib.crc32(symbols[at : at + 4], kind) for at in range(0, len(symbols) - 2, 2)}
    return [zlib.crc32(symbols, kind), *sorted(pairs)[:_SEARCH_KEYS]]


def _allowance(new: Sketch) -> float:
    """How many words may be replaced. One that is only added or dropped counts half."""
    return _FREE_CHANGES * new.symbols_per_word + _CHANGED_SHARE * len(new.symbols)


def are_twins(new: Sketch, known: Sketch) -> bool:
    if (new.quotes, new.exhibits) != (known.quotes, known.exhibits):
        return False
    if new.symbols == known.symbols:
        return True
    # Of a short text, a picture may be the part that matters.
    if new.has_pictures != known.has_pictures and new.length < _SHORT_TEXT:
        return False
    return (
        abs(new.length - known.length) <= 2 * _allowance(new)
        and Indel.normalized_similarity(new.symbols, known.symbols) >= _LEAST_SIMILARITY
        and _openings_agree(new, known)
        and _own_words_agree(new, known)
        and _edits_are_slight(new, known)
    )


def _openings_agree(new: Sketch, known: Sketch) -> bool:
    """A note of two words above a long signature is told from another only by those words."""
    ours, theirs = (one.symbols[: min(one.opening_length, _MAX_OPENING)] for one in (new, known))
    reach = max(len(ours), len(theirs)) + _LONGEST_ADDITION
    return any(
        fuzz.partial_ratio(opening, text[:reach]) > _LEAST_OPENING_PERCENT
        for opening, text in ((ours, known.symbols), (theirs, new.symbols))
    )


def _own_words_agree(new: Sketch, known: Sketch) -> bool:
    """A long quotation or footer must not make up for a difference in what stands above it."""
    ours, theirs = new.symbols[: new.own_length], known.symbols[: known.own_length]
    return Indel.normalized_similarity(ours, theirs) >= _LEAST_SIMILARITY


def _edits_are_slight(new: Sketch, known: Sketch) -> bool:
    edits = _edits(known.symbols, new.symbols)
    replaced = [min(edit) for edit in edits]
    changed = [max(edit) for edit in edits]
    # Words added to an answer are a person's own, however few.
    is_personal = new.is_answer and (new.quotes or not known.is_answer)
    return (
        not (is_personal and any(added > removed for removed, added in edits))
        and max(replaced) <= _LONGEST_REWRITE * new.symbols_per_word
        and max(changed) <= _LONGEST_ADDITION * new.symbols_per_word
        and sum(replaced) <= _MOST_REPLACED_SHARE * len(new.symbols)
        and sum(changed) + sum(replaced) <= 2 * _allowance(new)
    )


def _edits(old: str, new: str) -> list[tuple[int, int]]:
    """How much was removed and added at each place. A chance word in common joins two places."""
    edits = [(0, 0)]
    for tag, old_start, old_end, new_start, new_end in Indel.opcodes(old, new).as_list():
        if tag != "equal":
            removed, added = edits[-1]
            edits[-1] = (removed + old_end - old_start, added + new_end - new_start)
        elif old_end - old_start >= _SHORTEST_COMMON_RUN:
            edits.append((0, 0))
    return edits
