"""The command and its options."""

from typing import Annotated

import typer

from hamkeep.cli.options import AccountName, ConfigFile
from hamkeep.config.errors import UsageError


def login(
    config_file: ConfigFile = None,
    account_name: AccountName = None,
    no_browser: Annotated[
        bool, typer.Option("--no-browser", help="Only print the address to open.")
    ] = False,
) -> None:
    """Sign in to accounts that use OAuth.

    Works over SSH too: the browser may be on another machine.

    Example: hamkeep login --account work
    """
    from hamkeep.cli.login.sign_in import sign_in
    from hamkeep.config.loading import load_config, select_accounts
    from hamkeep.daemon.imap.connection import connect

    config = load_config(config_file)
    accounts = [account for account in select_accounts(config, account_name) if account.oauth]
    if not accounts:
        raise UsageError(
            "Only an account with an `oauth` section signs in this way. "
            "`hamkeep doctor` tries a password."
        )
    for account in accounts:
        sign_in(account, config.state_folder(account), open_browser=not no_browser)
        with connect(account, config.state_folder(account)):
            typer.echo(f"{account.name}: signed in, and the mail server accepts it.")
