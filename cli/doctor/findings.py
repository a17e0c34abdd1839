"""What a check found."""

import os
from typing import Literal, NamedTuple

import typer

_COLOURS = {"ok": "green", "note": "yellow", "FAIL": "red"}
_TEXT_COLUMN = 21


class Finding(NamedTuple):
    """`text` of a note or a failure ends with the remedy."""

    grade: Literal["ok", "note", "FAIL"]
    topic: str
    text: str

    def show(self) -> None:
        grade = f"{self.grade:<5}"
        if not os.environ.get("NO_COLOR"):
            grade = typer.style(grade, fg=_COLOURS[self.grade])
        text = self.text.replace("\n", "\n" + " " * _TEXT_COLUMN)
        typer.echo(f"  {grade} {self.topic:<12} {text}")
