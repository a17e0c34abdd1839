"""The style sheets of a page: which of their declarations apply to which element."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any

import tinycss2
from selectolax.lexbor import LexborHTMLParser

from hamkeep.trainer.mail.limits import Fault
from hamkeep.trainer.mail.markup.declarations import OPAQUE, length_of, split_declarations
from hamkeep.trainer.mail.markup.selectors import (
    Budget,
    Matcher,
    Selector,
    TooCostly,
    parse_selectors,
)

# Media queries are answered for a reading pane on a desktop, in the light colour scheme.
_SCREEN_PX = {"width": 800, "height": 600}
_SCREEN = {"prefers-color-scheme": "light", "orientation": "landscape", "hover": "hover"}
_MAX_CONDITION_CHARS = 300
_MAX_REMEMBERED_CHARS = 10_000
_VISITS_PER_BRACE = 5
_VISITS_PER_RULE = 30
_VISITS_PER_CONDITION_CHAR = 3

_UP_TO_BRACE = re.compile(rf"((?:[^{{}}\"'(/\\]++|{OPAQUE}|[(/\\])*+)([{{}}]|\Z)", re.DOTALL)
_BEFORE_RULE = re.compile(
    rf"(?:\s++|<!--|-->|(?=/\*)(?:{OPAQUE})|@(?:[^;\"'(/\\]++|{OPAQUE}|[(/\\])*+;)*+", re.DOTALL
)
_AT_RULE = re.compile(r"@([\w-]*+)(.*)", re.DOTALL)


def cascade(tree: LexborHTMLParser, tags: int, faults: set[Fault]) -> dict[int, tuple[str, ...]]:
    """By each element's `mem_id`, the declarations that apply to it, weakest first."""
    sheets = tree.tags("style")
    if not sheets:
        return {}
    matcher = Matcher(tree, tags)
    matches = []
    try:
        for sheet in sheets:
            media, text = sheet.attributes.get("media") or "", sheet.text()
            is_short = len(media) + len(text) < _MAX_REMEMBERED_CHARS
            rules, cost = (_remembered_sheet if is_short else _read_sheet)(media, text)
            for selector, declarations in rules:
                if elements := matcher.select(selector):
                    matcher.spend(len(elements) * len(declarations))
                    matches.append((selector.specificity, elements, declarations))
            matcher.spend(cost)
    except TooCostly:
        faults.add(Fault.STYLE_TOO_COSTLY)
    by_element: defaultdict[int, tuple[str, ...]] = defaultdict(tuple)
    for _, elements, declarations in sorted(matches, key=lambda match: match[0]):
        for element in elements:
            by_element[element] += declarations
    return by_element


def _read_sheet(media: str, sheet: str) -> tuple[list[tuple[Selector, tuple[str, ...]]], int]:
    """The rules that may bear on what is seen, and the cost of finding them."""
    budget, rules = Budget(), []
    with suppress(TooCostly):
        for selectors, block in _rules(sheet, budget) if _holds(media, budget) else ():
            if declarations := tuple(split_declarations(block)):
                budget.spend(_VISITS_PER_RULE + len(selectors))
                rules += [(selector, declarations) for selector in parse_selectors(selectors)]
    return rules, budget.visits


# Many senders use the same templates, and each of them uses one again and again.
_remembered_sheet = lru_cache(maxsize=64)(_read_sheet)


def _rules(sheet: str, budget: Budget) -> Iterator[tuple[str, str]]:
    """The selectors and the block of each rule that holds on the screen.

    `tinycss2.parse_stylesheet` finds the same rules, but takes several times as long as all the
    rest of reading a newsletter.
    """
    selectors = ""
    skipped_depth = 0
    for found in _UP_TO_BRACE.finditer(sheet):
        budget.spend(_VISITS_PER_BRACE)
        text, brace = found.groups()
        if skipped_depth:
            skipped_depth += 1 if brace == "{" else -1
        elif selectors:
            if brace == "{":  # Mail programs know no nested rules.
                text, skipped_depth = text.rpartition(";")[0], 2
            yield selectors, text
            selectors = ""
        elif brace == "{":
            prelude = _BEFORE_RULE.sub("", text, count=1)
            if at_rule := _AT_RULE.match(prelude):
                skipped_depth = int(not _applies(at_rule[1].lower(), at_rule[2], budget))
            else:
                selectors = prelude or " "


def _applies(at_keyword: str, condition: str, budget: Budget) -> bool:
    if at_keyword == "supports":
        return not condition.lstrip().lower().startswith("not")
    return at_keyword == "layer" or (at_keyword == "media" and _holds(condition, budget))


def _holds(queries: str, budget: Budget) -> bool:
    queries = " ".join(queries.lower().split())[:_MAX_CONDITION_CHARS]
    budget.spend(_VISITS_PER_CONDITION_CHAR * len(queries))
    return not queries or any(map(_query_holds, queries.split(",")))


@lru_cache(maxsize=256)
def _query_holds(query: str) -> bool:
    terms = _significant(tinycss2.parse_component_value_list(query, skip_comments=True))
    words = {term.value for term in terms if term.type == "ident"}
    features = [_feature_holds(_significant(t.content)) for t in terms if t.type == "() block"]
    is_screen = words <= {"not", "only", "and", "or", "all", "screen"}
    holds = is_screen and (any(features) if "or" in words else all(features))
    return bool(terms) and holds != ("not" in words)


def _feature_holds(tokens: list[Any]) -> bool:
    """For `name: value` or a comparison, such as `width >= 600px`. An unknown one does not."""
    if len(tokens) < 3 or tokens[0].type != "ident":
        return False
    name, value = tokens[0].value.replace("device-", ""), tokens[-1]
    if name in _SCREEN:
        return bool(value.type == "ident" and value.value == _SCREEN[name])
    side, length = name.removeprefix("min-").removeprefix("max-"), length_of(value)
    if side not in _SCREEN_PX or not length:
        return False
    if name.startswith("min-") or tokens[1] == ">":
        return _SCREEN_PX[side] >= length.pixels()
    return (name.startswith("max-") or tokens[1] == "<") and _SCREEN_PX[side] <= length.pixels()


def _significant(tokens: list[Any]) -> list[Any]:
    return [token for token in tokens if token.type != "whitespace"]
