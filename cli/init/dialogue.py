"""Questions, which a run with nobody to answer them turns into defaults or errors."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

import typer

from hamkeep.config.errors import HamkeepError, UsageError

_KEY = re.compile(r"`(host|port|security|ca_file)`")
_Answer = TypeVar("_Answer")


@dataclass(frozen=True)
class Dialogue:
    interactive: bool

    def say(self, text: str) -> None:
        typer.echo(text, err=True)

    def ask(
        self,
        question: str,
        option: str,
        take: Callable[[str], _Answer],
        *,
        default: str | None = None,
        hidden: bool = False,
    ) -> _Answer:
        """Asks until `take` accepts the answer. `option` is what would spare the question."""
        if not self.interactive:
            raise UsageError(f"No questions are asked in this run, so give {option}.")
        while True:
            answer = typer.prompt(
                question, default=default, show_default=bool(default), hide_input=hidden, err=True
            )
            try:
                return take(answer if hidden else answer.strip())
            except UsageError as error:
                self.say(str(error))

    def confirm(self, question: str, *, default: bool, unattended: bool) -> bool:
        return typer.confirm(question, default, err=True) if self.interactive else unattended

    def recover_from(self, error: HamkeepError) -> None:
        """Show an error that the next question can mend, or end with it."""
        if not self.interactive:
            raise type(error)(_KEY.sub(lambda key: "--" + key[1].replace("_", "-"), str(error)))
        # There is no config yet whose keys could be checked.
        sentences = re.split(r"(?<=\.) ", str(error))
        self.say(" ".join(sentence for sentence in sentences if not _KEY.search(sentence)))
