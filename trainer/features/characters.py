"""What each character is, and which letter a reader takes it for."""

import json
import pkgutil
import unicodedata
from functools import cache

import numpy as np
from numpy.typing import NDArray

from hamkeep.trainer.features.keys import Bytes

# A character's kind. These are passed over:
INVISIBLE, SPACE, PUNCTUATION = 1, 2, 3
# Each of these is a word by itself:
SIGN, LETTERLIKE_SIGN, STROKE, UNSPACED = 4, 5, 6, 7
# A run of these is a word:
LETTER, DIGIT, FOREIGN_LOOKALIKE, STYLED = 8, 9, 10, 11

# Characters that stand in for each other read alike, so v1agra and viagra are one word.
_STAND_INS = dict(zip("01l!|34@5$7", "oiiiieaasst", strict=True))
_ASCII_SIGNS = (
    dict.fromkeys("%?*#", SIGN) | dict.fromkeys("@$", LETTERLIKE_SIGN) | dict.fromkeys("!|", STROKE)
)

_UNSPACED_SCRIPTS = ("CJK", "HIRAGANA", "KATAKANA", "THAI", "LAO ", "KHMER", "MYANMAR", "HALFWIDTH")

# An entry packs three things: the plain lower-case character that is read, the written form
# (a, A, 0, or the punctuation mark itself) and the kind.
Entries = NDArray[np.uint32]
_READING_SHIFT, _FORM_SHIFT, _KIND_MASK, _FORM_MASK = 11, 4, 0xF, 0x7F

# Filled in as characters are met. Untouched pages cost no memory.
_table = np.zeros(0x110000, np.uint32)


def look_up(text: str) -> Entries:
    codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
    entries = _table.take(codes)
    if entries.min() == 0:
        new = np.flatnonzero(entries == 0)
        for code in set(codes[new].tolist()):
            _table[code] = _entry(chr(code))
        entries[new] = _table[codes[new]]
    return entries


def readings(entries: Entries) -> Entries:
    return entries >> np.uint32(_READING_SHIFT)


def forms(entries: Entries) -> Entries:
    return entries >> np.uint32(_FORM_SHIFT) & np.uint32(_FORM_MASK)


def kinds(entries: Entries) -> Bytes:
    return entries.astype(np.uint8) & np.uint8(_KIND_MASK)


def _entry(character: str) -> int:
    reading, kind = _classify(character)
    if kind >= LETTER:
        form = "0" if kind == DIGIT else "A" if character.isupper() else "a"
    else:
        form = min(character, "\x7f")
    return ord(_STAND_INS.get(reading, reading)) << _READING_SHIFT | ord(form) << _FORM_SHIFT | kind


def _classify(character: str) -> tuple[str, int]:
    category = unicodedata.category(character)
    name = unicodedata.name(character, "")
    if category[0] in "LM" and name.startswith(_UNSPACED_SCRIPTS) and "FILLER" not in name:
        return unicodedata.normalize("NFKC", character)[0], UNSPACED
    if category in ("Cf", "Mn", "Me") or "FILLER" in name:
        return " ", INVISIBLE
    if character.isspace() or category == "Cc":
        return " ", SPACE
    if category == "Nd":
        return str(unicodedata.digit(character)), DIGIT
    if character.isascii():
        return character.lower(), LETTER if character.isalpha() else _ASCII_SIGNS.get(
            character, PUNCTUATION
        )
    return _classify_beyond_ascii(character, category, name)


def _classify_beyond_ascii(character: str, category: str, name: str) -> tuple[str, int]:
    from anyascii import anyascii

    unaccented = unicodedata.normalize("NFD", character)[0]
    if unaccented.isascii() and unaccented.isalpha():
        return unaccented.lower(), LETTER
    is_styled = "LATIN" in name or unicodedata.normalize("NFKC", character).isascii()
    if is_styled and _is_one_letter(plain := anyascii(character).strip("()")):
        # Turkish dotless i, Polish barred l and the like are ordinary letters.
        return plain.lower(), LETTER if ord(character) < 0x250 else STYLED
    if category[0] not in "LM":
        return character, PUNCTUATION if category[0] == "P" else SIGN
    lookalikes, letters = _lookalikes()
    if len(unaccented) == 1 and unaccented in lookalikes:
        return letters[lookalikes.index(unaccented)], FOREIGN_LOOKALIKE
    return character.lower()[0], LETTER


def _is_one_letter(text: str) -> bool:
    return len(text) == 1 and text.isalpha()


@cache
def _lookalikes() -> tuple[str, str]:
    """The characters that pass for an ASCII letter by Unicode's confusables, and those letters."""
    # The package's own table would stay in memory, at several megabytes, and so would the pages
    # that any of its small strings lay in. Its loader imports urllib, which is slow.
    table = json.loads(pkgutil.get_data("confusable_homoglyphs", "confusables.json") or b"")
    letter_of = {
        character: twin["c"].lower()
        for character, twins in table.items()
        for twin in twins
        if len(character) == 1 and twin["c"].isascii() and _is_one_letter(twin["c"])
    }
    return "".join(letter_of), "".join(letter_of.values())
