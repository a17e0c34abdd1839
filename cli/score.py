"""`hamkeep score`: a score and a verdict for each message."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hamkeep.cli.judging import (
    AccountKnowledge,
    ModelFile,
    filtered_accounts,
    only_account,
    refuse_both,
    safe_name,
)
from hamkeep.cli.options import AccountName, ConfigFile

if TYPE_CHECKING:
    from hamkeep.trainer.mail.sources import UnreadableFile

    Results = Iterator[tuple[str, float, str] | UnreadableFile]

_FAILED, _NOT_SPAM = 1, 3


def score(
    sources: Annotated[
        list[str],
        typer.Argument(
            metavar="SOURCE", help="An .eml file, a folder, a Maildir, an mbox, or - for stdin."
        ),
    ],
    model_file: ModelFile = None,
    exit_status: Annotated[
        bool,
        typer.Option(
            "--exit-status",
            help="Exit 0 only if all of it is spam, else 3. For procmail and maildrop.",
        ),
    ] = False,
    account: AccountName = None,
    config: ConfigFile = None,
) -> None:
    """Print name, score and verdict (spam, ham or unsure) for each message. Moves nothing.

    Example: hamkeep score --model my.model ~/Maildir
    """
    refuse_both(model_file, account)
    from hamkeep.trainer.features.extraction import batches
    from hamkeep.trainer.mail.sources import UnreadableFile, list_files

    files = [file for source in sources for file in list_files(source)]
    results = _by_model(files, model_file) if model_file else _by_account(files, config, account)
    verdicts, has_failed = set(), False
    for batch in batches(results):
        lines = []
        for result in batch:
            if isinstance(result, UnreadableFile):
                print(f"hamkeep: {result}", file=sys.stderr)
                has_failed = True
            else:
                name, points, verdict = result
                lines.append(f"{safe_name(name)}\t{points:.6f}\t{verdict}\n")
                verdicts.add(verdict)
        print("".join(lines), end="", flush=True)
    if has_failed:
        raise typer.Exit(_FAILED)
    if exit_status and verdicts != {"spam"}:
        raise typer.Exit(_NOT_SPAM)


def _by_model(files: list[str], model_file: Path) -> "Results":
    from hamkeep.trainer.batch.files import score_files
    from hamkeep.trainer.scoring.model import Model
    from hamkeep.trainer.scoring.verdict import decide

    model = Model.load(model_file)
    for result in score_files(model, files):
        yield (*result, decide(result[1], model).verdict) if isinstance(result, tuple) else result


def _by_account(files: list[str], config: Path | None, account: str | None) -> "Results":
    from hamkeep.trainer.batch.files import examine_files
    from hamkeep.trainer.scoring.verdict import decide

    with filtered_accounts(config, account) as states:
        state = only_account(states)
        model, known = state.required_model(), AccountKnowledge(state)
        for result in examine_files(model, files):
            if isinstance(result, tuple):
                name, raw, message, points = result
                yield name, points, decide(points, model, known.overrides(raw, message)).verdict
            else:
                yield result
