"""`hamkeep train`: make a model, for the configured accounts or from files."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hamkeep.cli.judging import for_each_filtered_account, refuse_both, safe_name
from hamkeep.cli.options import AccountName, ConfigFile
from hamkeep.config.errors import UsageError

if TYPE_CHECKING:
    from hamkeep.config.schema import Config
    from hamkeep.daemon.account import AccountState
    from hamkeep.trainer.training.pipeline import Training

_DOUBTS_SHOWN = 10

IndexFile = Annotated[
    Path | None,
    typer.Option(
        "--index", metavar="FILE", help="A list of files, `spam PATH` or `ham PATH` a line."
    ),
]
HamSources = Annotated[
    list[str] | None, typer.Option("--ham", metavar="SOURCE", help="Good mail. May be repeated.")
]
SpamSources = Annotated[
    list[str] | None, typer.Option("--spam", metavar="SOURCE", help="Spam. May be repeated.")
]


def train(
    model_file: Annotated[
        Path | None,
        typer.Option("--model", metavar="FILE", help="Train from files, and write the model here."),
    ] = None,
    index: IndexFile = None,
    ham: HamSources = None,
    spam: SpamSources = None,
    target_precision: Annotated[
        float | None, typer.Option(metavar="SHARE", help="With --model: as in the config.")
    ] = None,
    max_ham_loss: Annotated[
        float | None, typer.Option(metavar="SHARE", help="With --model: as in the config.")
    ] = None,
    restore: Annotated[
        bool, typer.Option("--restore", help="Go back to the account's previous model.")
    ] = False,
    account: AccountName = None,
    config: ConfigFile = None,
) -> None:
    """Retrain the accounts now, or train a model from files.

    Examples: hamkeep train; hamkeep train --model my.model --ham ~/Maildir --spam junk.mbox
    """
    refuse_both(model_file, account)
    targets = {"target_precision": target_precision, "max_ham_loss": max_ham_loss}
    given = {name: value for name, value in targets.items() if value is not None}
    if model_file and restore:
        raise UsageError("--restore is for an account, and cannot go with --model.")
    if model_file:
        _train_from_files(model_file, labelled_files(index, ham, spam), config, given)
    elif index or ham or spam or given:
        raise UsageError("Training from files needs --model FILE, the place for the new model.")
    else:
        _train_accounts(config, account, restore)


def _train_accounts(config: Path | None, account: str | None, restore: bool) -> None:
    def train_one(state: "AccountState") -> None:
        from hamkeep.daemon.learning.retrain import restore_previous_model, retrain

        outcome = restore_previous_model(state) if restore else retrain(state)
        print(f"{state.account.name}: {outcome}")

    for_each_filtered_account(config, account, train_one)


def _train_from_files(
    model_file: Path, files: list[tuple[bool, str]], config: Path | None, targets: dict[str, float]
) -> None:
    from hamkeep.cli.model_file import require_room_for_model
    from hamkeep.trainer.batch.files import digesting

    require_room_for_model(model_file)
    with digesting(files) as wait_for_digest:
        settings = _with_targets(config_or_defaults(config), targets)
        # These take as long to load as thousands of messages take to read.
        from hamkeep.trainer.features.spelling import dictionary_words
        from hamkeep.trainer.training.dataset import join_batches
        from hamkeep.trainer.training.pipeline import train_on

        dictionary_words()
        digest = wait_for_digest()
    for error in digest.errors:
        print(f"hamkeep: {error}", file=sys.stderr)
    training = train_on(
        join_batches(digest.batches),
        target_precision=settings.target_precision,
        max_ham_loss=settings.max_ham_loss,
        settings=settings.model,
    )
    training.model.save(model_file)
    _report(training, digest.names)
    if digest.errors:
        raise typer.Exit(1)


def _with_targets(config: "Config", targets: dict[str, float]) -> "Config":
    from pydantic import ValidationError

    try:
        config.model_validate({"accounts": (), **targets})
    except ValidationError as error:
        fault = error.errors()[0]
        raise UsageError(f"--{str(fault['loc'][0]).replace('_', '-')}: {fault['msg']}.") from None
    return config.model_copy(update=targets)


def _report(training: "Training", names: list[str]) -> None:
    summary, scores = training.model.summary, training.held_out
    print(
        f"Trained on {summary.size_in_words}; threshold {training.model.threshold:.2f}.\n"
        f"On senders held out of training, it caught {summary.recall:.1%} of the spam and moved "
        f"{summary.ham_loss:.2%} of the good mail: precision {summary.precision:.2%}."
    )
    if summary.clearly_falls_short:
        print("That is short of the targets. More mail, or mending wrong labels, will help.")
    if summary.caution:
        print(summary.caution)
    if training.doubted:
        print(f"Labels that the model doubts ({len(training.doubted):,}), the most doubted first:")
    for index in sorted(training.doubted, key=lambda index: -abs(scores[index]))[:_DOUBTS_SHOWN]:
        doubt = (
            "given as ham, reads like spam"
            if scores[index] > 0
            else "given as spam, reads like ham"
        )
        print(f"  {safe_name(names[index])}: {doubt} ({scores[index]:+.2f})")


def labelled_files(
    index: Path | None, ham: list[str] | None, spam: list[str] | None
) -> list[tuple[bool, str]]:
    """Whether each file is spam, and its name."""
    from hamkeep.trainer.mail.sources import list_files, read_index

    if index and not ham and not spam:
        return [(is_spam, str(file)) for is_spam, file in read_index(index)]
    if ham and spam and not index:
        sources = [(False, source) for source in ham] + [(True, source) for source in spam]
        return [(is_spam, file) for is_spam, source in sources for file in list_files(source)]
    raise UsageError("Give either --index FILE, or both --ham SOURCE and --spam SOURCE.")


def config_or_defaults(given: Path | None) -> "Config":
    """Work on files needs no config, but follows the targets of one that is there."""
    from hamkeep.config.loading import load_config
    from hamkeep.config.paths import config_path
    from hamkeep.config.schema import Config

    if given or os.access(config_path(None), os.R_OK):
        return load_config(given)
    return Config(accounts=())
