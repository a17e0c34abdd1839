"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

ConfigFile = Annotated[
    Path | None,
    typer.Option(
        "--config",
        metavar="FILE",
        help="The config file. Default: $HAMKEEP_CONFIG, else ~/.config/hamkeep/config.yaml.",
    ),
]
AccountName = Annotated[
    str | None, typer.Option("--account", metavar="NAME", help="Only this account.")
]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
