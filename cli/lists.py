"""`hamkeep allow` and `hamkeep block`."""

from email.utils import parseaddr
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hamkeep.cli.options import AccountName, ConfigFile
from hamkeep.config.errors import UsageError
from hamkeep.config.text import printable

if TYPE_CHECKING:
    from hamkeep.config.list_editing import ListName, SenderList
    from hamkeep.config.schema import Config

Entries = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="[ENTRY]...",
        help="An address, or a domain with its subdomains. With none, the list is shown.",
    ),
]
Remove = Annotated[bool, typer.Option("--remove", help="Take the entry off the list.")]
_OTHER: "dict[ListName, ListName]" = {"allow": "block", "block": "allow"}


def allow(
    entries: Entries = None,
    remove: Remove = False,
    account: AccountName = None,
    config_file: ConfigFile = None,
) -> None:
    """Never move mail from a sender, unless it is forged.

    This edits the config, and holds for the next message that arrives.

    Example: hamkeep allow school.example --account home
    """
    _run("allow", entries or [], remove, account, config_file)


def block(
    entries: Entries = None,
    remove: Remove = False,
    account: AccountName = None,
    config_file: ConfigFile = None,
) -> None:
    """Move all mail from a sender to Junk.

    This edits the config, and holds for the next message that arrives.

    Example: hamkeep block offers@shop.example
    """
    _run("block", entries or [], remove, account, config_file)


def _run(
    name: "ListName", typed: list[str], remove: bool, account: str | None, config_file: Path | None
) -> None:
    from hamkeep.config.files import read_text, rewrite
    from hamkeep.config.loading import read_config
    from hamkeep.config.locks import folder_locked
    from hamkeep.config.paths import config_path

    entries = list(dict.fromkeys(map(_entry, typed)))
    if remove and not entries:
        raise UsageError(f"Name the entry to remove. `hamkeep {name}` shows them all.")
    # Not `load_config`: root must stay root, as the system service's user cannot write its config.
    path = config_path(config_file)
    config = read_config(path)
    if not entries:
        _show(name, config, account)
        return
    with folder_locked(path.resolve().parent):
        text = read_text(path, "config")
        edit = _Edit(path, text, account)
        said = edit.remove(name, entries) if remove else edit.add(name, entries)
        if edit.text != text:
            rewrite(path, edit.text)
    print("\n".join(said))


def _entry(typed: str) -> str:
    """Takes an address also as a mail client copies it: `Name <address>` or `mailto:address`."""
    from hamkeep.config.values import normal_sender

    text = parseaddr(typed)[1] if typed.count("<") == 1 else typed
    try:
        return normal_sender(text.strip().removeprefix("mailto:"))
    except ValueError as error:
        raise UsageError(f"The entry '{printable(typed)}' {error}.") from None


def _show(name: "ListName", config: "Config", account: str | None) -> None:
    from hamkeep.config.loading import select_accounts

    lines = list(getattr(config, name))
    for each in select_accounts(config, account):
        lines += [f"{entry}  (for {each.name})" for entry in getattr(each, name)]
    print("\n".join(lines) or f"The {name} list is empty.")


class _Edit:
    """Changes to the general lists, or to one account's. Each returns a line for each entry.

    Reading a long config is slow, so all entries go into the text at once.
    """

    def __init__(self, path: Path, text: str, account: str | None) -> None:
        from hamkeep.config.loading import select_accounts

        self._path = path
        self._take(text)
        self._index: int | None = None
        if account is not None:
            self._index = self._config.accounts.index(select_accounts(self._config, account)[0])

    def add(self, name: "ListName", entries: list[str]) -> list[str]:
        said = [self._on_adding(name, entry) for entry in entries]
        if moved := [entry for entry in entries if self._has(_OTHER[name], entry, self._index)]:
            self._take(self._list(_OTHER[name]).remove(self.text, *moved))
        if new := [entry for entry in entries if not self._has(name, entry, self._index)]:
            self._take(self._list(name).add(self.text, *new))
        return said

    def remove(self, name: "ListName", entries: list[str]) -> list[str]:
        said = [self._on_removing(name, entry) for entry in entries]
        self._take(self._list(name).remove(self.text, *entries))
        return said

    def _on_adding(self, name: "ListName", entry: str) -> str:
        said = []
        if self._has(_OTHER[name], entry, self._index):
            said.append(f"Removed {entry} from {self._title(_OTHER[name], self._index)}.")
        if self._has(name, entry, self._index):
            said.append(f"{entry} is already on {self._title(name, self._index)}.")
        else:
            said.append(f"Added {entry} to {self._title(name, self._index)}.")
        if name == "block" and (elsewhere := self._elsewhere("allow", entry)):
            said.append(f"It is also on {elsewhere}, which wins.")
        return " ".join(said)

    def _on_removing(self, name: "ListName", entry: str) -> str:
        elsewhere = self._elsewhere(name, entry)
        if not self._has(name, entry, self._index):
            hint = f"`hamkeep {name}` shows the entries."
            if elsewhere:
                hint = f"It is on {elsewhere}; --account chooses between them."
            raise UsageError(f"{entry} is not on {self._title(name, self._index)}. {hint}")
        said = f"Removed {entry} from {self._title(name, self._index)}."
        return f"{said} It is still on {elsewhere}." if elsewhere else said

    def _list(self, name: "ListName") -> "SenderList":
        from hamkeep.config.list_editing import SenderList

        return SenderList(self._path, name, self._index)

    def _take(self, text: str) -> None:
        from hamkeep.config.loading import parse_config

        self._config, self.text = parse_config(text, self._path), text

    def _has(self, name: "ListName", entry: str, index: int | None) -> bool:
        owner = self._config if index is None else self._config.accounts[index]
        return entry in getattr(owner, name)

    def _elsewhere(self, name: "ListName", entry: str) -> str:
        """The other lists with this entry that bear on the same accounts."""
        others = range(len(self._config.accounts)) if self._index is None else [None]
        return " and ".join(self._title(name, i) for i in others if self._has(name, entry, i))

    def _title(self, name: "ListName", index: int | None) -> str:
        if index is not None:
            return f"the {name} list of {self._config.accounts[index].name}"
        return f"the {name} list" + " of all accounts" * (len(self._config.accounts) > 1)
