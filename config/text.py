"""Making a stranger's text safe to show."""

import unicodedata

_LINE_BREAKERS = {"Cc", "Zl", "Zp"}
_INVISIBLE = {"Cf", "Cs"}


def printable(text: str, limit: int = 200) -> str:
    """One line of at most `limit` characters, free of control and direction characters."""
    text = text[: limit * 8]
    if not text.isprintable():
        text = "".join(
            " " if category in _LINE_BREAKERS else character
            for character in text
            if (category := unicodedata.category(character)) not in _INVISIBLE
        )
    line = " ".join(text.split())
    return line if len(line) <= limit else line[: limit - 1] + "…"
