"""Whether styled text can be seen: as much of CSS as it takes to tell."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import NamedTuple

Colour = tuple[int, int, int]

STYLING = frozenset(("style", "color", "bgcolor", "background", "text", "hidden", "href"))
"""The attributes that can change a look without a style sheet."""

_SMALLEST_LEGIBLE_PX = 3.0
_LEAST_OPACITY = 0.1
_LEAST_CONTRAST = 20  # in the channel that differs most, of 255
_OFF_SCREEN_PX = -500.0
_DEFAULT_PX = 16.0
_PX_PER_UNIT = {"pt": 4 / 3, "pc": 16.0, "in": 96.0, "cm": 37.8, "mm": 3.78, "vw": 6.0, "vh": 6.0}
_FONT_SIZES_PER_UNIT = {"em": 1.0, "ex": 0.5, "ch": 0.5, "%": 0.01}
_MAX_RULE_CHARS = 500

_DECLARATION = re.compile(
    r";\s*+(display|visibility|opacity|color|background(?:-color|-image)?|font(?:-size)?"
    r"|(?:max-)?(?:height|width)|overflow|position|left|top|text-indent)\s*+:\s*+([^;]*+)"
)
_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)|<!--|-->|@(?:import|charset)[^;{]*+;?", re.DOTALL)
_BLOCK_EDGE = re.compile(r"([^{}]*+)([{}]|\Z)")
_SIMPLE_SELECTOR = re.compile(r"[a-z0-9]*+(?:[.#][\w-]++)?")
_LENGTH = re.compile(r"(?<!\S)([+-]?(?:\d{1,9}(?:\.\d{0,9})?|\.\d{1,9}))([a-z%]{0,4})(?![^\s/!])")
_RGB = re.compile(r"rgba?\(\s*(\d+)[\s,]+(\d+)[\s,]+(\d+)(?:[\s,/]+(\d*\.?\d+))?\s*\)")
_HEX = re.compile(r"#?[0-9a-f]{6}|#[0-9a-f]{3}")
_TRANSPARENT = (-1, -1, -1)


class ComputedStyle(NamedTuple):
    """What an element passes on to its content. A colour is None if it cannot be known."""

    is_hidden: bool = False
    is_removed: bool = False
    """Hidden in a way that nothing inside can undo."""
    is_invisible: bool = False
    font_px: float = _DEFAULT_PX
    colour: Colour | None = (0, 0, 0)
    background: Colour | None = (255, 255, 255)


def read_style_sheets(sheets: Iterable[str]) -> dict[str, str]:
    """Declarations by simple selector. Rules under @media hold only for some readers."""
    rules: dict[str, str] = {}
    depth, selectors = 0, ""
    for text, brace in _BLOCK_EDGE.findall(_COMMENT.sub("", "\n".join(sheets).lower())):
        if brace == "{":
            depth += 1
            selectors = text if depth == 1 else ""
            continue
        depth = max(depth - 1, 0)
        if selectors and (found := _DECLARATION.findall(";" + text)):
            declarations = "".join([f";{name}:{value}" for name, value in found])[-_MAX_RULE_CHARS:]
            for selector in map(str.strip, selectors.split(",")):
                if _SIMPLE_SELECTOR.fullmatch(selector):
                    rules[selector] = (rules.get(selector, "") + declarations)[-_MAX_RULE_CHARS:]
        selectors = ""
    return rules


def declarations_for(
    tag: str, attributes: Mapping[str, str | None], rules: Mapping[str, str]
) -> str:
    """All that styles an element, weakest first: old attributes, style sheets, its own style."""
    css = ";color:#0000ee" if tag == "a" and "href" in attributes else ""
    if "color" in attributes and tag == "font":
        css = f";color:{attributes['color']}"
    if "text" in attributes and tag == "body":
        css = f";color:{attributes['text']}"
    if "bgcolor" in attributes:
        css += f";background-color:{attributes['bgcolor']}"
    if attributes.get("background"):
        css += ";background-image:url"
    if "hidden" in attributes:
        css += ";display:none"
    if rules:
        css += rules.get(tag, "")
        if "class" in attributes:
            for name in (attributes["class"] or "").lower().split()[:8]:
                css += rules.get(f".{name}", "") + rules.get(f"{tag}.{name}", "")
        if "id" in attributes:
            name = (attributes["id"] or "").lower()
            css += rules.get(f"#{name}", "") + rules.get(f"{tag}#{name}", "")
    if "style" in attributes:
        css += f";{attributes['style']}"
    return css


def restyle(parent: ComputedStyle, css: str) -> ComputedStyle:
    """The look of an element with these declarations, each of which follows a semicolon."""
    if "/*" in css:
        css = _COMMENT.sub("", css)
    found = _DECLARATION.findall(css.lower())
    if not found or parent.is_removed:
        return parent
    if "!" in css:
        found.sort(key=lambda declaration: "!" in declaration[1])
    values = {name: value.partition("!")[0].rstrip() for name, value in found}
    if _is_removed(values):
        return ComputedStyle(is_hidden=True, is_removed=True)
    _, _, is_invisible, font_px, colour, background = parent
    for name, value in values.items():
        if name == "color" and value not in ("inherit", "currentcolor", ""):
            colour = _colour(value[:40])
        elif name in ("font", "font-size"):
            font_px = _pixels(value, font_px, default=_DEFAULT_PX)
        elif name == "visibility":
            is_invisible = value in ("hidden", "collapse")
        elif name.startswith("background") and value not in ("none", "inherit", ""):
            painted = _colour(value[:40])
            background = background if painted == _TRANSPARENT else painted
    if values.get("background-image", "none") != "none":
        background = None
    is_hidden = is_invisible or font_px < _SMALLEST_LEGIBLE_PX or _blends_in(colour, background)
    return ComputedStyle(is_hidden, False, is_invisible, font_px, colour, background)


def _is_removed(values: dict[str, str]) -> bool:
    if values.get("display") == "none":
        return True
    if "opacity" in values and _pixels(values["opacity"], 1.0, default=1.0) < _LEAST_OPACITY:
        return True
    if values.get("overflow") == "hidden":
        sides = ("height", "max-height", "width", "max-width")
        if any(_pixels(values.get(side, "")) < _SMALLEST_LEGIBLE_PX for side in sides):
            return True
    if "text-indent" in values and _pixels(values["text-indent"]) < _OFF_SCREEN_PX:
        return True
    return values.get("position", "static") != "static" and any(
        _pixels(values.get(side, "")) < _OFF_SCREEN_PX for side in ("left", "top")
    )


def _pixels(value: str, font_px: float = _DEFAULT_PX, default: float = float("inf")) -> float:
    length = _LENGTH.search(value)
    if not length:
        return default
    number, unit = float(length[1]), length[2]
    if unit in _FONT_SIZES_PER_UNIT:
        return number * _FONT_SIZES_PER_UNIT[unit] * font_px
    return number * (_DEFAULT_PX if unit == "rem" else _PX_PER_UNIT.get(unit, 1.0))


@lru_cache(maxsize=1024)
def _colour(value: str) -> Colour | None:
    import webcolors  # Slow to import, and plain mail never needs it.

    value = value.strip()
    if _HEX.fullmatch(value):
        return webcolors.hex_to_rgb("#" + value.removeprefix("#"))
    if value == "transparent":
        return _TRANSPARENT
    if rgb := _RGB.fullmatch(value):
        is_faint = rgb[4] and float(rgb[4]) < _LEAST_OPACITY
        return _TRANSPARENT if is_faint else (int(rgb[1]), int(rgb[2]), int(rgb[3]))
    try:
        return webcolors.name_to_rgb(value)
    except ValueError:
        return None


def _blends_in(colour: Colour | None, background: Colour | None) -> bool:
    if colour is None or background is None:
        return colour == _TRANSPARENT
    return colour == _TRANSPARENT or (
        abs(colour[0] - background[0]) < _LEAST_CONTRAST
        and abs(colour[1] - background[1]) < _LEAST_CONTRAST
        and abs(colour[2] - background[2]) < _LEAST_CONTRAST
    )
