"""What an account is doing, read from its store alone."""

from dataclasses import dataclass
from itertools import islice
from typing import Literal

from hamkeep.config.locks import is_locked
from hamkeep.daemon.account import DAEMON_LOCK, AccountState
from hamkeep.daemon.filtering.backlog import unjudged_mail
from hamkeep.daemon.formatting import count
from hamkeep.daemon.learning.examples import shortage
from hamkeep.daemon.learning.schedule import next_training_at
from hamkeep.daemon.records.incidents import OUTAGES, Incident, IncidentKind
from hamkeep.daemon.records.messages import Record
from hamkeep.daemon.records.times import MINUTE
from hamkeep.daemon.report.schedule import next_report_at
from hamkeep.daemon.store import Store
from hamkeep.trainer.scoring.model import Model

Mode = Literal["learning", "filtering", "dry run", "paused", "braked", "honeypot"]

_SHOWN = 5
_POLLS_MISSED = 3
# These are worth telling, but the filter works.
_ADVISORY: tuple[IncidentKind, ...] = (
    "model_rejected",
    "second_filter",
    "trash_unreliable",
    "vanishing",
)
_HELD_UP = (
    "the mailbox has not been checked, so new mail is not judged. Either hamkeep has only just "
    "started, or it is held up: look at its log, and restart it."
)


@dataclass(frozen=True)
class Status:
    name: str
    running: bool
    connected: bool
    mode: Mode
    waiting_for: str | None
    last_poll: float | None
    model: Model | None
    model_is_damaged: bool
    trained_at: float | None
    next_training: float | None
    next_report: float | None
    moves: list[Record]
    rescues: list[Record]
    corrections: list[Record]
    doubted: list[Record]
    problems: list[Incident]

    @property
    def healthy(self) -> bool:
        return self.connected and all(problem.kind in _ADVISORY for problem in self.problems)


def read_status(state: AccountState) -> Status:
    store, model = state.store, state.usable_model()
    running = is_locked(state.folder / DAEMON_LOCK)
    last_poll = store.metadata.last_poll.at
    overdue = state.clock() - _POLLS_MISSED * state.config.poll_seconds - 2 * MINUTE
    is_polling = last_poll is not None and last_poll > overdue and store.metadata.connected
    problems = [each for each in store.incidents.all_lasting() if each.kind != "unjudged"]
    has_outage = any(problem.kind in OUTAGES for problem in problems)
    if running and last_poll and last_poll <= overdue and not has_outage:
        problems.append(Incident(0, "unjudged", _HELD_UP, last_poll, None))
    elif backlog := unjudged_mail(state):
        problems.append(backlog)
    return Status(
        name=state.account.name,
        running=running,
        connected=running and is_polling and not has_outage,
        mode=_mode(state, model),
        waiting_for=None if model or state.account.honeypot else _waiting_for(state, last_poll),
        last_poll=last_poll,
        model=model,
        model_is_damaged=model is None and store.models.path.exists(),
        trained_at=store.metadata.model_at if model else None,
        next_training=next_training_at(state) if model else None,
        next_report=next_report_at(state),
        moves=store.messages.moved(limit=_SHOWN),
        rescues=store.messages.returned(limit=_SHOWN),
        corrections=store.messages.corrected(limit=_SHOWN),
        doubted=_doubted(store),
        problems=problems,
    )


def _doubted(store: Store) -> list[Record]:
    records = map(store.messages.get, store.held_out.doubted())
    untouched = (r for r in records if r.correction is None and r.deleted_at is None)
    return list(islice(untouched, _SHOWN))


def _mode(state: AccountState, model: Model | None) -> Mode:
    if state.account.honeypot:
        return "honeypot"
    if state.store.metadata.paused:
        return "paused"
    if model is None:
        return "learning"
    if state.store.incidents.lasting("brake"):
        return "braked"
    return "dry run" if state.is_dry_run(state.store.metadata.dry_run_requested) else "filtering"


def _waiting_for(state: AccountState, last_poll: float | None) -> str:
    if last_poll is None:
        return "its first look at the mailbox"
    if left := state.store.copies.history_left():
        return f"{count(left, 'older message')} to be read"
    return shortage(state) or "the first training"
