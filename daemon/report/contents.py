"""Gathering what a report says, from an account's store alone."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise

from hamkeep.config.schema import Config
from hamkeep.daemon.account import AccountState
from hamkeep.daemon.records import WEEK, Incident, Record
from hamkeep.daemon.report.counting import Outcome, Tally, outcome_of, tally, would_have_moved
from hamkeep.daemon.report.status import Status, read_status
from hamkeep.daemon.report.timetable import Timetable
from hamkeep.trainer.scoring.verdict import Reason, Verdict

WEEKS_SHOWN = 12
# A training can doubt much old mail, which would be listed again every week.
_MOST_DOUBTED = 10
# The score has no say in these verdicts, so they rank before (-1) or after all that it decides.
_SURENESS: dict[str | None, int] = {Reason.BLOCKED: 1}


@dataclass(frozen=True)
class MessageLists:
    """The messages that a report or digest names, each list with the most urgent first."""

    junk_folder: str
    moved: Sequence[Record] = ()
    would_move: Sequence[Record] = ()
    good_in_junk: Sequence[Record] = ()
    spam_in_inbox: Sequence[Record] = ()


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
    lists: MessageLists
    # With this setting, that a moved message is read says nothing.
    marks_spam_read: bool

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


def figures_only(state: AccountState, start: float, end: float) -> Report:
    """A report that names no message."""
    return _gather(state, start, [end], with_lists=False)


def digest(state: AccountState, moved: Iterable[Record]) -> MessageLists:
    return MessageLists(_junk_folder(state), moved=_least_sure_first(moved))


def is_settled(moved: Record) -> bool:
    """Whether a moved message needs no second look: the user has acted on it, or it is gone."""
    return moved.place != "junk" or not _is_untouched(moved)


def _gather(
    state: AccountState, start: float, edges: Sequence[float], *, with_lists: bool = True
) -> Report:
    """`edges` are the limits of the weeks, latest first."""
    judged = state.store.messages.judged(since=min(start, edges[-1]))

    def count(start: float, end: float) -> Tally:
        return tally(judged, start, end, learn_from_trash=state.learns_from_trash)

    return Report(
        config=state.config,
        status=read_status(state),
        made_at=state.clock(),
        period=count(start, edges[0]),
        weeks=[count(*week) for week in pairwise(reversed(edges))],
        incidents=state.store.incidents.since(start),
        lists=_lists(state, start, judged) if with_lists else MessageLists(_junk_folder(state)),
        marks_spam_read=state.account.mark_spam_read,
    )


def _lists(state: AccountState, start: float, judged: Sequence[Record]) -> MessageLists:
    store, model = state.store, state.usable_model()
    moved = store.messages.moved(start)
    recent = [r for r in judged if (r.judged_at or 0) > start and _is_untouched(r)]
    in_inbox = [r for r in recent if r.place == "delivered"]
    would_move = _least_sure_first(filter(would_have_moved, in_inbox))
    listed = {r.id for r in (*moved, *would_move)}
    suspects = [r for r in in_inbox if r.verdict != Verdict.HAM and r.id not in listed]
    listed |= {r.id for r in suspects}
    doubted = [store.messages.get(id_) for id_ in store.held_out.doubted() if id_ not in listed]
    doubted = list(filter(_is_untouched, doubted))
    suspects += [r for r in doubted if r.place == "delivered"][:_MOST_DOUBTED]
    if model and model.summary.suspects_strangers:
        suspects = []
    return MessageLists(
        _junk_folder(state),
        moved=sorted(_least_sure_first(moved), key=is_settled),
        would_move=sorted(would_move, key=lambda r: outcome_of(r) is Outcome.CAUGHT),
        good_in_junk=[r for r in doubted if r.place == "junk"][:_MOST_DOUBTED],
        spam_in_inbox=sorted(suspects, key=_margin, reverse=True),
    )


def _junk_folder(state: AccountState) -> str:
    """The name that a mail app shows: "Spam" for "[Gmail]/Spam" or "INBOX.Spam"."""
    names = [name for name, folder in state.store.folders.all().items() if folder.role == "junk"]
    name = state.account.folders.junk or (names[0] if len(names) == 1 else "Junk")
    return name.rpartition("/")[2].removeprefix("INBOX.")


def _least_sure_first(records: Iterable[Record]) -> list[Record]:
    return sorted(records, key=lambda r: (_SURENESS.get(r.reason, 0), _margin(r), r.id))


def _is_untouched(record: Record) -> bool:
    return record.correction is None and record.deleted_at is None


def _margin(record: Record) -> float:
    return (record.score or 0) - (record.threshold or 0)
