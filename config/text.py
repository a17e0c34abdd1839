"""Making a stranger's text safe to show."""

import unicodedata

_LINE_BREAKERS = {"Cc", "Zl", "Zp"}
_INVISIBLE = {"Cf", "Cs"}


def printable(text: str, limit: int = 200) -> str:
    """One line of at most `limit` characters, free of control and direction characters."""
    kept = (
        " " if category in _LINE_BREAKERS else character
        for character in text[: limit * 8]
        if (category := unicodedata.category(character)) not in _INVISIBLE
    )
    line = " ".join("".join(kept).split())
    return line if len(line) <= limit else line[: limit - 1] + "…"
