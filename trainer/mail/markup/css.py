"""Whether styled text can be seen: what CSS declarations mean for an element and its content."""

import math
import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

import tinycss2
from tinycss2.color4 import parse_color

Colour = tuple[int, int, int]

STYLING = frozenset(("style", "color", "bgcolor", "background", "text", "hidden", "href", "dir"))
"""The attributes that can change a look without a style sheet."""

# Patterns for the stretches of CSS in which braces, commas and semicolons mean nothing.
COMMENT = r"/\*(?:[^*]++|\*(?!/))*+(?:\*/)?"
STRING = r""""(?:[^"\\\n]++|\\.)*+"?|'(?:[^'\\\n]++|\\.)*+'?"""
OPAQUE = rf"{COMMENT}|{STRING}|\([^()\"']*+\)|\\."

_SMALLEST_LEGIBLE_PX = 3.0
_LEAST_OPACITY = 0.1
_LEAST_CONTRAST = 20  # In the channel that differs most, of 255.
_OFF_SCREEN_PX = -500.0
_DEFAULT_PX = 16.0
_PX_PER_UNIT = {"px": 1, "pt": 4 / 3, "pc": 16, "in": 96, "cm": 37.8, "mm": 3.78, "rem": 16}
_PX_PER_UNIT |= {"vw": 6, "vh": 6}
_FONT_SIZES_PER_UNIT = {"em": 1.0, "ex": 0.5, "ch": 0.5, "%": 0.01}
_MAX_DECLARATION_CHARS = 200
_TRANSPARENT = (-1, -1, -1)

_SIDES = ("height", "max-height", "width", "max-width")
_OFFSETS = ("left", "top")
_LENGTHS = frozenset((*_SIDES, *_OFFSETS, "text-indent", "opacity"))
_KEYWORDS = ("display", "visibility", "overflow", "position", "direction", "unicode-bidi")
_PAINTS = ("color", "background", "background-color", "background-image")
_NAMES = "|".join(sorted((*_LENGTHS, *_KEYWORDS, *_PAINTS, "font", "font-size")))
_REST = rf"(?:[^;\"'(/\\]++|{OPAQUE}|[(/\\])*+"
# tinycss2 is too slow for all the CSS of a newsletter, so it gets only the declarations that may
# matter: those with a name from above, or with an escape or a comment where the name stands.
_WORTH_PARSING = re.compile(
    rf"\s*+(?:((?:(?:{_NAMES})\s*+:|(?=[\w-]*+\s*+(?:\\|/\*))){_REST})|{_REST});?", re.DOTALL
)
_ATTRIBUTE_COLOUR = re.compile("#?([0-9a-fA-F]{6})|#?[0-9a-zA-Z]{1,30}")
_PADDING = re.compile(rf"(?:{COMMENT}|\s)++")


class Length(NamedTuple):
    px: float = 0
    font_sizes: float = 0

    def pixels(self, font_px: float = _DEFAULT_PX) -> float:
        return self.px + self.font_sizes * font_px


_UNKNOWN_LENGTH = Length(math.inf)


class Declaration(NamedTuple):
    name: str
    value: Any
    """A keyword, a `Length` or a `Colour`. None is a colour or picture that cannot be known."""
    is_important: bool


class ComputedStyle(NamedTuple):
    """What an element passes on to its content. A colour is None if it cannot be known."""

    is_hidden: bool = False
    is_removed: bool = False
    """Hidden in a way that nothing inside can undo."""
    is_reversed: bool = False
    """Its letters are laid out from right to left, whatever their script."""
    is_invisible: bool = False
    is_right_to_left: bool = False
    font_px: float = _DEFAULT_PX
    colour: Colour | None = (0, 0, 0)
    background: Colour | None = (255, 255, 255)


def implied_css(tag: str, attributes: Mapping[str, str | None]) -> str:
    """What HTML's own attributes say about the look. Any style sheet outranks them."""
    css = "color:#0000ee;" if tag == "a" and "href" in attributes else ""
    if "color" in attributes and tag == "font":
        css = _paint("color", attributes["color"])
    if "text" in attributes and tag == "body":
        css = _paint("color", attributes["text"])
    if "bgcolor" in attributes:
        css += _paint("background-color", attributes["bgcolor"])
    if attributes.get("background"):
        css += "background-image:url();"
    if "hidden" in attributes:
        css += "display:none;"
    if "dir" in attributes:
        css += "direction:rtl;" if (attributes["dir"] or "").lower() == "rtl" else "direction:ltr;"
        css += "unicode-bidi:bidi-override;" if tag == "bdo" else ""
    return css


