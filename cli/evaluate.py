"""`hamkeep evaluate`: measure the classifier on labelled mail."""

import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from hamkeep.cli.evaluation_files import place_for_results
from hamkeep.cli.judging import filtered_accounts, only_account
from hamkeep.cli.options import AccountName, ConfigFile
from hamkeep.cli.train import HamSources, IndexFile, SpamSources, config_or_defaults, labelled_files
from hamkeep.config.errors import UsageError

if TYPE_CHECKING:
    from hamkeep.config.schema import Config
    from hamkeep.trainer.evaluation.corpus import Corpus

_Step = TypeVar("_Step")

PageFile = Annotated[Path, typer.Option("--html", metavar="FILE", help="Where to write the page.")]
JsonFile = Annotated[
    Path, typer.Option("--json", metavar="FILE", help="Where to write the figures and scores.")
]
Start = Annotated[
    int | None,
    typer.Option(
        min=0, metavar="N", help="The replay first learns N messages. Default: a quarter."
    ),
]
Block = Annotated[
    int | None,
    typer.Option(
        min=1, metavar="N", help="The replay retrains every N messages. Default: 20 times in all."
    ),
]
Limit = Annotated[
    int, typer.Option(min=1, metavar="N", help="Study at most N messages: the newest, if known.")
]
TestSet = Annotated[bool, typer.Option(help="Keep a fifth of the mail apart for a final test.")]


def evaluate(
    index: IndexFile = None,
    ham: HamSources = None,
    spam: SpamSources = None,
    account: AccountName = None,
    page_file: PageFile = Path("hamkeep-evaluation.html"),
    json_file: JsonFile = Path("hamkeep-evaluation.json"),
    start: Start = None,
    block: Block = None,
    limit: Limit = 20_000,
    test_set: TestSet = True,
    config: ConfigFile = None,
) -> None:
    """Measure the filter on your account's mail, or on files.

    Prints a summary, and writes a page with charts and a JSON file. Moves no mail.

    Example: hamkeep evaluate --ham ~/Maildir --spam junk.mbox
    """
    page_file = place_for_results(page_file, "--html")
    json_file = place_for_results(json_file, "--json")
    if page_file == json_file:
        raise UsageError("Give --html and --json different files.")
    if not (index or ham or spam):
        corpus, settings = _read_account(config, account, limit)
    elif account:
        raise UsageError("Give either --account or files, not both.")
    else:
        settings = config_or_defaults(config)
        corpus = _read_files(labelled_files(index, ham, spam), index is not None, limit)

    from hamkeep.config.files import write_file
    from hamkeep.trainer.evaluation import output, run

    result = run.evaluate(
        corpus, settings, _track, start=start, block=block, with_test_set=test_set
    )
    print(output.as_summary(result), end="")
    write_file(json_file, output.as_json(result))
    write_file(page_file, output.as_page(result))
    print(f"Charts and the worst mistakes: {page_file}\nEvery figure and score: {json_file}")


def _read_files(files: list[tuple[bool, str]], is_index: bool, limit: int) -> "Corpus":
    from hamkeep.trainer.evaluation.corpus import from_files, has_order

    in_order = is_index and has_order(files)
    return from_files(_track(files, "Reading the mail"), in_order=in_order, limit=limit)


def _read_account(config: Path | None, name: str | None, limit: int) -> tuple["Corpus", "Config"]:
    from hamkeep.daemon.learning.examples import outside_examples, own_examples
    from hamkeep.daemon.learning.shared_spam import choose_shared
    from hamkeep.trainer.evaluation.corpus import CorpusEntry, from_account

    with filtered_accounts(config, name) as states:
        state = only_account(states)
        own = (CorpusEntry(f"#{record.id}", example) for record, example in own_examples(state))
        outside = outside_examples(state, choose_shared(state))
        return from_account(own, outside, limit), state.config


def _track(steps: Sequence[_Step], title: str) -> Iterable[_Step]:
    """A bar on a terminal; elsewhere, a line for each study."""
    if not sys.stderr.isatty():
        print(title, file=sys.stderr)
        return steps
    from rich.console import Console
    from rich.progress import track

    return track(steps, f"{title:<28}", console=Console(stderr=True))
