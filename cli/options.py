"""Options that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hamkeep.config.errors import HamkeepError

if TYPE_CHECKING:
    from hamkeep.config.schema import Config


def config_for_completion(context: typer.Context) -> "Config | None":
    """The config that the line typed so far means. Completion ignores any fault in it."""
    from hamkeep.config.loading import read_config
    from hamkeep.config.paths import config_path

    try:
        given = context.params.get("config_file") or context.params.get("config")
        return read_config(config_path(given))
    except HamkeepError:
        return None


def _account_names(context: typer.Context) -> list[str]:
    config = config_for_completion(context)
    return [account.name for account in config.accounts] if config else []


ConfigFile = Annotated[
    Path | None,
    typer.Option(
        "--config",
        metavar="FILE",
        help="The config file. Default: $HAMKEEP_CONFIG, else ~/.config/hamkeep/config.yaml.",
    ),
]
AccountName = Annotated[
    str | None,
    typer.Option(
        "--account", metavar="NAME", help="Only this account.", autocompletion=_account_names
    ),
]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
