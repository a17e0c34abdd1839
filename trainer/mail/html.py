"""HTML as a reader sees it."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from html import unescape
from typing import NamedTuple

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode

from hamkeep.trainer.mail.css import (
    STYLING,
    ComputedStyle,
    declarations_for,
    read_style_sheets,
    restyle,
)
from hamkeep.trainer.mail.limits import (
    MAX_HTML_CHARS,
    MAX_HTML_TAGS,
    MAX_LINKS,
    MAX_TEXT_CHARS,
    MAX_VALUE_CHARS,
    Fault,
)

# Stand-ins that outlast the folding of white space. A parser never leaves NUL in text.
_LINE = " \0 "
_PARAGRAPH = " \0\0 "
_BREAKS = {
    **dict.fromkeys(("div", "li", "dt", "dd", "option"), _LINE),
    **dict.fromkeys(("td", "th", "button", "textarea"), " "),
    **dict.fromkeys(("p", "h1", "h2", "h3", "h4", "h5", "h6", "hr", "pre"), _PARAGRAPH),
    **dict.fromkeys(("table", "tr", "ul", "ol", "dl", "blockquote", "center", "form"), _PARAGRAPH),
    **dict.fromkeys(("article", "section", "header", "footer", "aside", "address"), _PARAGRAPH),
}
_NOT_SHOWN = frozenset(("script", "style", "title", "iframe", "noembed", "noframes"))
_IMPLIED = ("html", "head", "body", "tbody")
_PARAGRAPH_BREAK = re.compile(r"\0[\0 ]*\0")
_TINY = frozenset(("0", "1", "2", "0px", "1px", "2px"))
_MAX_LABEL_CHARS = 200
_MAX_LABEL_PIECES = 50
_MAX_TAG_NAMES = 200
_MAX_STYLE_CHARS = 2_000_000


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
    html, overflow = bound_html(html, faults)
    tree = LexborHTMLParser(html, options=LexborDocumentOptions.WO_EVENTS)
    reader = _Reader(read_style_sheets([sheet.text() for sheet in tree.tags("style")]))
    if tree.root:
        reader.read(tree.root)
    page = reader.page
    page.text = _lay_out([*reader.shown, _PARAGRAPH, overflow.replace("\0", "")])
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

    def __init__(self, rules: Mapping[str, str]) -> None:
        self.page = Page()
        self.shown: list[str] = [" "]
        self.hidden: list[str] = []
        self.tags: defaultdict[str, int] = defaultdict(int)
        self._rules = rules
        self._styles: dict[tuple[ComputedStyle, str], ComputedStyle] = {}
        self._style_budget = _MAX_STYLE_CHARS

    def read(self, root: LexborNode) -> None:
        """Most of the time to read a message is spent here, hence one flat loop.

        It keeps its own stack, since unclosed tags nest deeper than Python recurses.
        """
        shown, tags, rules, styles = self.shown, self.tags, self._rules, self._styles
        open_elements: list[tuple[LexborNode, ComputedStyle, str, str | None, int]] = []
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
            elif text := node.text_content:
                if text.isspace():
                    if shown[-1][-1] != " " and not style.is_removed:
                        shown.append(" ")
                elif style.is_hidden:
                    self.hidden += (text, " ")
                else:
                    if shown[-1][-1].isalpha() and text[0].isalpha():
                        self.page.split_words += 1
                    shown.append(text)
            elif (tag := node.tag or "-") == "br":
                tags[tag] += 1
                if not style.is_removed:
                    shown.append(_LINE)
            elif tag[0] != "-":
                tag = tag.removeprefix(RENAMED)
                tags[tag] += 1
                attributes = node.attributes
                outer = style
                may_be_styled = rules or not STYLING.isdisjoint(attributes)
                if may_be_styled and (css := declarations_for(tag, attributes, rules)):
                    style = styles.get((outer, css)) or self._restyle(outer, css)
                gap = _BREAKS[tag] if tag in _BREAKS and not style.is_removed else ""
                if gap and shown[-1] is not gap:
                    shown.append(gap)
                if tag == "img":
                    self._add_image(attributes, style)
                url = attributes.get("href") if tag in ("a", "area") else None
                open_elements.append((node, outer, gap, url, len(shown)))
                node = None if tag in _NOT_SHOWN else node.first_child
                continue
            node = node.next

    def _restyle(self, parent: ComputedStyle, css: str) -> ComputedStyle:
        self._style_budget -= len(css)
        if self._style_budget < 0:
            return parent
        style = self._styles[parent, css] = restyle(parent, css)
        return style

    def _add_link(self, url: str, start: int) -> None:
        if len(self.page.links) > MAX_LINKS:
            return
        pieces = self.shown[start : start + _MAX_LABEL_PIECES]
        words = "".join(pieces)[:_MAX_LABEL_CHARS].replace("\0", "").split()
        self.page.links.append(Link(url[:MAX_VALUE_CHARS].strip(), " ".join(words)))

    def _add_image(self, attributes: Mapping[str, str | None], style: ComputedStyle) -> None:
        url = (attributes.get("src") or "")[:MAX_VALUE_CHARS].strip()
        alt = (attributes.get("alt") or "")[:_MAX_LABEL_CHARS]
        is_tiny = attributes.get("width") in _TINY or attributes.get("height") in _TINY
        self.page.images.append(Image(url, alt, is_tiny or style.is_removed))


RENAMED = "x-"

# The HTML standard reopens each unclosed formatting element in every later paragraph, and merges
# repeated <body> tags, so both cost tags times size. Under another name they are ordinary elements.
_COSTLY_NAME = r"(?=(?:[abisu]|font|strong|em|big|small|tt|code|nobr|strike|body|html)[ \t\n\f/>])"
_COSTLY_START = re.compile("<" + _COSTLY_NAME, re.IGNORECASE | re.ASCII)
_COSTLY_END = re.compile("</" + _COSTLY_NAME, re.IGNORECASE | re.ASCII)
_MAX_TAGS_TIMES_SIZE = 5_000_000

# The parser compares each attribute of a tag with all before it.
_SPACE = r" \t\n\f\r"
_VALUE = rf"""(?:"[^"<]*+"|'[^'<]*+'|(?!["'])[^{_SPACE}<>]*+)"""
_ATTRIBUTE = rf"[{_SPACE}/]*+[^{_SPACE}/<>=]++(?:[{_SPACE}]*+=[{_SPACE}]*+{_VALUE})?+"
_UNBOUNDED_TAG = re.compile(
    rf"<(?=[a-zA-Z])(?![^{_SPACE}/<>]++(?:{_ATTRIBUTE}){{0,50}}+[{_SPACE}/]*+>)[^<>]*+>?"
)
_MAX_UNCHECKED_CHARS = 40_000

