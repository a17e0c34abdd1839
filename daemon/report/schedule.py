"""Which mails are due, from the record of those that went out. Cheap enough for every poll."""

from collections.abc import Iterator
from typing import Literal, NamedTuple, get_args

from hamkeep.daemon.account import AccountState
from hamkeep.daemon.records.incidents import OUTAGES, Incident, IncidentKind
from hamkeep.daemon.records.times import DAY, WEEK
from hamkeep.daemon.report import routes
from hamkeep.daemon.report.timetable import Timetable
from hamkeep.daemon.store.metadata import Metadata
from hamkeep.daemon.store.shared_mail_log import SharedMailLog

Periodic = Literal["weekly", "digest", "summary"]
Notice = Literal["stopped", "brake", "vanishing"]
# `alert`: the keeper's summary, sent out of turn because an account is not being filtered.
Kind = Periodic | Notice | Literal["alert"]
MailLog = Metadata | SharedMailLog

# The incidents that cannot wait for a report: the notice for each, and how long the incident must
# have lasted. Those that can pass by themselves are given a day to do so.
_TOLD: dict[IncidentKind, tuple[Notice, int]] = {
    **dict.fromkeys((*OUTAGES, "move_refused", "folder_refused", "unjudged"), ("stopped", DAY)),
    "login_rejected": ("stopped", 0),
    "brake": ("brake", 0),
    "vanishing": ("vanishing", 0),
}
# Trouble that comes back within this time is not told again.
_QUIET: dict[Notice, int] = {"stopped": DAY, "brake": 0, "vanishing": 4 * WEEK}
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
    for kind in get_args(Periodic):
        # Switching one off forgets its start, so that switching it on again sends nothing at once.
        began = _began(state, kind) if _timetable(state, kind) else None
        state.store.metadata.set_mailing_began(kind, began)
    if state.store.incidents.lasting("report_failed") and not report_is_due(state):
        state.store.incidents.end("report_failed", state.clock())


def report_is_due(state: AccountState) -> bool:
    return bool(due_to_user(state) or due_to_keeper(state))


def due_to_user(state: AccountState) -> list[Mailing]:
    """The most urgent first."""
    untold = {
        notice: incident.began_at
        for notice, incident in _urgent(state)
        if all(abs(incident.began_at - told) > _QUIET[notice] for told in _sent(state, notice))
    }
    mailings = [Mailing(notice, began_at, began_at) for notice, began_at in untold.items()]
    # Reports wait for a connection, as they would lack the user's latest corrections.
    if not routes.is_out_of_reach(state.account, state):
        mailings += filter(None, (_periodic(state, "weekly"), _periodic(state, "digest")))
    if mailings and routes.is_open(routes.to_user(state.config, state.account), state):
        return mailings
    return []


def due_to_keeper(state: AccountState) -> list[Mailing]:
    """Any account may send these, so that no one account's trouble can keep them back."""
    mailings = [each for each in (_periodic(state, "summary"), _alert(state)) if each]
    route = routes.to_keeper(state.config, state.account) if mailings else None
    return mailings if route and routes.is_open(route, state) else []


def incident_behind(state: AccountState, notice: Mailing) -> Incident | None:
    """None if it has just ended."""
    wanted = (notice.kind, notice.start)
    return next((each for kind, each in _urgent(state) if (kind, each.began_at) == wanted), None)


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
    _log_of(state, mailing.kind).set_mailings_sent(mailing.kind, ends[-_REMEMBERED:])


def _urgent(state: AccountState) -> Iterator[tuple[Notice, Incident]]:
    for incident in [] if state.account.honeypot else state.store.incidents.all_lasting():
        if incident.kind in _TOLD:
            notice, wait = _TOLD[incident.kind]
            if not wait or state.clock() - incident.began_at >= wait:
                yield notice, incident


def _alert(state: AccountState) -> Mailing | None:
    """One a day at most, since a server that is down stops all of its accounts."""
    keeper = state.config.general.report.summary_to
    stops = [each for notice, each in _urgent(state) if notice != "vanishing"] if keeper else []
    if not stops or routes.user_is_keeper(state.config, state.account):
        return None
    since = max(each.began_at + _TOLD[each.kind][1] for each in stops)
    last_alert = max(_sent(state, "alert"), default=0)
    is_told = since <= max([last_alert, *_sent(state, "summary")])
    if is_told or state.clock() - last_alert < DAY:
        return None
    return Mailing("alert", since, state.clock())


def _periodic(state: AccountState, kind: Periodic) -> Mailing | None:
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


def _quiet_until(state: AccountState, kind: Periodic, timetable: Timetable) -> float:
    """A new time zone or day shifts the slots, which must not bring the same week twice."""
    rests = [end + timetable.interval / 2 for end in _sent(state, kind)]
    return max([_began(state, kind), *rests])


def _timetable(state: AccountState, kind: Periodic) -> Timetable | None:
    own, general = state.config.report, state.config.general.report
    if state.account.honeypot:
        return None
    if kind == "summary":
        return Timetable.weekly(general) if general.summary_to else None
    if kind == "weekly":
        return Timetable.weekly(own) if own.enabled else None
    return Timetable.daily(own) if own.daily_digest else None


def _began(state: AccountState, kind: Periodic) -> float:
    began = state.store.metadata.mailing_began(kind)
    now = state.clock()
    return now if began is None or began > now + _HORIZON else began


def _sent(state: AccountState, kind: Kind) -> list[float]:
    ends = _log_of(state, kind).mailings_sent(kind)
    return [end for end in ends if end <= state.clock() + _HORIZON]


def _log_of(state: AccountState, kind: Kind) -> MailLog:
    is_shared = kind in ("summary", "alert")
    return SharedMailLog(state.config.state_dir) if is_shared else state.store.metadata
