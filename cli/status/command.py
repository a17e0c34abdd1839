"""The command and its options."""

import typer

from hamkeep.cli.options import AccountName, AsJson, ConfigFile


def status(
    as_json: AsJson = False, account: AccountName = None, config_file: ConfigFile = None
) -> None:
    """Show what each account is doing.

    Exits with 1 unless the daemon is running and connected and nothing is wrong.

    Example: hamkeep status --json
    """
    from hamkeep.cli.accounts import open_accounts
    from hamkeep.cli.status import view
    from hamkeep.daemon.report.status import read_status

    with open_accounts(config_file, account) as states:
        statuses = [read_status(state) for state in states]
    print(view.as_json(statuses) if as_json else view.as_text(statuses))
    raise typer.Exit(0 if all(each.healthy for each in statuses) else 1)