_MARKUP = re.compile(r"(?:<[^<>]*+>\s*+)++")
_MAX_FLATTENED_CHARS = 4 * MAX_HTML_CHARS


def bound_html(html: str, faults: set[Fault]) -> tuple[str, str]:
    """HTML that is safe to parse, and the bare text of what lies past the limits."""
    overflow = ""
    tags = html.count("<")
    if tags > MAX_HTML_TAGS or len(html) > MAX_HTML_CHARS:
        faults.add(Fault.HTML_TOO_BIG)
        beyond = html[:MAX_HTML_CHARS].split("<", MAX_HTML_TAGS)[-1]
        cut = max(min(len(html), MAX_HTML_CHARS) - len(beyond) - 1, 0)
        html, overflow = html[:cut], _flatten(html[cut:])
    if len(html) > _MAX_UNCHECKED_CHARS:
        html = _UNBOUNDED_TAG.sub("<wbr>", html)
    if tags * len(html) > _MAX_TAGS_TIMES_SIZE:
        html = _COSTLY_END.sub("</" + RENAMED, _COSTLY_START.sub("<" + RENAMED, html))
    return html, overflow


def _flatten(html: str) -> str:
    text = _MARKUP.sub(" ", html[-_MAX_FLATTENED_CHARS:])
    # Python refuses to convert a character reference of thousands of digits.
    return unescape(re.sub(r"&#\d{9,}", " ", text[-MAX_TEXT_CHARS:]))
