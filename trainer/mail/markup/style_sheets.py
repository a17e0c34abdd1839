"""The style sheets of a page: which of their declarations apply to which element."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import Any

import tinycss2
from selectolax.lexbor import LexborHTMLParser

from hamkeep.trainer.mail.limits import Fault
from hamkeep.trainer.mail.markup.css import OPAQUE, length_of, split_declarations
from hamkeep.trainer.mail.markup.selectors import Matcher, TooCostly, split_selectors

# Media queries are answered for a reading pane on a desktop, in the light colour scheme.
_SCREEN_PX = {"width": 800, "height": 600}
_SCREEN = {"prefers-color-scheme": "light", "orientation": "landscape", "hover": "hover"}
_MAX_CONDITION_CHARS = 300
_MAX_BLOCKS = 20_000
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
            if not _holds(sheet.attributes.get("media") or "all", matcher):
                continue
            for selectors, block in _rules(sheet.text(), matcher):
                if declarations := tuple(split_declarations(block)):
                    for selector in split_selectors(selectors):
                        specificity, elements = matcher.select(selector)
                        matcher.spend(len(elements) * len(declarations))
                        matches.append((specificity, elements, declarations))
    except TooCostly:
        faults.add(Fault.STYLE_TOO_COSTLY)
    by_element: defaultdict[int, tuple[str, ...]] = defaultdict(tuple)
    for _, elements, declarations in sorted(matches, key=lambda match: match[0]):
        for element in elements:
            by_element[element] += declarations
    return by_element


def _rules(sheet: str, matcher: Matcher) -> Iterator[tuple[str, str]]:
    """The selectors and the block of each rule that holds on the screen.

    `tinycss2.parse_stylesheet` finds the same rules, but takes several times as long as all the
    rest of reading a newsletter.
    """
    selectors = ""
    skipped_depth = 0
    for text, brace in (
        found.groups() for found in islice(_UP_TO_BRACE.finditer(sheet), _MAX_BLOCKS)
    ):
        matcher.spend(5)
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
                skipped_depth = int(not _applies(at_rule[1].lower(), at_rule[2], matcher))
            else:
                selectors = prelude or " "


def _applies(at_keyword: str, condition: str, matcher: Matcher) -> bool:
    if at_keyword == "supports":
        return not condition.lstrip().lower().startswith("not")
    return at_keyword == "layer" or (at_keyword == "media" and _holds(condition, matcher))


def _holds(queries: str, matcher: Matcher) -> bool:
    queries = " ".join(queries.lower().split())[:_MAX_CONDITION_CHARS]
    matcher.spend(_VISITS_PER_CONDITION_CHAR * len(queries))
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
