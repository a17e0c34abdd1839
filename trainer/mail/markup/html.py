"""HTML as a reader sees it."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode

from hamkeep.trainer.mail.bidi import END_OF_OVERRIDE, RIGHT_TO_LEFT_OVERRIDE
from hamkeep.trainer.mail.limits import MAX_LINKS, MAX_VALUE_CHARS, Fault
from hamkeep.trainer.mail.markup.bounds import RENAMED, bound_html
from hamkeep.trainer.mail.markup.css import (
    STYLING,
    ComputedStyle,
    implied_css,
    parse_declarations,
    restyle,
    split_declarations,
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
_IMPLIED = ("html", "head", "body", "tbody")
_PARAGRAPH_BREAK = re.compile(r"\0[\0 ]*\0")
_TINY = frozenset(("0", "1", "2", "0px", "1px", "2px"))
_MAX_LABEL_CHARS = 200
_MAX_LABEL_PIECES = 50
_MAX_TAG_NAMES = 200
_MAX_DESCRIPTION_CHARS = 2_000
_MAX_DECLARATIONS = 50_000
_MAX_DISTINCT_DECLARATION_CHARS = 100_000

# From HTML's own attributes, from style sheets, and from the style attribute.
_Css = tuple[str, tuple[str, ...], str | None]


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
    reader = _Reader(cascade(tree, html.count("<"), faults), faults)
    if tree.root:
        reader.read(tree.root)
    page = reader.page
    page.text = _lay_out([*reader.shown, _PARAGRAPH, overflow.replace("\0", "")])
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
        self._styles: dict[tuple[ComputedStyle, _Css], ComputedStyle] = {}
        self._declarations = 0
        self._distinct_declarations: set[str] = set()
        self._distinct_chars = 0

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
                    if style.is_reversed:
                        shown.append(f"{RIGHT_TO_LEFT_OVERRIDE} {END_OF_OVERRIDE}")
                    elif shown[-1][-1] != " " and not style.is_removed:
                        shown.append(" ")
                elif style.is_hidden:
                    self.hidden += (text, " ")
                elif style.is_reversed:
                    shown.append(f"{RIGHT_TO_LEFT_OVERRIDE}{text}{END_OF_OVERRIDE}")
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
                from_sheets = rules.get(node.mem_id, ()) if rules else ()
                if (from_sheets or not STYLING.isdisjoint(attributes)) and not style.is_removed:
                    css = implied_css(tag, attributes), from_sheets, attributes.get("style")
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

    def _restyle(self, parent: ComputedStyle, css: _Css) -> ComputedStyle:
        implied, from_sheets, inline = css
        if self._declarations > _MAX_DECLARATIONS:
            return parent
        written = [*split_declarations(implied), *from_sheets, *split_declarations(inline or "")]
        self._declarations += len(written)
        # Parsing is cached, so it is the declarations not seen before that take the time.
        new = set(written) - self._distinct_declarations
        self._distinct_declarations |= new
        self._distinct_chars += sum([min(len(text), 200) for text in new])
        if self._distinct_chars > _MAX_DISTINCT_DECLARATION_CHARS:
            self._declarations = _MAX_DECLARATIONS + 1
        if self._declarations > _MAX_DECLARATIONS:
            self._faults.add(Fault.STYLE_TOO_COSTLY)
            return parent
        style = self._styles[parent, css] = restyle(parent, parse_declarations(written))
        return style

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
