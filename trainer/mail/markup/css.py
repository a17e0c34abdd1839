"""Whether styled text can be seen: what CSS declarations mean for an element and its content."""

import math
import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple

import tinycss2
from tinycss2.color4 import parse_color

Colour = tuple[int, int, int]

STYLING = frozenset(("color", "bgcolor", "background", "text", "hidden", "href", "dir"))
"""The attributes that `implied_css` reads."""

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
_MAX_DECLARATIONS = 100  # Different ones, for one element.
_TRANSPARENT = (-1, -1, -1)

_SIDES = ("height", "max-height", "width", "max-width")
_OFFSETS = ("left", "top")
_BOX = (*_SIDES, *_OFFSETS)
_LENGTHS = frozenset((*_BOX, "text-indent", "opacity"))
_KEYWORDS = ("display", "visibility", "overflow", "position", "direction", "unicode-bidi")
_PAINTS = ("color", "background", "background-color", "background-image")
_INHERITED = frozenset((*_PAINTS, "font-size", "visibility", "direction", "unicode-bidi"))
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


class Effect(NamedTuple):
    """What an element's declarations change."""

    cost: int
    """Roughly, how many declarations had to be parsed."""
    removes: bool
    values: dict[str, Any]
    """Those that its content inherits, or is seen against."""


_REMOVED = ComputedStyle(is_hidden=True, is_removed=True)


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
    written = list(filter(None, _WORTH_PARSING.findall(css.lower())))
    if len(css) <= _MAX_DECLARATION_CHARS:
        return written
    return [text if len(text) <= _MAX_DECLARATION_CHARS else _shortened(text) for text in written]


def _shortened(declaration: str) -> str:
    return _PADDING.sub(" ", declaration)[:_MAX_DECLARATION_CHARS]


def effect_of(implied: str, from_sheets: tuple[str, ...], inline: str) -> Effect:
    """Of HTML's own attributes, the style sheets and the style attribute, which rank in that order.

    Senders use the same few styles in every message, so all but long ones are remembered.
    """
    is_short = len(inline) < 500 and len(from_sheets) < 20
    return (_remembered_effect if is_short else _effect)(implied, from_sheets, inline)


def _effect(implied: str, from_sheets: tuple[str, ...], inline: str) -> Effect:
    written = [*implied.split(";")[:-1], *from_sheets, *split_declarations(inline)]
    if len(written) > _MAX_DECLARATIONS:
        written = list(dict.fromkeys(reversed(written)))[:_MAX_DECLARATIONS][::-1]
    joined = "".join(written)
    if "overflow" not in joined and "position" not in joined and "\\" not in joined:
        # The size and place of a box then hide nothing, and they are most of what differs.
        written = [text for text in written if not text.startswith(_BOX)]
    values, important = {}, {}
    for text in written:
        for name, value, is_important in _parse_declaration(text):
            values[name] = value
            if is_important:
                important[name] = value
    values |= important
    inherited = {n: value for n, value in values.items() if n in _INHERITED and value != "inherit"}
    return Effect(len(written) + len(joined) // 50, _is_removed(values), inherited)


_remembered_effect = lru_cache(maxsize=2048)(_effect)


@lru_cache(maxsize=2048)
def _parse_declaration(text: str) -> tuple[Declaration, ...]:
    """Shorthands are spelled out. As in a mail program, an invalid declaration is dropped."""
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


def restyle(parent: ComputedStyle, effect: Effect) -> ComputedStyle:
    _, removes, values = effect
    if removes or not values:
        return _REMOVED if removes else parent
    _, _, is_reversed, is_invisible, is_right_to_left, font_px, colour, background = parent
    if "color" in values:
        colour = values["color"]
    if "font-size" in values:
        font_px = values["font-size"].pixels(font_px)
    if "visibility" in values:
        is_invisible = values["visibility"] in ("hidden", "collapse")
    if "background-color" in values and values["background-color"] != _TRANSPARENT:
        background = values["background-color"]
    if values.get("background-image"):
        background = None
    if "direction" in values:
        is_right_to_left = values["direction"] == "rtl"
    if "unicode-bidi" in values and values["unicode-bidi"].endswith("override"):
        is_reversed = is_right_to_left
    is_hidden = is_invisible or font_px < _SMALLEST_LEGIBLE_PX or _blends_in(colour, background)
    return ComputedStyle(
        is_hidden, False, is_reversed, is_invisible, is_right_to_left, font_px, colour, background
    )


def _is_removed(values: dict[str, Any]) -> bool:
    if values.get("display") == "none":
        return True
    if _LENGTHS.isdisjoint(values):
        return False
    return (
        values.get("opacity", _UNKNOWN_LENGTH).pixels(font_px=1) < _LEAST_OPACITY
        or (
            values.get("overflow") in ("hidden", "clip")
            and _least(values, _SIDES) < _SMALLEST_LEGIBLE_PX
        )
        or _least(values, ("text-indent",)) < _OFF_SCREEN_PX
        or (
            values.get("position", "static") != "static"
            and _least(values, _OFFSETS) < _OFF_SCREEN_PX
        )
    )


def _least(values: dict[str, Any], names: tuple[str, ...]) -> float:
    return float(min(values.get(name, _UNKNOWN_LENGTH).pixels() for name in names))


def _blends_in(colour: Colour | None, background: Colour | None) -> bool:
    if colour is None or background is None:
        return colour == _TRANSPARENT
    return colour == _TRANSPARENT or (
        abs(colour[0] - background[0]) < _LEAST_CONTRAST
        and abs(colour[1] - background[1]) < _LEAST_CONTRAST
        and abs(colour[2] - background[2]) < _LEAST_CONTRAST
    )
