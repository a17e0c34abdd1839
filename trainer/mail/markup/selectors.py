"""Which elements a CSS selector picks, at a bounded cost.

lexbor matches each compound selector, such as `p.note:first-child`. The combinators between them
are followed here, because lexbor backtracks: `x div div div div div div` takes it a quarter of a
second on 40 nested elements, and each further step multiplies that.
"""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from hamkeep.trainer.mail.markup.bounds import COSTLY_TAGS, RENAMED
from hamkeep.trainer.mail.markup.declarations import COMMENT, STRING

Elements = dict[int, LexborNode]  # By `mem_id`.

_MAX_SELECTOR_CHARS = 500
_MAX_VISITS = 300_000  # Of an element from Python. lexbor visits about 20 in the time of one.
_LEXBOR_SPEEDUP = 20
_VISITS_PER_QUERY = 30
_CHARS_PER_TEST = 25

_ESCAPE = r"\\[0-9a-fA-F]{1,6}\s?|\\."
_ATTRIBUTE = rf"\[(?:{STRING}|[^\]\"'])*+\]"
_COMMENT = re.compile(COMMENT)
_SELECTOR = re.compile(rf"(?:{_ESCAPE}|{_ATTRIBUTE}|\([^()]*+\)|[^,])++")
_STEP = re.compile(rf"\s*+([>+~]?)\s*+((?:{_ESCAPE}|{_ATTRIBUTE}|\([^()]*+\)|[^\s>+~])++)")
_SIMPLE = re.compile(rf"{_ESCAPE}|{_ATTRIBUTE}|:(?:not|is)\(|:where\([^()]*+\)|[#.:]?[\w-]++")
# Arguments that could hold combinators, which lexbor would follow itself.
_UNBOUNDED = re.compile(
    r":has\(|\\.*\(|(?<!child)(?<!type)\(\s*+(?:[^()\s>+~,]|\s*+,\s*+)*+\s*+[^)\s]"
    r"|\([^)]*?(?:of|\\|\()",
    re.IGNORECASE,
)
_COSTLY_TYPE = re.compile(rf"^(?:{COSTLY_TAGS})(?![\w-])", re.IGNORECASE)


class Selector(NamedTuple):
    specificity: tuple[int, int, int]
    steps: tuple[tuple[str, str], ...]
    """Each compound selector, after the combinator that leads to it; "" for a descendant."""


class TooCostly(Exception):
    """The page's selectors have used up their allowance."""


class Budget:
    """Work is counted and not timed, so that a page reads the same on any machine."""

    def __init__(self) -> None:
        self.visits = 0

    def spend(self, visits: int) -> None:
        self.visits += visits
        if self.visits > _MAX_VISITS:
            raise TooCostly


def parse_selectors(selector_list: str) -> list[Selector]:
    """Without those that are not understood."""
    if "/*" in selector_list:
        selector_list = _COMMENT.sub("", selector_list)
    pieces = _SELECTOR.findall(selector_list) if "," in selector_list else [selector_list]
    short = [piece for piece in map(str.strip, pieces) if len(piece) <= _MAX_SELECTOR_CHARS]
    return list(filter(None, map(_parse, short)))


@lru_cache(maxsize=512)
def _parse(text: str) -> Selector | None:
    steps = tuple(_STEP.findall(text))
    if not steps or steps[0][0] or any(_UNBOUNDED.search(compound) for _, compound in steps):
        return None
    kinds = [simple[0] for simple in _SIMPLE.findall(text) if simple[-1] not in "()"]
    classes = sum(kind in ".:[" for kind in kinds)
    return Selector((kinds.count("#"), classes, sum(map(str.isalpha, kinds))), steps)


@lru_cache(maxsize=512)
def _plan(compound: str) -> tuple[str, int, int, int]:
    """The query for lexbor, and how often it goes through the elements, siblings and attributes."""
    counts_siblings = "-of-type" in compound.lower() or ":nth" in compound.lower()
    return (
        _COSTLY_TYPE.sub(rf":is(\g<0>,{RENAMED}\g<0>)", compound),
        1 + len(compound) // 20,
        compound.count(":") if counts_siblings else 0,
        len(compound) if "[" in compound else compound.count("."),
    )


class Matcher(Budget):
    """Applies selectors to one page."""

    def __init__(self, tree: LexborHTMLParser, tags: int) -> None:
        super().__init__()
        self._tree = tree
        self._tags = tags
        self._compounds: dict[str, Elements] = {}

    def select(self, selector: Selector) -> Elements:
        # The last compound is looked up first: most rules are for elements that the page lacks.
        for _, compound in reversed(selector.steps):
            if not self._compound(compound):
                return {}
        chosen = self._compound(selector.steps[0][1])
        for combinator, compound in selector.steps[1:]:
            chosen = chosen and self._follow(chosen, combinator, self._compound(compound))
        return chosen

    def _compound(self, compound: str) -> Elements:
        if compound not in self._compounds:
            query, passes, sibling_counts, searches = _plan(compound)
            tests = self._tags * (passes + sibling_counts * (1 + self._tags // 50))
            tests += searches * len(self._tree.raw_html) // _CHARS_PER_TEST
            self.spend(_VISITS_PER_QUERY + tests // _LEXBOR_SPEEDUP)
            try:
                nodes = self._tree.css(query)
            except SelectolaxError:
                nodes = []
            self.spend(len(nodes))
            self._compounds[compound] = {node.mem_id: node for node in nodes}
        return self._compounds[compound]

    def _follow(self, origins: Elements, combinator: str, candidates: Elements) -> Elements:
        """The candidates that the combinator leads to from one of the origins."""
        step: Callable[[LexborNode], LexborNode | None]
        step = _element_before if combinator in ("+", "~") else _parent
        self.spend(len(candidates))
        if combinator in (">", "+"):
            return {
                key: node
                for key, node in candidates.items()
                if (other := step(node)) is not None and other.mem_id in origins
            }
        leads_to_origin = dict.fromkeys(origins, True)
        chosen = {}
        for key, node in candidates.items():
            path = []
            other = step(node)
            while other is not None and other.mem_id not in leads_to_origin:
                path.append(other.mem_id)
                other = step(other)
            if is_reached := other is not None and leads_to_origin[other.mem_id]:
                chosen[key] = node
            leads_to_origin.update(dict.fromkeys(path, is_reached))
            self.spend(len(path))
        return chosen


def _parent(node: LexborNode) -> LexborNode | None:
    return node.parent


def _element_before(node: LexborNode) -> LexborNode | None:
    other = node.prev
    while other is not None and not other.is_element_node:
        other = other.prev
    return other
