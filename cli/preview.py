"""`hamkeep preview`."""

from typing import TYPE_CHECKING, Annotated

import typer

from hamkeep.cli.judging import for_each_filtered_account
from hamkeep.cli.options import AccountName, ConfigFile, Yes
from hamkeep.config.errors import HamkeepError

if TYPE_CHECKING:
    from hamkeep.daemon.account import AccountState
    from hamkeep.daemon.session import Session


def preview(
    apply: Annotated[bool, typer.Option("--apply", help="Move it to Junk.")] = False,
    yes: Yes = False,
    account: AccountName = None,
    config_file: ConfigFile = None,
) -> None:
    """Show what would be moved of the mail already in the inbox.

    Each message is scored by a model that has not seen it.

    Example: hamkeep preview --apply
    """
    for_each_filtered_account(config_file, account, lambda state: _preview(state, apply, yes))


def _preview(state: "AccountState", apply: bool, yes: bool) -> None:
    from hamkeep.cli.console import learning_progress
    from hamkeep.daemon.runtime.jobs import TRAINING
    from hamkeep.daemon.runtime.once import learn
    from hamkeep.daemon.session import open_session

    with open_session(state, dry_run=not apply) as session:
        with learning_progress() as progress:
            learn(session, progress)
        if state.usable_model() is None:
            TRAINING.do(state)
        _show(session, apply, yes)


def _show(session: "Session", apply: bool, yes: bool) -> None:
    from hamkeep.cli.accounts import line
    from hamkeep.cli.console import agreed
    from hamkeep.daemon import actions
    from hamkeep.daemon.formatting import count

    spam = actions.preview(session.state)
    print(f"{session.state.account.name}: {count(len(spam), 'message')} would be moved")
    for record in spam:
        print(f"  {record.score:6.2f}  {line(record)}{'  (you have read it)' * record.read}")
    if spam and not apply:
        print("The least certain come first. Flag any to keep, then run `hamkeep preview --apply`.")
    elif spam and agreed("Move these to Junk?", yes=yes):
        moved = actions.apply_preview(session, spam)
        print(f"Moved {count(len(moved), 'message')} to Junk.")
        refusal = actions.move_refusal(session.state)
        if refusal and len(moved) < len(spam):
            raise HamkeepError(refusal)
