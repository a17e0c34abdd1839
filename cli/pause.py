"""`hamkeep pause` and `hamkeep resume`."""

from pathlib import Path

from hamkeep.cli.options import AccountName, ConfigFile


def pause(account: AccountName = None, config_file: ConfigFile = None) -> None:
    """Stop moving mail, and go on learning.

    Example: hamkeep pause --account home
    """
    _set(config_file, account, True, "paused. Nothing is moved until `hamkeep resume`.")


def resume(account: AccountName = None, config_file: ConfigFile = None) -> None:
    """Move spam again.

    That includes what was held back in the last week and is still unread.

    Example: hamkeep resume
    """
    _set(config_file, account, False, "resumed.")


def _set(config_file: Path | None, account: str | None, paused: bool, outcome: str) -> None:
    from hamkeep.cli.accounts import open_accounts
    from hamkeep.daemon.actions import set_paused

    with open_accounts(config_file, account) as states:
        for state in states:
            set_paused(state, paused)
            print(f"{state.account.name}: {outcome}")
