"""Opening the accounts that a command is about, and finding a message in them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from hamkeep.cli.console import local_time
from hamkeep.config.errors import HamkeepError, StillLearning, UsageError
from hamkeep.config.loading import load_config, select_accounts
from hamkeep.daemon.account import AccountState, open_account
from hamkeep.daemon.formatting import describe
from hamkeep.daemon.records.messages import Record

_MATCHES_SHOWN = 10


@contextmanager
def open_accounts(config_file: Path | None, name: str | None) -> Iterator[list[AccountState]]:
    """An account whose state cannot be opened is reported once the others have been served."""
    config = load_config(config_file)
    states, faults = [], []
    with ExitStack() as stack:
        for account in select_accounts(config, name):
            try:
                states.append(stack.enter_context(open_account(config, account)))
            except HamkeepError as error:
                faults.append(str(error))
        if not states:
            raise HamkeepError("\n".join(faults))
        yield states
    if faults:
        raise HamkeepError("\n".join(faults))


def for_each(states: Iterable[AccountState], act: Callable[[AccountState], None]) -> None:
    """One account's failure does not stop the others, and is raised once they are done.

    One that is still learning is passed over. That is a failure only if all of them are.
    """
    faults, learning, done = [], [], False
    for state in states:
        try:
            act(state)
            done = True
        except StillLearning as error:
            learning.append(f"{state.account.name}: still learning. {error}")
        except HamkeepError as error:
            faults.append(f"{state.account.name}: {error}")
    if not done:
        faults += learning
    elif learning:
        print("\n".join(learning))
    if faults:
        raise HamkeepError("\n".join(faults))


def the_one(
    found: Sequence[tuple[AccountState, Record]], query: str
) -> tuple[AccountState, Record]:
    """The only match for what the user asked for, or an error that helps to narrow it down."""
    if len(found) == 1:
        return found[0]
    if not found:
        raise UsageError(
            f"found no such message: {query!r}. Give its number from `hamkeep status` or the "
            "report, its Message-ID, or a part of its subject or sender."
        )
    more = ", of which these are the newest" if len(found) > _MATCHES_SHOWN else ""
    lines = [f"  {state.account.name}: {line(record)}" for state, record in found[:_MATCHES_SHOWN]]
    raise UsageError(
        f"{query!r} fits several messages{more}. Give a number, and --account if need be:\n"
        + "\n".join(lines)
    )


def line(record: Record, moment: float | None = None) -> str:
    return f"{local_time(moment or record.received_at)}  {describe(record)}"
