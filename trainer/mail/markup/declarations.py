"""The CSS declarations that bear on whether text is seen, parsed by tinycss2."""

import math
import re
from functools import lru_cache
from typing import Any, NamedTuple

import tinycss2
from tinycss2.color4 import parse_color

Colour = tuple[int, int, int]

# Patterns for the stretches of CSS in which braces, commas and semicolons mean nothing.
COMMENT = r"/\*(?:[^*]++|\*(?!/))*+(?:\*/)?"
STRING = r""""(?:[^"\\\n]++|\\.)*+"?|'(?:[^'\\\n]++|\\.)*+'?"""
OPAQUE = rf"{COMMENT}|{STRING}|\([^()\"']*+\)|\\."

LEAST_OPACITY = 0.1
DEFAULT_PX = 16.0
TRANSPARENT = (-1, -1, -1)
_PX_PER_UNIT = {"px": 1, "pt": 4 / 3, "pc": 16, "in": 96, "cm": 37.8, "mm": 3.78, "rem": 16}
_PX_PER_UNIT |= {"vw": 6, "vh": 6}
_FONT_SIZES_PER_UNIT = {"em": 1.0, "ex": 0.5, "ch": 0.5, "%": 0.01}
_MAX_DECLARATION_CHARS = 200

SIDES = ("height", "max-height", "width", "max-width")
OFFSETS = ("left", "top")
LENGTHS = frozenset((*SIDES, *OFFSETS, "text-indent", "opacity"))
_KEYWORDS = ("display", "visibility", "overflow", "position", "direction", "unicode-bidi")
PAINTS = ("color", "background", "background-color", "background-image")
_NAMES = "|".join(sorted((*LENGTHS, *_KEYWORDS, *PAINTS, "font", "font-size")))
_REST = rf"(?:[^;\"'(/\\]++|{OPAQUE}|[(/\\])*+"
# tinycss2 is too slow for all the CSS of a newsletter, so it gets only the declarations that may
# matter: those with a name from above, or with an escape or a comment where the name stands.
_WORTH_PARSING = re.compile(
    rf"\s*+(?:((?:(?:{_NAMES})\s*+:|(?=[\w-]*+\s*+(?:\\|/\*))){_REST})|{_REST});?", re.DOTALL
)
# Most declarations that were not seen before are of this form, which needs no tokenizer.
_HEX_COLOUR = re.compile(r"(color|background|background-color): ?#([0-9a-f]{6}) ?(!important)?")
_PADDING = re.compile(rf"(?:{COMMENT}|\s)++")


class Length(NamedTuple):
    px: float = 0
    font_sizes: float = 0

    def pixels(self, font_px: float = DEFAULT_PX) -> float:
        return self.px + self.font_sizes * font_px


UNKNOWN_LENGTH = Length(math.inf)


class Declaration(NamedTuple):
    name: str
    value: Any
    """A keyword, a `Length` or a `Colour`. None is a colour or picture that cannot be known."""
    is_important: bool


def split_declarations(css: str) -> list[str]:
    """The declarations of a rule or a style attribute that may bear on what is seen."""
    written = list(filter(None, _WORTH_PARSING.findall(css.lower())))
    if len(css) <= _MAX_DECLARATION_CHARS:
        return written
    return [text if len(text) <= _MAX_DECLARATION_CHARS else _shortened(text) for text in written]


def _shortened(declaration: str) -> str:
    return _PADDING.sub(" ", declaration)[:_MAX_DECLARATION_CHARS]


@lru_cache(maxsize=2048)
def parse_declaration(text: str) -> tuple[Declaration, ...]:
    """Shorthands are spelled out. As in a mail program, an invalid declaration is dropped."""
    if plain := _HEX_COLOUR.fullmatch(text):
        red, green, blue = bytes.fromhex(plain[2])
        values = _paints(plain[1], [(red, green, blue)], has_picture=False)
        return tuple([Declaration(name, value, bool(plain[3])) for name, value in values.items()])
    node = tinycss2.parse_one_declaration(text, skip_comments=True)
    if node.type != "declaration":
        return ()
    tokens = [token for token in node.value if token.type != "whitespace"]
    values = _values(node.lower_name, tokens) if tokens else {}
    return tuple(Declaration(name, value, node.important) for name, value in values.items())


def _values(name: str, tokens: list[Any]) -> dict[str, Any]:
    keyword = tokens[0].lower_value if tokens[0].type == "ident" else ""
    if name in _KEYWORDS:
        return {name: keyword} if keyword else {}
    if name in LENGTHS:
        return {name: length_of(tokens[0]) or UNKNOWN_LENGTH}
    if name in ("font", "font-size"):
        if keyword in ("inherit", "unset"):
            return {"font-size": Length(font_sizes=1)}
        # In the shorthand a number without a unit is the weight, and a line height follows "/".
        before_slash = tokens[: tokens.index("/")] if "/" in tokens else tokens
        sizes = [size for size in map(length_of, before_slash) if size]
        return {"font-size": sizes[-1] if sizes else Length(DEFAULT_PX)}
    if name not in PAINTS:
        return {}
    is_inherited = keyword in ("inherit", "unset") or (keyword, name) == ("currentcolor", "color")
    if is_inherited and name.endswith("color"):
        return {name: "inherit"}
    colours = [colour for token in tokens for colour in _colour(token)]
    has_picture = any(token.type in ("url", "function") and not _rgba(token) for token in tokens)
    return _paints(name, colours, has_picture)


def _paints(name: str, colours: list[Colour | None], has_picture: bool) -> dict[str, Any]:
    if name == "background-image":
        return {name: has_picture}
    if name == "background":
        return {"background-color": (*colours, TRANSPARENT)[0], "background-image": has_picture}
    return {name: colours[0]} if colours else {}


def length_of(token: Any) -> Length | None:
    """Mail programs take a bare number as pixels."""
    if token.type not in ("number", "percentage", "dimension"):
        return None
    unit = {"number": "px", "percentage": "%"}.get(token.type) or token.lower_unit
    if unit in _FONT_SIZES_PER_UNIT:
        return Length(font_sizes=token.value * _FONT_SIZES_PER_UNIT[unit])
    return Length(token.value * _PX_PER_UNIT[unit]) if unit in _PX_PER_UNIT else None


def _colour(token: Any) -> list[Colour | None]:
    """Nothing if the token is no colour, and None for one that cannot be known, such as var()."""
    if rgba := _rgba(token):
        red, green, blue, alpha = rgba
        return [TRANSPARENT if alpha < 255 * LEAST_OPACITY else (red, green, blue)]
    is_unknown = token.type == "function" or getattr(token, "lower_value", "") == "initial"
    return [None] if is_unknown else []


def _rgba(token: Any) -> list[int] | None:
    try:
        colour = parse_color(token)
        if colour is None or colour == "currentcolor":
            return None
        channels = (*colour.to("srgb").coordinates, colour.alpha)
        return [round(255 * min(max(channel, 0), 1)) for channel in channels]
    except (NotImplementedError, ValueError, ArithmeticError, IndexError):
        return None  # A colour space that tinycss2 cannot convert, or absurd arguments.
