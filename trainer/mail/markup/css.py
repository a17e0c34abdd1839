"""Whether styled text can be seen: what CSS declarations mean for an element and its content."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from hamkeep.trainer.mail.markup.declarations import (
    DEFAULT_PX,
    LEAST_OPACITY,
    LENGTHS,
    OFFSETS,
    PAINTS,
    SIDES,
    TRANSPARENT,
    UNKNOWN_LENGTH,
    Colour,
    parse_declaration,
    split_declarations,
)

STYLING = frozenset(("color", "bgcolor", "background", "text", "hidden", "href", "dir"))
"""The attributes that `implied_css` reads."""

_SMALLEST_LEGIBLE_PX = 3.0
_LEAST_CONTRAST = 20  # In the channel that differs most, of 255.
_OFF_SCREEN_PX = -500.0
_MAX_DECLARATIONS = 100  # Different ones, for one element.
_BOX = (*SIDES, *OFFSETS)
_INHERITED = frozenset((*PAINTS, "font-size", "visibility", "direction", "unicode-bidi"))
_ATTRIBUTE_COLOUR = re.compile("#?([0-9a-fA-F]{6})|#?[0-9a-zA-Z]{1,30}")


class ComputedStyle(NamedTuple):
    """What an element passes on to its content. A colour is None if it cannot be known."""

    is_hidden: bool = False
    is_removed: bool = False
    """Hidden in a way that nothing inside can undo."""
    is_reversed: bool = False
    """Its letters are laid out from right to left, whatever their script."""
    is_invisible: bool = False
    is_right_to_left: bool = False
    font_px: float = DEFAULT_PX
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
        for name, value, is_important in parse_declaration(text):
            values[name] = value
            if is_important:
                important[name] = value
    values |= important
    inherited = {n: value for n, value in values.items() if n in _INHERITED and value != "inherit"}
    return Effect(len(written) + len(joined) // 50, _is_removed(values), inherited)


_remembered_effect = lru_cache(maxsize=2048)(_effect)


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
    if "background-color" in values and values["background-color"] != TRANSPARENT:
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
    if LENGTHS.isdisjoint(values):
        return False
    return (
        values.get("opacity", UNKNOWN_LENGTH).pixels(font_px=1) < LEAST_OPACITY
        or (
            values.get("overflow") in ("hidden", "clip")
            and _least(values, SIDES) < _SMALLEST_LEGIBLE_PX
        )
        or _least(values, ("text-indent",)) < _OFF_SCREEN_PX
        or (
            values.get("position", "static") != "static"
            and _least(values, OFFSETS) < _OFF_SCREEN_PX
        )
    )


def _least(values: dict[str, Any], names: tuple[str, ...]) -> float:
    return float(min(values.get(name, UNKNOWN_LENGTH).pixels() for name in names))


def _blends_in(colour: Colour | None, background: Colour | None) -> bool:
    if colour is None or background is None:
        return colour == TRANSPARENT
    return colour == TRANSPARENT or (
        abs(colour[0] - background[0]) < _LEAST_CONTRAST
        and abs(colour[1] - background[1]) < _LEAST_CONTRAST
        and abs(colour[2] - background[2]) < _LEAST_CONTRAST
    )
