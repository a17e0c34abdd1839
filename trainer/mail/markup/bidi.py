"""Text that a right-to-left override shows backwards, put in the order in which it is read."""

import re
import unicodedata

RIGHT_TO_LEFT_OVERRIDE = "\u202e"
END_OF_OVERRIDE = "\u202c"

_CONTROL = re.compile("([\u202a-\u202e\u2066-\u2069\n])")
_ENDS = (END_OF_OVERRIDE, "\u2069")
_MAX_DEPTH = 125  # As in the Unicode bidirectional algorithm.
_MIRRORED = str.maketrans("()[]{}<>", ")(][}{><")
_LETTER = re.compile(r"[^\W\d_]")


def as_shown(text: str) -> str:
    """An override ends with its line. Hebrew and Arabic are read from the right, so they stay."""
    if RIGHT_TO_LEFT_OVERRIDE not in text:
        return text
    # Each run that is still open: the control that opened it, and its pieces so far.
    runs: list[tuple[str, list[str]]] = [("", [])]

    def close_run() -> None:
        control, pieces = runs.pop()
        is_reversed = control == RIGHT_TO_LEFT_OVERRIDE
        runs[-1][1].append("".join(reversed(pieces) if is_reversed else pieces))

    for piece in _CONTROL.split(text + "\n"):
        if piece == "\n":
            while len(runs) > 1:
                close_run()
            runs[0][1].append(piece)
        elif piece in _ENDS:
            if len(runs) > 1:
                close_run()
        elif _CONTROL.match(piece):
            if len(runs) < _MAX_DEPTH:
                runs.append((piece, []))
        elif runs[-1][0] == RIGHT_TO_LEFT_OVERRIDE and not _is_right_to_left(piece):
            runs[-1][1].append(piece[::-1].translate(_MIRRORED))
        else:
            runs[-1][1].append(piece)
    return "".join(runs[0][1])[:-1]


def _is_right_to_left(text: str) -> bool:
    letters = _LETTER.findall(text[:200])
    return 2 * sum(unicodedata.bidirectional(c) in ("R", "AL") for c in letters) > len(letters)
