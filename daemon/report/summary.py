"""The keeper's summary of all accounts.

It holds names of accounts, counts and fixed words, and nothing else: the text of an incident or an
error can quote someone's subject, sender or folder.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from hamkeep.config.errors import HamkeepError
from hamkeep.config.schema import Account, Config
from hamkeep.daemon.account import AccountState, open_account
from hamkeep.daemon.formatting import count
from hamkeep.daemon.records.times import DAY
from hamkeep.daemon.report import contents, routes
from hamkeep.daemon.report.counting import Tally, tally
from hamkeep.daemon.report.formatting import duration
from hamkeep.daemon.report.problems import UNUSABLE_STATE, problems_in
from hamkeep.daemon.report.sections import Headline


@dataclass(frozen=True)
class AccountSummary:
    name: str
    # As in `Status`, or "stopped" if its server or its state is out of reach.
    mode: str
    period: Tally
    returned: int
    problems: list[str]


@dataclass(frozen=True)
class Summary:
    start: float
    end: float
    # Those with problems first.
    accounts: list[AccountSummary]

    @property
    def headline(self) -> Headline:
        periods = [account.period for account in self.accounts]
        text = (
            f"Of {count(sum(p.judged for p in periods), 'new message')}, hamkeep moved "
            f"{sum(p.moved for p in periods):,}. Known mistakes: "
            f"{count(sum(p.confusion.false_positives for p in periods), 'good message')} called "
            f"spam, and {count(sum(p.confusion.false_negatives for p in periods), 'spam')} missed."
        )
        if returned := sum(account.returned for account in self.accounts):
            text += f" hamkeep rescued {returned:,} that another filter had junked."
        accounts = count(len(self.accounts), "account")
        if troubled := sum(bool(account.problems) for account in self.accounts):
            return Headline("warning", f"Problems in {troubled:,} of {accounts}", text)
        return Headline("good", f"{accounts}, no known problem", text)


def summarise(config: Config, start: float, end: float, now: float) -> Summary:
    accounts = [_account(config, account, start, end, now) for account in config.accounts]
    return Summary(start, end, sorted(accounts, key=lambda account: not account.problems))


def _account(
    config: Config, account: Account, start: float, end: float, now: float
) -> AccountSummary:
    try:
        with open_account(config, account, lambda: now) as state:
            report = contents.figures_only(state, start, end)
            titles = [*_neglect(state), *(problem.title for problem in problems_in(report))]
            mode = "stopped" if routes.is_out_of_reach(account, state) else report.status.mode
            return AccountSummary(account.name, mode, report.period, report.returned, titles)
    except HamkeepError:
        return AccountSummary(account.name, "stopped", tally([], start, end), 0, [UNUSABLE_STATE])


def _neglect(state: AccountState) -> Iterator[str]:
    """An account that no daemon serves records no incident."""
    last_poll = state.store.metadata.last_poll.at
    if last_poll is None:
        yield "hamkeep has not seen this mailbox yet"
    elif state.clock() - last_poll > DAY + state.config.poll_seconds:
        yield f"Last checked {duration(state.clock() - last_poll)} ago"
