"""HTML as a reader sees it."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser

from hamkeep.trainer.limits import MAX_HTML_CHARS, MAX_VALUE_CHARS, Fault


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
    if len(html) > MAX_HTML_CHARS:
        faults.add(Fault.HTML_TOO_BIG)
    tree = LexborHTMLParser(html[:MAX_HTML_CHARS])
    page = Page(tags=dict(Counter(node.tag or "" for node in tree.css("*"))))
    tree.strip_tags(["script", "style", "title"])
    for node in tree.css("p,div,br,td,tr,li,h1,h2,h3,h4,table"):
        node.insert_before("\n")
        node.insert_after("\n")
    for node in tree.css("a[href]"):
        url = node.attributes["href"] or ""
        page.links.append(Link(url[:MAX_VALUE_CHARS], " ".join(node.text().split())))
    for node in tree.css("img"):
        url = node.attributes.get("src") or ""
        page.images.append(Image(url[:MAX_VALUE_CHARS], node.attributes.get("alt") or ""))
    page.text = " ".join(tree.text().split())
    return page
