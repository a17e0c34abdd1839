"""`hamkeep train`: make a model from files."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hamkeep.cli.options import ConfigFile
from hamkeep.config.errors import UsageError

if TYPE_CHECKING:
    from hamkeep.config.schema import Config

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
        Path | None, typer.Option("--model", metavar="FILE", help="Where to write the model.")
    ] = None,
    index: IndexFile = None,
    ham: HamSources = None,
    spam: SpamSources = None,
    config: ConfigFile = None,
) -> None:
    """Train a model, threshold included.

    Example: hamkeep train --model my.model --ham ~/Maildir --spam junk.mbox
    """
    if model_file is None:
        raise UsageError("Name a model with --model.")
    from hamkeep.trainer.files import digesting

    with digesting(labelled_files(index, ham, spam)) as batches:
        # These take as long to load as thousands of messages take to read.
        from hamkeep.trainer.dataset import join_batches
        from hamkeep.trainer.training import train_on

        settings = config_or_defaults(config)
        dataset = join_batches(list(batches))
    model = train_on(
        dataset,
        target_precision=settings.target_precision,
        max_ham_loss=settings.max_ham_loss,
        settings=settings.model,
    ).model
    model.save(model_file)
    print(f"Trained on {model.summary.ham:,} good messages and {model.summary.spam:,} spams.")


def labelled_files(
    index: Path | None, ham: list[str] | None, spam: list[str] | None
) -> list[tuple[bool, str]]:
    """Whether each file is spam, and its name."""
    from hamkeep.trainer.sources import list_files, read_index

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
