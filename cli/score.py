"""`hamkeep score`: a score and a verdict for each message."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from hamkeep.cli.options import ConfigFile
from hamkeep.config.errors import UsageError
from hamkeep.config.text import printable


def score(
    sources: Annotated[
        list[str],
        typer.Argument(
            metavar="SOURCE...", help="An .eml file, a folder, a Maildir, an mbox or -."
        ),
    ],
    model_file: Annotated[
        Path | None, typer.Option("--model", metavar="FILE", help="A model from `train --model`.")
    ] = None,
    config: ConfigFile = None,
) -> None:
    """Print name, score and verdict (spam, ham or unsure) for each message.

    Example: hamkeep score --model my.model ~/Maildir
    """
    from hamkeep.trainer.files import score_files
    from hamkeep.trainer.model import Model
    from hamkeep.trainer.sources import UnreadableFile, list_files
    from hamkeep.trainer.verdict import decide

    if model_file is None:
        raise UsageError("Name a model with --model.")
    files = [file for source in sources for file in list_files(source)]
    model = Model.load(model_file)
    failed = False
    for result in score_files(model, files):
        if isinstance(result, UnreadableFile):
            print(f"hamkeep: {result}", file=sys.stderr)
            failed = True
            continue
        name, points = result
        shown = name if name.isprintable() else printable(name, len(name))
        sys.stdout.write(f"{shown}\t{points:.6f}\t{decide(points, model).verdict}\n")
    raise typer.Exit(int(failed))
