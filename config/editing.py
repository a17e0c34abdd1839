"""Changing a config's text while its comments and layout stay as they are."""

import json
import re
import textwrap
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import yaml

from hamkeep.config.document import child, parse
from hamkeep.config.errors import UsageError
from hamkeep.config.paths import resolve

NEW_CONFIG = """\
# hamkeep's config. After a change, `hamkeep doctor` checks it.
# Paths are taken from this file's folder. A key that is commented out shows its default.

accounts:

# target_precision: 0.99   # at least this share of what is moved should be spam
# max_ham_loss: 0.001      # at most this share of good mail should be moved
# allow: []                # addresses and domains whose mail is never moved
# block: []                # addresses and domains whose mail is spam
# report:                  # the weekly report, which is put in your inbox
#   day: mon
#   time: 08:00
"""
_PATH_KEYS = ("ca_file", "password_file", "ham", "spam")


def with_account(text: str, path: Path, account: dict[str, Any]) -> str:
    """The text with one more account. Refuses rather than change what else it says."""
    newline = "\r\n" if "\r\n" in text else "\n"
    if text and not text.endswith("\n"):
        text += newline
    before = parse(text, path)
    edited = _add_account(text, before.root, account, newline)
    try:
        after = parse(edited, path).data
    except UsageError:
        after = None
    added = parse(_entry(account), path).data
    if isinstance(before.data, dict):
        earlier = before.data.get("accounts", [])
        if isinstance(earlier, list) and after == {**before.data, "accounts": earlier + added}:
            return edited
    raise UsageError(
        f"The layout of {path} is too unusual to add to it safely. "
        f"Add this under `accounts:` by hand:\n{_entry(account)}"
    )


def for_another_folder(text: str, path: Path, state_dir: Path) -> str:
    """The text with its paths made absolute, and with any `state_dir` changed to this one."""
    root = parse(text, path).root
    changes = {node: resolve(Path(node.value), path) for node in _paths_in(root, is_path=False)}
    if (found := child(root, "state_dir")) and found[1].value:
        changes[found[1]] = state_dir
    for node in sorted(changes, key=lambda node: node.start_mark.index, reverse=True):
        if str(changes[node]) != node.value:
            start, end = node.start_mark.index, node.end_mark.index
            anchor = text[start:end].split()[0] + " " if text[start] == "&" else ""
            quoted = json.dumps(str(changes[node]), ensure_ascii=False)
            text = text[:start] + anchor + quoted + text[end:]
    return text


def _paths_in(node: yaml.Node | None, is_path: bool) -> Iterator[yaml.Node]:
    if isinstance(node, yaml.MappingNode):
        for key, value in node.value:
            yield from _paths_in(value, key.value in _PATH_KEYS)
    elif isinstance(node, yaml.SequenceNode):
        for item in node.value:
            yield from _paths_in(item, is_path)
    elif node and is_path and not node.tag.endswith(":null"):
        yield node


def _add_account(text: str, root: yaml.Node | None, account: dict[str, Any], newline: str) -> str:
    found = child(root, "accounts")
    if found is None:
        return text + ("accounts:\n" + _entry(account, indent=2)).replace("\n", newline)
    key, accounts = found
    if isinstance(accounts, yaml.SequenceNode) and accounts.flow_style:
        at = accounts.value[-1].end_mark.index if accounts.value else accounts.end_mark.index - 1
        item = json.dumps(account, ensure_ascii=False)
        return text[:at] + (", " if accounts.value else "") + item + text[at:]
    lines = text.splitlines(keepends=True)
    if isinstance(accounts, yaml.SequenceNode):
        first = next(line for line in lines[key.start_mark.line :] if line.lstrip()[:1] == "-")
        end, indent = accounts.end_mark.line, len(first) - len(first.lstrip())
        # Comments at the margin lead into what follows the list.
        while not lines[end - 1].strip() or lines[end - 1].startswith("#"):
            end -= 1
    else:
        end, indent = key.start_mark.line + 1, key.start_mark.column + 2
    lines.insert(end, _entry(account, indent).replace("\n", newline))
    return "".join(lines)


def _entry(account: Mapping[str, Any], indent: int = 0) -> str:
    dumped = yaml.safe_dump([account], sort_keys=False, allow_unicode=True, width=10_000)
    remarked = re.sub(
        r"(?m)^  dry_run: .*", r"\g<0>   # true: record verdicts, move nothing", dumped
    )
    return textwrap.indent(remarked, " " * indent)
