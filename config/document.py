"""YAML read without its traps: scalars stay text, and a repeated key is noticed."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

import yaml

from hamkeep.config.errors import UsageError
from hamkeep.config.schema import known_keys

KeyPath = tuple[str | int, ...]
_KEY_NAMES = {path[-1] for path in known_keys()}
_KEPT_TAGS = {"tag:yaml.org,2002:null", "tag:yaml.org,2002:merge"}


@dataclass(frozen=True)
class Document:
    data: Any
    root: yaml.Node | None
    repeated_keys: Sequence[yaml.Node]

    def line_of(self, path: KeyPath) -> int:
        """The line of a key or, if it is absent, of the nearest part that would hold it."""
        node, line = self.root, 1
        for step in path:
            if not (found := child(node, step)):
                break
            line, node = found[0].start_mark.line + 1, found[1]
        return line


def child(node: yaml.Node | None, step: str | int) -> tuple[yaml.Node, yaml.Node] | None:
    """The node at which a key or list item starts, and the node of its value."""
    if isinstance(node, yaml.SequenceNode) and isinstance(step, int):
        return node.value[step], node.value[step]
    if isinstance(node, yaml.MappingNode):
        return next((pair for pair in reversed(node.value) if pair[0].value == step), None)
    return None


class _Loader(yaml.SafeLoader):
    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {  # type: ignore[misc]
        first: [(tag, pattern) for tag, pattern in resolvers if tag in _KEPT_TAGS]
        for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.repeated_keys: list[yaml.Node] = []

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node = super().compose_mapping_node(anchor)
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                key.value = key.value.lower().replace("-", "_")
                if key.value in seen:
                    self.repeated_keys.append(key)
                seen.add(key.value)
        return node

    def flatten_mapping(self, node: yaml.MappingNode) -> None:
        super().flatten_mapping(node)
        # Drop repeats, or a small file of nested `<<` merges could fill the memory.
        node.value = list({id(pair[0]): pair for pair in node.value}.values())

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        """A known key with no value counts as left out."""
        keys = super().construct_mapping(node, deep)
        return {
            key: value for key, value in keys.items() if value is not None or key not in _KEY_NAMES
        }


def parse(text: str, path: Path) -> Document:
    # PyYAML's own messages quote the file, and so perhaps a password.
    try:
        loader = _Loader(text)
        root = loader.get_single_node()
        data = loader.construct_document(root) if root else {}
    except yaml.MarkedYAMLError as error:
        raise UsageError(_syntax_fault(error, text, path)) from None
    except RecursionError:
        raise UsageError(f"{path} is nested too deeply to be a config.") from None
    except Exception:
        # For a bad tag or escape, PyYAML lets through whatever error Python's conversion raises.
        raise UsageError(
            f"{path} holds a control character, a !!tag or a \\escape that stands for no "
            "character. Remove it."
        ) from None
    return Document(data, root, loader.repeated_keys)


def _syntax_fault(error: yaml.MarkedYAMLError, text: str, path: Path) -> str:
    mark = error.problem_mark
    assert mark is not None
    if text[mark.index : mark.index + 1] == "\t":
        remedy = "YAML allows no tab here. Use spaces."
    elif "\xa0" in text:
        remedy = "This is not valid YAML, perhaps as the file has no-break spaces. Use plain ones."
    else:
        remedy = (
            "This is not valid YAML. Check the indentation here and on the line above, put a space "
            "after each colon, and put quotes round a value that begins with a symbol."
        )
    return f"{path}, line {mark.line + 1}, column {mark.column + 1}: {remedy}"
