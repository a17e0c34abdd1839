"""`hamkeep preview`."""

from typing import TYPE_CHECKING, Annotated

import typer

from hamkeep.cli.judging import for_each_filtered_account
from hamkeep.cli.options import AccountName, ConfigFile, Yes
from hamkeep.config.errors import HamkeepError, StillLearning

if TYPE_CHECKING:
    from hamkeep.daemon.account import AccountState
    from hamkeep.daemon.records.messages import Record
    from hamkeep.daemon.session import Session


def preview(
    apply: Annotated[bool, typer.Option("--apply", help="Move it.")] = False,
    yes: Yes = False,
    account: AccountName = None,
    config_file: ConfigFile = None,
) -> None:
    """Show the spam that is already in the inbox, and the good mail already in Junk.

    Each message is scored by a model that has not seen it.

    Example: hamkeep preview --apply
    """
    for_each_filtered_account(config_file, account, lambda state: _preview(state, apply, yes))


def _preview(state: "AccountState", apply: bool, yes: bool) -> None:
    from hamkeep.cli.console import learning_progress
    from hamkeep.daemon import actions
    from hamkeep.daemon.runtime.jobs import TRAINING
    from hamkeep.daemon.runtime.once import learn
    from hamkeep.daemon.session import open_session

    with open_session(state, dry_run=not apply) as session:
        with learning_progress() as progress:
            learn(session, progress)
        try:
            if state.usable_model() is None:
                TRAINING.do(state)
        except StillLearning:
            # The lists and the senders' histories need no model.
            if not (actions.preview(state) or actions.preview_rescues(state)):
                raise
        _show(session, apply, yes)


def _show(session: "Session", apply: bool, yes: bool) -> None:
    from hamkeep.cli.accounts import line
    from hamkeep.daemon import actions
    from hamkeep.daemon.formatting import count

    name = session.state.account.name
    spam = actions.preview(session.state)
    print(f"{name}: {count(len(spam), 'message')} would be moved")
    for record in spam:
        score = "" if record.score is None else f"{record.score:.2f}"
        print(f"  {score:>6}  {line(record)}{'  (you have read it)' * record.read}")
    if spam and not apply:
        print("The least certain come first. Flag any to keep, then run `hamkeep preview --apply`.")
    elif spam:
        _apply(session, spam, "to Junk", yes)

    if good := actions.preview_rescues(session.state):
        print(f"{name}: {count(len(good), 'message')} would be rescued from Junk")
        print("\n".join(f"  {line(record)}: {record.reason_in_words}" for record in good))
        if apply:
            _apply(session, good, "to the inbox", yes)
        else:
            print("Delete any that you do not want back, then run `hamkeep preview --apply`.")


def _apply(session: "Session", records: "list[Record]", where: str, yes: bool) -> None:
    from hamkeep.cli.console import agreed
    from hamkeep.daemon import actions
    from hamkeep.daemon.formatting import count

    if agreed(f"Move these {where}?", yes=yes):
        moved = actions.apply_preview(session, records)
        print(f"Moved {count(len(moved), 'message')} {where}.")
        refusal = actions.move_refusal(session.state)
        if refusal and len(moved) < len(records):
            raise HamkeepError(refusal)
