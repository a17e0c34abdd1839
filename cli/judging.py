"""What `score` and `explain` judge mail with: a model file, or an account."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hamkeep.config.errors import UsageError
from hamkeep.config.text import printable

if TYPE_CHECKING:
    from hamkeep.daemon.account import AccountState
    from hamkeep.trainer.message import Message
    from hamkeep.trainer.verdict import Standing

ModelFile = Annotated[
    Path | None,
    typer.Option(
        "--model",
        metavar="FILE",
        help="A model from `hamkeep train --model`. Default: the account's own.",
    ),
]


def prepare(model_file: Path | None, account: str | None) -> None:
    """Check the options, before numpy is loaded."""
    if model_file and account:
        raise UsageError("Give either --model or --account, not both.")
    # Nothing here multiplies large dense matrices, and starting threads for that takes 0.1 s.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


@contextmanager
def filtered_accounts(config: Path | None, name: str | None) -> Iterator[list["AccountState"]]:
    """The accounts that have a model of their own, which a honeypot has not."""
    from hamkeep.cli.accounts import open_accounts

    with open_accounts(config, name) as states:
        filtered = [state for state in states if not state.account.honeypot]
        if not filtered:
            raise UsageError("A honeypot has no model of its own. Name another --account.")
        yield filtered


class AccountKnowledge:
    """One account's model, and what it knows of senders and of earlier corrections."""

    def __init__(self, states: list["AccountState"]) -> None:
        from hamkeep.daemon.standing import Acquaintance

        if len(states) > 1:
            names = ", ".join(state.account.name for state in states)
            raise UsageError(f"Choose one account with --account: {names}.")
        self.model = states[0].required_model()
        self.acquaintance = Acquaintance(states[0])
        self._messages = states[0].store.messages

    def read(self, raw: bytes) -> tuple["Message", "Standing"]:
        from hamkeep.daemon.fingerprint import fingerprint
        from hamkeep.trainer.message import parse

        message, record = parse(raw), self._messages.with_fingerprint(fingerprint(raw))
        return message, self.acquaintance.standing(message, record)


def safe_name(name: str) -> str:
    """A file's name, without the tabs, line ends or escapes that would forge a line of output."""
    return name if name.isprintable() else printable(name, len(name))
