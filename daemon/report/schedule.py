"""Which mails are due, from the record of those that went out. Cheap enough for every poll."""

from typing import Literal, NamedTuple

from hamkeep.daemon.account import AccountState
from hamkeep.daemon.records import WEEK, Record
from hamkeep.daemon.report.timetable import Timetable

Notice = Literal["brake", "vanishing"]
Kind = Literal["weekly", "digest"] | Notice

# The incidents that cannot wait for a report, and how soon each may be told again.
_NOTICES: dict[Notice, int] = {"brake": 0, "vanishing": 4 * WEEK}
# A time further ahead than this was noted by a wrong clock, and must not silence the reports.
_HORIZON = 2 * WEEK
_REMEMBERED = 30


class Mailing(NamedTuple):
    """One mail, about the time after `start` up to `end`. A notice has its incident's start."""

    kind: Kind
    start: float
    end: float


def follow_report_settings(state: AccountState) -> None:
    """Record which mails are switched on, and drop the failure of one that is no longer due."""
    for kind in ("weekly", "digest"):
        # Switching one off forgets its start, so that switching it on again sends nothing at once.
        began = _began(state, kind) if _timetable(state, kind) else None
        state.store.metadata.set_mailing_began(kind, began)
    if state.store.incidents.lasting("report_failed") and not report_is_due(state):
        state.store.incidents.end("report_failed", state.clock())


def report_is_due(state: AccountState) -> bool:
    return bool(due(state))


def due(state: AccountState) -> list[Mailing]:
    """The most urgent first."""
    mailings = [*(_notice(state, kind) for kind in _NOTICES), _periodic(state, "weekly")]
    digest = _periodic(state, "digest")
    if digest and moved_during(state, digest):
        mailings.append(digest)
    return [mailing for mailing in mailings if mailing]


def next_report_at(state: AccountState) -> float | None:
    """None if there are no weekly reports; a time in the past if one is overdue."""
    timetable = _timetable(state, "weekly")
    if timetable is None:
        return None
    if overdue := _periodic(state, "weekly"):
        return overdue.end
    return next(timetable.after(max(state.clock(), _quiet_until(state, "weekly", timetable))))


def note_sent(state: AccountState, mailing: Mailing) -> None:
    ends = [*_sent(state, mailing.kind), mailing.end]
    state.store.metadata.set_mailings_sent(mailing.kind, ends[-_REMEMBERED:])


def moved_during(state: AccountState, mailing: Mailing) -> list[Record]:
    """The moves of that time that the user has not corrected."""
    return [
        record
        for record in state.store.messages.moved(mailing.start)
        if mailing.start < (record.moved_at or 0) <= mailing.end and record.correction is None
    ]


def _notice(state: AccountState, kind: Notice) -> Mailing | None:
    incident = None if state.account.honeypot else state.store.incidents.lasting(kind)
    if incident is None:
        return None
    sent = state.store.metadata.mailings_sent(kind)
    told = any(abs(incident.began_at - earlier) <= _NOTICES[kind] for earlier in sent)
    return None if told else Mailing(kind, incident.began_at, incident.began_at)


def _periodic(state: AccountState, kind: Kind) -> Mailing | None:
    """Slots that were missed share one mail, so that every message is reported once."""
    timetable = _timetable(state, kind)
    if timetable is None:
        return None
    slot = next(timetable.until(state.clock()))
    if slot <= _quiet_until(state, kind, timetable):
        return None
    began, sent = _began(state, kind), _sent(state, kind)
    start = max([end for end in sent if end > began], default=next(timetable.until(began)))
    return Mailing(kind, start, slot)


def _quiet_until(state: AccountState, kind: Kind, timetable: Timetable) -> float:
    """A new time zone or day shifts the slots, which must not bring the same week twice."""
    rests = [end + timetable.interval / 2 for end in _sent(state, kind)]
    return max([_began(state, kind), *rests])


def _timetable(state: AccountState, kind: Kind) -> Timetable | None:
    settings = state.config.report
    if state.account.honeypot:
        return None
    if kind == "weekly":
        return Timetable.weekly(settings) if settings.enabled else None
    return Timetable.daily(settings) if settings.daily_digest else None


def _began(state: AccountState, kind: Kind) -> float:
    began = state.store.metadata.mailing_began(kind)
    now = state.clock()
    return now if began is None or began > now + _HORIZON else began


def _sent(state: AccountState, kind: Kind) -> list[float]:
    ends = state.store.metadata.mailings_sent(kind)
    return [end for end in ends if end <= state.clock() + _HORIZON]
