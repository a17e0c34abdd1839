"""Gathering what a report says, from an account's store alone."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise

from hamkeep.config.schema import Config
from hamkeep.daemon.account import AccountState
from hamkeep.daemon.records import WEEK, Incident, Record
from hamkeep.daemon.report.counting import (
    Outcome,
    Tally,
    is_checked,
    outcome_of,
    tally,
    would_have_moved,
)
from hamkeep.daemon.report.status import Status, read_status
from hamkeep.daemon.report.timetable import Timetable
from hamkeep.trainer.scoring.verdict import Reason, Verdict

WEEKS_SHOWN = 12


@dataclass(frozen=True)
class Report:
    """The figures are those of `period`; the lists of messages are as of `made_at`."""

    config: Config
    status: Status
    made_at: float
    period: Tally
    # Oldest first. The last is `period`, unless that spans several.
    weeks: list[Tally]
    incidents: list[Incident]
    least_sure: list[Record]
    would_move: list[Record]
    good_in_junk: list[Record]
    spam_in_inbox: list[Record]

    @property
    def revised_weeks(self) -> list[Tally]:
        """The earlier weeks whose mail has been corrected since they were last reported."""
        start = self.period.start
        return [week for week in self.weeks if week.end <= start < week.last_corrected_at]


def last_seven_days(state: AccountState) -> Report:
    now = state.clock()
    return _gather(state, now - WEEK, [now - n * WEEK for n in range(WEEKS_SHOWN + 1)])


def scheduled(state: AccountState, start: float, end: float) -> Report:
    slots = Timetable.weekly(state.config.report).until(end)
    return _gather(state, start, list(islice(slots, WEEKS_SHOWN + 1)))


def least_sure_first(records: Iterable[Record]) -> list[Record]:
    """A blocked sender's mail may score low, but there is no doubt about it."""
    return sorted(records, key=lambda r: (r.reason == Reason.BLOCKED, _margin(r), r.id))


def _gather(state: AccountState, start: float, edges: Sequence[float]) -> Report:
    """`edges` are the limits of the weeks, latest first."""
    judged = state.store.messages.judged(since=min(start, edges[-1]))

    def count(start: float, end: float) -> Tally:
        return tally(judged, start, end, learn_from_trash=state.account.learn_from_trash)

    status = read_status(state)
    recent = [r for r in judged if (r.judged_at or 0) > start and _is_untouched(r)]
    moved = [r for r in state.store.messages.moved(start) if _is_untouched(r) and r.place == "junk"]
    in_inbox = [r for r in recent if r.place == "delivered"]
    would_move = [r for r in in_inbox if would_have_moved(r)]
    doubted = [r for r in status.doubted if not would_have_moved(r)]
    suspects = [r for r in in_inbox if r.verdict != Verdict.HAM and not would_have_moved(r)]
    suspects += [r for r in doubted if r.place == "delivered" and r not in suspects]
    if status.model and status.model.summary.suspects_strangers:
        suspects = []
    return Report(
        config=state.config,
        status=status,
        made_at=state.clock(),
        period=count(start, edges[0]),
        weeks=[count(*week) for week in pairwise(reversed(edges))],
        incidents=state.store.incidents.since(start),
        least_sure=least_sure_first(r for r in moved if not is_checked(r)),
        would_move=sorted(
            least_sure_first(would_move), key=lambda r: outcome_of(r) is Outcome.CAUGHT
        ),
        good_in_junk=[r for r in doubted if r.place == "junk" and r not in moved],
        spam_in_inbox=sorted(suspects, key=_margin, reverse=True),
    )


def _is_untouched(record: Record) -> bool:
    return record.correction is None and record.deleted_at is None


def _margin(record: Record) -> float:
    return (record.score or 0) - (record.threshold or 0)
