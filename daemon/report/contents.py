"""Gathering what a report says, from an account's store alone."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise

from hamkeep.config.schema import Config
from hamkeep.config.text import printable
from hamkeep.daemon.account import AccountState
from hamkeep.daemon.filtering.rescue import good_in_junk
from hamkeep.daemon.records.incidents import Incident
from hamkeep.daemon.records.messages import Record
from hamkeep.daemon.records.times import WEEK
from hamkeep.daemon.report.counting import Outcome, Tally, outcome_of, tally, would_have_moved
from hamkeep.daemon.report.status import Status, read_status
from hamkeep.daemon.report.timetable import Timetable
from hamkeep.trainer.scoring.verdict import Reason, Verdict

WEEKS_SHOWN = 12
# Much old mail can seem to be in the wrong folder, and it would be listed again every week.
_MOST_OLD = 10
# The score has no say in these verdicts. They rank after all others, the surest last.
_SURE_REASONS = (Reason.LOOK_ALIKE, Reason.FORGED, Reason.UNWANTED, Reason.BLOCKED)


@dataclass(frozen=True)
class MessageLists:
    """The messages that a report or digest names, each list with the most urgent first."""

    junk_folder: str
    moved: Sequence[Record] = ()
    # Rescued by hamkeep from another filter.
    returned: Sequence[Record] = ()
    namesakes: Sequence[Record] = ()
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
    # How many messages hamkeep rescued in the period. They are no part of its figures.
    returned: int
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


def digest(state: AccountState, start: float, end: float) -> MessageLists:
    """What went into Junk or came out of it in that time, and the user has not corrected."""
    moved = [r for r in state.store.messages.moved(start) if start < (r.moved_at or 0) <= end]
    return MessageLists(
        _junk_folder(state),
        moved=_least_sure_first(r for r in moved if r.correction is None),
        returned=[r for r in _returned(state, start, end) if r.place != "junk"],
        good_in_junk=[r for r in _likely_good(good_in_junk(state)) if start < r.first_seen <= end],
    )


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
        returned=len(_returned(state, start, edges[0])),
        weeks=[count(*week) for week in pairwise(reversed(edges))],
        incidents=state.store.incidents.since(start),
        lists=_lists(state, start, judged) if with_lists else MessageLists(_junk_folder(state)),
        marks_spam_read=state.account.mark_spam_read,
    )


def _lists(state: AccountState, start: float, judged: Sequence[Record]) -> MessageLists:
    store = state.store
    moved = store.messages.moved(start)
    recent = [r for r in judged if (r.judged_at or 0) > start and r.deleted_at is None]
    in_inbox = [r for r in recent if r.place == "delivered" and r.correction is None]
    would_move = _least_sure_first(filter(would_have_moved, in_inbox))
    namesakes = [r for r in recent if r.namesake and r.place in ("delivered", "filed")]
    listed = {r.id for r in (*moved, *would_move)}
    namesakes = [r for r in namesakes if r.id not in listed]
    listed |= {r.id for r in namesakes}
    suspects = [r for r in in_inbox if _is_suspect(r) and r.id not in listed]
    listed |= {r.id for r in suspects}
    doubted = [store.messages.get(id_) for id_ in store.held_out.doubted() if id_ not in listed]
    doubted = [r for r in doubted if _is_untouched(r) and r.returned_at is None]
    suspects += [r for r in doubted if r.place == "delivered"][:_MOST_OLD]
    in_junk = _likely_good([*good_in_junk(state), *(r for r in doubted if r.place == "junk")])
    return MessageLists(
        _junk_folder(state),
        moved=sorted(_least_sure_first(moved), key=is_settled),
        returned=store.messages.returned(start),
        namesakes=namesakes,
        would_move=sorted(would_move, key=lambda r: outcome_of(r) is Outcome.CAUGHT),
        good_in_junk=[r for r in in_junk if r.first_seen > start]
        + [r for r in in_junk if r.first_seen <= start][:_MOST_OLD],
        spam_in_inbox=sorted(suspects, key=_margin, reverse=True),
    )


def _is_suspect(in_inbox: Record) -> bool:
    """Unsure mail that the user has read and kept is nearly always good."""
    is_unsure = in_inbox.verdict == Verdict.UNSURE
    return in_inbox.called_spam or (is_unsure and not in_inbox.is_read_and_kept)


def _likely_good(in_junk: Iterable[Record]) -> list[Record]:
    """Each once. An impostor's mail can score as good mail, and must not be recommended."""
    return list({record.id: record for record in in_junk if not record.called_spam}.values())


def _returned(state: AccountState, start: float, end: float) -> list[Record]:
    return [r for r in state.store.messages.returned(start) if start < (r.returned_at or 0) <= end]


def _junk_folder(state: AccountState) -> str:
    """The name that a mail app shows: "Spam" for "[Gmail]/Spam" or "INBOX.Spam"."""
    names = [name for name, folder in state.store.folders.all().items() if folder.role == "junk"]
    name = state.account.folders.junk or (names[0] if len(names) == 1 else "Junk")
    return printable(name.rpartition("/")[2].removeprefix("INBOX."), 40)


def _least_sure_first(records: Iterable[Record]) -> list[Record]:
    ranks: dict[str | None, int] = {reason: rank for rank, reason in enumerate(_SURE_REASONS, 1)}
    return sorted(records, key=lambda r: (ranks.get(r.reason, 0), _margin(r), r.id))


def _is_untouched(record: Record) -> bool:
    return record.correction is None and record.deleted_at is None


def _margin(record: Record) -> float:
    return (record.score or 0) - (record.threshold or 0)
