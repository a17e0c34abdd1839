"""HTML as a reader sees it."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode

from hamkeep.trainer.mail.limits import MAX_LINKS, MAX_VALUE_CHARS, Fault
from hamkeep.trainer.mail.markup.bidi import END_OF_OVERRIDE, RIGHT_TO_LEFT_OVERRIDE
from hamkeep.trainer.mail.markup.bounds import RENAMED, bound_html
from hamkeep.trainer.mail.markup.css import (
    STYLING,
    ComputedStyle,
    Effect,
    effect_of,
    implied_css,
    restyle,
)
from hamkeep.trainer.mail.markup.style_sheets import cascade

# Stand-ins that outlast the folding of white space. A parser never leaves NUL in text.
_LINE = " \0 "
_PARAGRAPH = " \0\0 "
_BREAKS = {
    **dict.fromkeys(("div", "li", "dt", "dd", "option", "text"), _LINE),
    **dict.fromkeys(("td", "th", "button", "textarea"), " "),
    **dict.fromkeys(("p", "h1", "h2", "h3", "h4", "h5", "h6", "hr", "pre"), _PARAGRAPH),
    **dict.fromkeys(("table", "tr", "ul", "ol", "dl", "blockquote", "center", "form"), _PARAGRAPH),
    **dict.fromkeys(("article", "section", "header", "footer", "aside", "address"), _PARAGRAPH),
}
_NOT_SHOWN = frozenset(("script", "style", "title", "iframe", "noembed", "noframes"))
_SPECIAL = _NOT_SHOWN | {"a", "area", "img"}
_IMPLIED = ("html", "head", "body", "tbody")
_PARAGRAPH_BREAK = re.compile(r"\0[\0 ]*\0")
_TINY = frozenset(("0", "1", "2", "0px", "1px", "2px"))
_MAX_LABEL_CHARS = 200
_MAX_LABEL_PIECES = 50
_MAX_TAG_NAMES = 200
_MAX_DESCRIPTION_CHARS = 2_000
_MAX_DECLARATIONS = 8_000  # Elements that are styled alike count once.


class Link(NamedTuple):
    url: str
    text: str = ""
    """What the reader clicks on; empty for an address written out in plain text."""


class Image(NamedTuple):
    url: str
    alt: str = ""
    is_tiny: bool = False


@dataclass(slots=True)
class Page:
    text: str = ""
    hidden_text: str = ""
    links: list[Link] = field(default_factory=list)
    images: list[Image] = field(default_factory=list)
    tags: dict[str, int] = field(default_factory=dict)
    split_words: int = 0


def read_html(html: str, faults: set[Fault]) -> Page:
    """Lines of the text end in one newline, paragraphs in two."""
    html, overflow, tags = bound_html(html, faults)
    tree = LexborHTMLParser(html, options=LexborDocumentOptions.WO_EVENTS)
    reader = _Reader(cascade(tree, tags, faults), faults)
    if tree.root:
        reader.read(tree.root)
    page = reader.page
    page.text = _lay_out([*reader.shown, _PARAGRAPH, overflow.replace("\0", "")])
    if END_OF_OVERRIDE in page.text:  # An override goes on across tags.
        page.text = page.text.replace(END_OF_OVERRIDE + RIGHT_TO_LEFT_OVERRIDE, "")
    page.hidden_text = _lay_out(reader.hidden)
    page.tags = {
        tag[:20]: count
        for tag, count in list(reader.tags.items())[:_MAX_TAG_NAMES]
        if tag not in _IMPLIED
    }
    return page


def _lay_out(pieces: list[str]) -> str:
    text = " ".join("".join(pieces).split()).strip("\0 ")
    return _PARAGRAPH_BREAK.sub("\n\n", text).replace(" \n\n ", "\n\n").replace(" \0 ", "\n")


class _Reader:
    """One pass over the tree, which sorts its text into shown and hidden."""

    def __init__(self, rules: Mapping[int, tuple[str, ...]], faults: set[Fault]) -> None:
        self.page = Page()
        self.shown: list[str] = [" "]
        self.hidden: list[str] = []
        self.tags: defaultdict[str, int] = defaultdict(int)
        self._rules = rules
        self._faults = faults
        self._effects: dict[tuple[str, tuple[str, ...], str], Effect] = {}
        self._declarations = 0

    def read(self, root: LexborNode) -> None:
        """Most of the time to read a message is spent here, hence one flat loop.

        It keeps its own stack, since unclosed tags nest deeper than Python recurses.
        """
        shown, tags, rules, effects = self.shown, self.tags, self._rules, self._effects
        open_elements: list[tuple[LexborNode | None, ComputedStyle, str, str | None, int]] = []
        node: LexborNode | None = root
        style = ComputedStyle()
        while True:
            if node is None:
                if not open_elements:
                    return
                node, style, gap, url, start = open_elements.pop()
                if url:
                    self._add_link(url, start)
                if gap and shown[-1] is not gap:
                    shown.append(gap)
                continue
            if text := node.text_content:
                if style.is_hidden or style.is_reversed:
                    self._add_unusual_text(text, style)
                elif not text.isspace():
                    if shown[-1][-1].isalpha() and text[0].isalpha():
                        self.page.split_words += 1
                    shown.append(text)
                elif shown[-1][-1] != " ":
                    shown.append(" ")
            elif (tag := node.tag or "-") == "br":
                tags[tag] += 1
                if not style.is_removed:
                    shown.append(_LINE)
            elif tag[0] != "-":
                tag = tag.removeprefix(RENAMED)
                tags[tag] += 1
                attributes = node.attributes
                outer, gap, url = style, "", None
                if not style.is_removed:
                    from_sheets = rules.get(node.mem_id, ()) if rules else ()
                    is_plain = not attributes or STYLING.isdisjoint(attributes)
                    if from_sheets or not is_plain or "style" in attributes:
                        implied = "" if is_plain else implied_css(tag, attributes)
                        css = implied, from_sheets, attributes.get("style") or ""
                        style = restyle(style, effects.get(css) or self._new_effect(css))
                    if tag in _BREAKS and not style.is_removed:
                        gap = _BREAKS[tag]
                        if shown[-1] is not gap:
                            shown.append(gap)
                child = node.first_child
                if tag in _SPECIAL:
                    if tag == "img":
                        self._add_image(attributes, style)
                    elif tag in _NOT_SHOWN:
                        child = None
                    else:
                        url = attributes.get("href")
                open_elements.append((node.next, outer, gap, url, len(shown)))
                node = child
                continue
            node = node.next

    def _add_unusual_text(self, text: str, style: ComputedStyle) -> None:
        if not style.is_hidden:
            self.shown.append(f"{RIGHT_TO_LEFT_OVERRIDE}{text}{END_OF_OVERRIDE}")
        elif not text.isspace():
            self.hidden += (text, " ")
        elif not style.is_removed and self.shown[-1][-1] != " ":
            self.shown.append(" ")

    def _new_effect(self, css: tuple[str, tuple[str, ...], str]) -> Effect:
        if self._declarations > _MAX_DECLARATIONS:
            self._faults.add(Fault.STYLE_TOO_COSTLY)
            css = "", (), ""
        effect = self._effects[css] = effect_of(*css)
        self._declarations += effect.cost
        return effect

    def _add_link(self, url: str, start: int) -> None:
        if len(self.page.links) > MAX_LINKS:
            return
        pieces = self.shown[start : start + _MAX_LABEL_PIECES]
        words = "".join(pieces)[:_MAX_LABEL_CHARS].replace("\0", "").split()
        self.page.links.append(Link(url[:MAX_VALUE_CHARS].strip(), " ".join(words)))

    def _add_image(self, attributes: Mapping[str, str | None], style: ComputedStyle) -> None:
        url = (attributes.get("src") or "")[:MAX_VALUE_CHARS].strip()
        alt = (attributes.get("alt") or "")[:_MAX_DESCRIPTION_CHARS]
        is_tiny = attributes.get("width") in _TINY or attributes.get("height") in _TINY
        self.page.images.append(Image(url, alt, is_tiny or style.is_removed))