def _paint(name: str, value: str | None) -> str:
    """Unlike CSS, an attribute makes some colour of any text, and needs no # before hex digits."""
    if not value:
        return ""
    written = _ATTRIBUTE_COLOUR.fullmatch(value.strip())
    if written and written[1]:
        return f"{name}:#{written[1]};"
    return f"{name}:unknown();{name}:{written[0]};" if written else f"{name}:unknown();"


def split_declarations(css: str) -> list[str]:
    """The declarations of a rule or a style attribute that may bear on what is seen."""
    return list(filter(None, _WORTH_PARSING.findall(css.lower())))


def parse_declarations(written: Iterable[str]) -> list[Declaration]:
    """Shorthands are spelled out. As in a mail program, an invalid declaration is dropped."""
    parsed: list[Declaration] = []
    for text in written:
        if len(text) > _MAX_DECLARATION_CHARS:
            text = _PADDING.sub(" ", text)[:_MAX_DECLARATION_CHARS]
        parsed += _parse_declaration(text)
    return parsed


@lru_cache(maxsize=2048)
def _parse_declaration(text: str) -> tuple[Declaration, ...]:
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
    if name in _LENGTHS:
        return {name: length_of(tokens[0]) or _UNKNOWN_LENGTH}
    if name in ("font", "font-size"):
        if keyword in ("inherit", "unset"):
            return {"font-size": Length(font_sizes=1)}
        # In the shorthand a number without a unit is the weight, and a line height follows "/".
        before_slash = tokens[: tokens.index("/")] if "/" in tokens else tokens
        sizes = [size for size in map(length_of, before_slash) if size]
        return {"font-size": sizes[-1] if sizes else Length(_DEFAULT_PX)}
    if name not in _PAINTS:
        return {}
    colours = [colour for token in tokens for colour in _colour(token)]
    has_picture = any(token.type in ("url", "function") and not _rgba(token) for token in tokens)
    if name == "background-image":
        return {name: has_picture}
    if name == "background":
        return {"background-color": (*colours, _TRANSPARENT)[0], "background-image": has_picture}
    if keyword in ("inherit", "unset") or (keyword, name) == ("currentcolor", "color"):
        return {name: "inherit"}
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
        return [_TRANSPARENT if alpha < 255 * _LEAST_OPACITY else (red, green, blue)]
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


def restyle(parent: ComputedStyle, declarations: list[Declaration]) -> ComputedStyle:
    """The look of an element with these declarations, which come weakest first."""
    if not declarations:
        return parent
    values = {name: value for name, value, _ in declarations}
    values |= {name: value for name, value, is_important in declarations if is_important}
    if _is_removed(values):
        return ComputedStyle(is_hidden=True, is_removed=True)
    _, _, is_reversed, is_invisible, is_right_to_left, font_px, colour, background = parent
    if values.get("color", "inherit") != "inherit":
        colour = values["color"]
    if "font-size" in values:
        font_px = values["font-size"].pixels(font_px)
    if values.get("visibility", "inherit") != "inherit":
        is_invisible = values["visibility"] in ("hidden", "collapse")
    if values.get("background-image"):
        background = None
    elif values.get("background-color", "inherit") not in ("inherit", _TRANSPARENT):
        background = values["background-color"]
    if "direction" in values:
        is_right_to_left = values["direction"] == "rtl"
    if values.get("unicode-bidi", "").endswith("override"):
        is_reversed = is_right_to_left
    is_hidden = is_invisible or font_px < _SMALLEST_LEGIBLE_PX or _blends_in(colour, background)
    return ComputedStyle(
        is_hidden, False, is_reversed, is_invisible, is_right_to_left, font_px, colour, background
    )


def _is_removed(values: dict[str, Any]) -> bool:
    def is_below(limit: float, *names: str) -> bool:
        return any(values[name].pixels() < limit for name in names if name in values)

    if values.get("display") == "none":
        return True
    if _LENGTHS.isdisjoint(values):
        return False
    return (
        values.get("opacity", _UNKNOWN_LENGTH).pixels(font_px=1) < _LEAST_OPACITY
        or (
            values.get("overflow") in ("hidden", "clip") and is_below(_SMALLEST_LEGIBLE_PX, *_SIDES)
        )
        or is_below(_OFF_SCREEN_PX, "text-indent")
        or (values.get("position", "static") != "static" and is_below(_OFF_SCREEN_PX, *_OFFSETS))
    )


def _blends_in(colour: Colour | None, background: Colour | None) -> bool:
    if colour is None or background is None:
        return colour == _TRANSPARENT
    return colour == _TRANSPARENT or (
        abs(colour[0] - background[0]) < _LEAST_CONTRAST
        and abs(colour[1] - background[1]) < _LEAST_CONTRAST
        and abs(colour[2] - background[2]) < _LEAST_CONTRAST
    )
