"""Changing `allow` or `block` in a config's text, while its comments and layout stay."""

import copy
import json
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, Literal

import yaml

from hamkeep.config.document import Document, child, parse
from hamkeep.config.errors import UsageError
from hamkeep.config.values import normal_sender

ListName = Literal["allow", "block"]


class SenderList:
    """One list of a sound config: the general one, or that of the account at this index."""

    def __init__(self, path: Path, name: ListName, account: int | None) -> None:
        self._path = path
        self._name = name
        self._account = account

    def add(self, text: str, *entries: str) -> str:
        return self._edit(text, lambda items: [*items, *entries], lambda at: at.add(entries))

    def remove(self, text: str, *entries: str) -> str:
        """Removes each entry in every spelling that the list has it in."""

        def without(items: list[str]) -> list[str]:
            return [item for item in items if normal_sender(item) not in entries]

        return self._edit(text, without, lambda at: at.remove(entries))

    def _edit(
        self, text: str, change: Callable[[list[str]], list[str]], write: Callable[["_Place"], str]
    ) -> str:
        """Refuses rather than change anything else that the config says."""
        before = parse(text, self._path)
        wanted = self._meaning(before, change)
        edited = write(_Place(text, self._mapping(before), self._name))
        try:
            if self._meaning(parse(edited, self._path), lambda items: items) == wanted:
                return edited
        except (UsageError, LookupError, TypeError, AttributeError):
            pass
        raise UsageError(
            f"The layout of {self._path} is too unusual to change `{self._name}` safely, as when "
            "a list is shared through a YAML anchor. Change it by hand."
        )

    def _mapping(self, document: Document) -> yaml.Node:
        node = document.root
        for step in () if self._account is None else ("accounts", self._account):
            found = child(node, step)
            node = found[1] if found else None
        assert node is not None
        return node

    def _meaning(self, document: Document, change: Callable[[list[str]], list[str]]) -> Any:
        """The config's data with this list changed, however the list is written."""
        data = copy.copy(document.data)
        keys = data
        if self._account is not None:
            data["accounts"] = list(data["accounts"])
            keys = data["accounts"][self._account] = dict(data["accounts"][self._account])
        items = keys.get(self._name, [])
        keys[self._name] = change([items] if isinstance(items, str) else items)
        return data


class _Place:
    """Where a list stands in the text, or would stand."""

    def __init__(self, text: str, mapping: yaml.Node, name: str) -> None:
        line_end = re.search(r"\r\n?|\n", text)
        self._newline = line_end[0] if line_end else "\n"
        self._text = text if text.endswith(("\r", "\n")) else text + self._newline
        self._mapping = mapping
        self._name = name
        found = child(mapping, name)
        self._value = found[1] if found else None

    def add(self, entries: Sequence[str]) -> str:
        value, added = self._value, ", ".join(map(_scalar, entries))
        if value is None:
            return self._add_key(f"{self._name}: [{added}]")
        start, end = value.start_mark.index, value.end_mark.index
        if isinstance(value, yaml.ScalarNode):
            items = [] if value.tag.endswith(":null") else [_scalar(value.value.strip())]
            space = " " if start == end else ""
            return self._replace(start, end, f"{space}[{', '.join([*items, added])}]")
        if not value.value:
            return self._replace(end - 1, end - 1, added)
        last = value.value[-1]
        if _is_flow(value):
            return self._replace(last.end_mark.index, last.end_mark.index, f", {added}")
        dash = self._text[self._line_start(last) : last.start_mark.index]
        after = self._line_end(last)
        lines = [f"{dash}{_scalar(entry)}{self._newline}" for entry in entries]
        return self._replace(after, after, "".join(lines))

    def remove(self, entries: Sequence[str]) -> str:
        value = self._value
        if isinstance(value, yaml.ScalarNode):
            return self._replace(value.start_mark.index, value.end_mark.index, "[]")
        assert value is not None
        unwanted = [item for item in value.value if normal_sender(item.value) in entries]
        cuts = self._flow_cuts(value, unwanted) if _is_flow(value) else self._line_cuts(unwanted)
        for start, end in sorted(cuts, reverse=True):
            self._text = self._replace(start, end, "")
        return self._text

    def _flow_cuts(self, items: yaml.Node, unwanted: list[yaml.Node]) -> Iterator[tuple[int, int]]:
        """Each item goes with the comma behind it. The last one takes the comma before it."""
        kept = [item for item in items.value if item not in unwanted]
        for item in unwanted:
            comma = re.compile(r"\s*, *(?![ #])|\s*,").match(self._text, item.end_mark.index)
            yield item.start_mark.index, comma.end() if comma else item.end_mark.index
        if kept and items.value[-1] in unwanted:
            following = items.value[items.value.index(kept[-1]) + 1]
            gap = kept[-1].end_mark.index, following.start_mark.index
            if self._text[slice(*gap)].strip(" ") == ",":
                yield gap

    def _line_cuts(self, unwanted: list[yaml.Node]) -> Iterator[tuple[int, int]]:
        """Each item goes with its line, but a comment on that line stays."""
        for item in unwanted:
            start, end = self._line_start(item), self._line_end(item)
            comment = self._text.find("#", item.end_mark.index, end)
            dash = self._text.find("-", start)
            yield (start, end) if comment < 0 else (dash, comment)

    def _add_key(self, line: str) -> str:
        """After the last key that takes one line, where it cannot land inside another's value."""
        mapping = self._mapping
        first, last = mapping.start_mark.index, mapping.end_mark.index
        # Keys that come from a YAML merge are listed too, but stand elsewhere in the text.
        own = [pair for pair in mapping.value if first <= pair[0].start_mark.index < last]
        if not own:
            return self._text
        key = own[0][0]
        if _is_flow(mapping):
            return self._replace(key.start_mark.index, key.start_mark.index, f"{line}, ")
        indent = " " * key.start_mark.column
        ends = [value for key, value in own if key.start_mark.line == value.end_mark.line]
        # The general list goes at the end, so that it does not come between a comment and its key.
        at = self._line_end(ends[-1]) if indent and ends else self._end_of(mapping)
        return self._replace(at, at, f"{indent}{line}{self._newline}")

    def _end_of(self, mapping: yaml.Node) -> int:
        end = mapping.end_mark
        return len(self._text) if end.index >= len(self._text) - 2 else end.index - end.column

    def _line_start(self, node: yaml.Node) -> int:
        return node.start_mark.index - node.start_mark.column

    def _line_end(self, node: yaml.Node) -> int:
        """Where the line after the node begins."""
        found = re.compile(r"\r\n?|\n").search(self._text, node.end_mark.index)
        return found.end() if found else len(self._text)

    def _replace(self, start: int, end: int, new: str) -> str:
        return self._text[:start] + new + self._text[end:]


def _is_flow(node: yaml.Node) -> bool:
    """Whether a list or mapping is written in brackets."""
    return isinstance(node, yaml.CollectionNode) and bool(node.flow_style)


def _scalar(entry: str) -> str:
    is_plain = re.fullmatch(r"\w[\w@.+-]*", entry) and entry.lower() != "null"
    return entry if is_plain else json.dumps(entry, ensure_ascii=False)
