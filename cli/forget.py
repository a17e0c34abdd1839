"""`hamkeep forget`."""

import sys
from typing import Annotated

import typer

from hamkeep.cli.options import ConfigFile, Yes


def forget(
    account: Annotated[str, typer.Argument(help="The account's name in the config.")],
    yes: Yes = False,
    config_file: ConfigFile = None,
) -> None:
    """Remove all that is stored about an account: extracts of mail, models, history and tokens.

    The mailbox is not touched. Stop the daemon first.

    Example: hamkeep forget home
    """
    from hamkeep.config.loading import load_config, select_accounts
    from hamkeep.daemon import controls

    config = load_config(config_file)
    (chosen,) = select_accounts(config, account)
    folder = config.state_folder(chosen)
    if not yes and sys.stdin.isatty():
        typer.confirm(f"Remove {folder}?", abort=True)
    controls.forget(config, chosen)
    print(f"Removed {folder}.")
