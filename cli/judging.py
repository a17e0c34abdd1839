"""What commands judge mail with: a model file, or an account."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hamkeep.config.errors import UsageError
from hamkeep.config.text import printable

if TYPE_CHECKING:
    from hamkeep.daemon.account import AccountState
    from hamkeep.trainer.mail.message import Message
    from hamkeep.trainer.scoring.verdict import Overrides

ModelFile = Annotated[
    Path | None,
    typer.Option(
        "--model",
        metavar="FILE",
        help="A model from `hamkeep train --model`. Default: the account's own.",
    ),
]


def refuse_both(model_file: Path | None, account: str | None) -> None:
    if model_file and account:
        raise UsageError("Give either --model or --account, not both.")


@contextmanager
def filtered_accounts(config: Path | None, name: str | None) -> Iterator[list["AccountState"]]:
    """The accounts that have a model of their own, which a honeypot has not."""
    from hamkeep.cli.accounts import open_accounts

    with open_accounts(config, name) as states:
        filtered = [state for state in states if not state.account.honeypot]
        if not filtered:
            raise UsageError("A honeypot has no model of its own. Name another --account.")
        yield filtered


def for_each_filtered_account(
    config: Path | None, name: str | None, act: Callable[["AccountState"], None]
) -> None:
    from hamkeep.cli.accounts import for_each

    with filtered_accounts(config, name) as states:
        for_each(states, act)


def only_account(states: list["AccountState"]) -> "AccountState":
    if len(states) > 1:
        names = ", ".join(state.account.name for state in states)
        raise UsageError(f"Choose one account with --account: {names}.")
    return states[0]


class AccountKnowledge:
    """What one account knows of senders and of earlier corrections."""

    def __init__(self, state: "AccountState") -> None:
        from hamkeep.daemon.filtering.overrides import OverrideLookup

        self.lookup = OverrideLookup(state)
        self.lookup.refresh()
        self._state = state

    def overrides(self, raw: bytes, message: "Message") -> "Overrides":
        from hamkeep.daemon.actions import record_of

        return self.lookup.evidence(message, record_of(self._state, raw)).overrides


def safe_name(name: str) -> str:
    """A file's name, without the tabs, line ends or escapes that would forge a line of output."""
    return name if name.isprintable() else printable(name, len(name))
