"""What each character is, and which letter a reader takes it for."""

import unicodedata
from functools import cache

import numpy as np
from numpy.typing import NDArray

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
_KIND_BITS = 8

# Reading and kind of every code point, filled in as they are met. Untouched pages cost no memory.
_table = np.zeros(0x110000, np.uint32)


def code_points(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


def read_characters(text: str) -> tuple[NDArray[np.uint32], NDArray[np.uint8]]:
    """For each character, the code of the plain lower-case one that it reads as, and its kind."""
    codes = code_points(text)
    entries = _table.take(codes)
    if not entries.all():
        for code in set(codes[entries == 0].tolist()):
            reading, kind = _classify(chr(code))
            _table[code] = ord(_STAND_INS.get(reading, reading)) << _KIND_BITS | kind
        entries = _table.take(codes)
    return entries >> np.uint32(_KIND_BITS), entries.astype(np.uint8)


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
    if lookalike := _lookalikes().get(unaccented):
        return lookalike, FOREIGN_LOOKALIKE
    return character.lower()[0], LETTER


def _is_one_letter(text: str) -> bool:
    return len(text) == 1 and text.isalpha()


@cache
def _lookalikes() -> dict[str, str]:
    """Characters that pass for an ASCII letter, by Unicode's list of confusables."""
    from confusable_homoglyphs.confusables import confusables_data

    return {
        character: twin["c"].lower()
        for character, twins in confusables_data.items()
        for twin in twins
        if twin["c"].isascii() and _is_one_letter(twin["c"])
    }
