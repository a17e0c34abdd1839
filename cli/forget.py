"""`hamkeep forget`."""

from typing import Annotated

import typer

from hamkeep.cli.options import ConfigFile, Yes, config_for_completion
from hamkeep.config.errors import UsageError


def _stored_names(context: typer.Context) -> list[str]:
    from hamkeep.daemon.actions import stored_accounts

    config = config_for_completion(context)
    return list(stored_accounts(config)) if config else []


def forget(
    account: Annotated[
        str,
        typer.Argument(
            metavar="ACCOUNT",
            help="Its name, now or formerly, in the config.",
            autocompletion=_stored_names,
        ),
    ],
    yes: Yes = False,
    config_file: ConfigFile = None,
) -> None:
    """Remove all that is stored about an account.

    That is extracts of mail, models, history and tokens. The mailbox is not touched. Stop the
    daemon first.

    Example: hamkeep forget home
    """
    from hamkeep.cli.console import agreed
    from hamkeep.config.loading import load_config
    from hamkeep.daemon import actions

    folders = actions.stored_accounts(load_config(config_file))
    folder = next((path for name, path in folders.items() if name.lower() == account.lower()), None)
    if folder is None:
        raise UsageError(f"there is no account {account!r}. There are: {', '.join(folders)}.")
    if agreed(f"Remove what is stored in {folder}?", yes=yes):
        actions.forget(folder)
        print(f"Removed what was stored in {folder}. The config and any password file are kept.")
