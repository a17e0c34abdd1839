"""`hamkeep undo`."""

import re
import time
from datetime import datetime
from typing import TYPE_CHECKING, Annotated

import typer

from hamkeep.cli.options import AccountName, ConfigFile, Yes
from hamkeep.config.errors import HamkeepError, UsageError
from hamkeep.config.text import printable

if TYPE_CHECKING:
    from hamkeep.daemon.account import AccountState
    from hamkeep.daemon.records.messages import Record

    Plan = dict[AccountState, list[Record]]

_SECONDS_IN = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800}
_RECENT_MOVES = 200


def undo(
    message: Annotated[
        str | None,
        typer.Argument(
            metavar="MESSAGE",
            help="Its number (without #), Message-ID, or part of its subject or sender.",
        ),
    ] = None,
    since: Annotated[
        str | None,
        typer.Option(
            metavar="TIME",
            help="Take back every move since then: 90m, 12h, 2d, or a local date such as "
            "2027-01-31 08:00. Rescued mail that you have read stays. This teaches nothing.",
        ),
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Only show what would return.")
    ] = False,
    yes: Yes = False,
    account: AccountName = None,
    config_file: ConfigFile = None,
) -> None:
    """Take back one move or rescue, or all since a time.

    With neither, it takes back the last move. What returns is never moved again.

    Examples: hamkeep undo 1207; hamkeep undo --since 12h
    """
    from hamkeep.cli.accounts import for_each, line, open_accounts
    from hamkeep.cli.console import agreed
    from hamkeep.daemon.actions import last_moved_at

    if message and since:
        raise UsageError("give either a message or --since, not both.")
    start = None if since is None else parse_since(since, time.time())
    with open_accounts(config_file, account) as states:
        plan = _plan(states, message, start)
        if not plan:
            print("Nothing to take back.")
            return
        for state, records in plan.items():
            for in_junk, way in ((True, "from"), (False, "to")):
                if chosen := [record for record in records if (record.place == "junk") == in_junk]:
                    print(f"To return {way} Junk in {state.account.name}:")
                    print("\n".join(f"  {line(r, last_moved_at(r))}" for r in chosen))
        is_named = bool(message or since)
        # A shell drops `#1207` as a comment, so the user may have meant another message.
        question = "Go ahead?" if is_named else "No message was named. Take back this last move?"
        if not dry_run and agreed(question, yes=yes, default=is_named):
            for_each(plan, lambda state: _take_back(state, plan[state], in_bulk=since is not None))


def parse_since(text: str, now: float) -> float:
    if span := re.fullmatch(r"(\d+(?:\.\d+)?) ?([smhdw])", text.strip().lower()):
        return now - float(span[1]) * _SECONDS_IN[span[2]]
    try:
        return datetime.fromisoformat(text.strip()).timestamp()
    except ValueError:
        raise UsageError(
            f"cannot read {text!r} as a time. Write 90m, 12h, 2d or 1w, or a date such as "
            "2027-01-31 or '2027-01-31 08:00'."
        ) from None


def _plan(states: "list[AccountState]", query: str | None, start: float | None) -> "Plan":
    from hamkeep.cli.accounts import the_one
    from hamkeep.daemon.actions import copies_to_take_back, last_moved_at, search, undoable

    if start is not None:
        return {state: records for state in states if (records := undoable(state, start))}
    if query is None:
        recent = [(s, record) for s in states for record in undoable(s, limit=_RECENT_MOVES)]
        recent.sort(key=lambda pair: (last_moved_at(pair[1]), pair[1].id))
        return {state: [record] for state, record in recent[-1:]}
    found = [(state, record) for state in states for record in search(state, query)]
    moved = [(state, record) for state, record in found if copies_to_take_back(state, record)]
    if found and not moved:
        raise HamkeepError(f"{query!r} is not in Junk, so there is nothing to take back.")
    state, record = the_one(moved, query)
    return {state: [record]}


def _take_back(state: "AccountState", records: "list[Record]", *, in_bulk: bool) -> None:
    from hamkeep.daemon.actions import take_back
    from hamkeep.daemon.filtering.rescue import last_rescue_went_back
    from hamkeep.daemon.formatting import count
    from hamkeep.daemon.session import open_session

    with open_session(state) as session:
        returned = take_back(session, records, in_bulk=in_bulk)
    print(f"Returned {count(len(returned), 'message')} in {state.account.name}.")
    for sender in sorted({record.sender for record in returned if record.place == "junk"}):
        if last_rescue_went_back(state.store, sender):
            print(f"Mail from {printable(sender)} is not rescued until you rescue one yourself.")
    if left := len(records) - len(returned):
        raise HamkeepError(
            f"{count(left, 'message')} did not return: moved meanwhile, or the server refused."
        )
