"""When an account is to be trained."""

from typing import NamedTuple

from hamkeep.daemon.account import AccountState
from hamkeep.daemon.learning.examples import shortage
from hamkeep.daemon.records import HOUR, MINUTE

# Corrections act at once through trust and likeness; this lets a run of them share one training.
_AFTER_CORRECTIONS = 15 * MINUTE
# Raise this to have every stored model replaced before it judges more mail.
_METHOD = 2


class Inputs(NamedTuple):
    """What a training had to go on."""

    at: float
    corrections: int
    history_complete: bool
    settings: str
    method: int = 1

    def differs_in_kind(self, other: "Inputs") -> bool:
        return (self.settings, self.method) != (other.settings, other.method)


def current_inputs(state: AccountState) -> Inputs:
    settings = {"target_precision", "max_ham_loss", "model", "outside_mail"}
    return Inputs(
        state.clock(),
        state.store.notes.get("corrections", 0),
        state.store.copies.history_left() == 0,
        state.config.model_dump_json(include=settings),
        _METHOD,
    )


def last_inputs(state: AccountState) -> Inputs | None:
    noted = state.store.notes.get("training_inputs")
    return Inputs(*noted) if noted else None


def awaits_new_method(state: AccountState) -> bool:
    last = last_inputs(state)
    return last is not None and last.method != _METHOD


def next_training_at(state: AccountState) -> float:
    """For an account that has a model."""
    last, now = last_inputs(state), current_inputs(state)
    if last is None or last.differs_in_kind(now) or last.at > now.at:
        return now.at
    if now.history_complete and not last.history_complete:
        return now.at
    interval = state.config.retrain_hours * HOUR
    if now.corrections != last.corrections:
        interval = min(interval, _AFTER_CORRECTIONS)
    return last.at + interval


def training_is_due(state: AccountState) -> bool:
    if state.account.honeypot:
        return False
    if state.usable_model() is not None:
        return next_training_at(state) <= state.clock()
    missing = shortage(state)
    if missing and state.store.copies.history_left() == 0:
        # What comes while there is too little to learn from is history, not a backlog to move.
        state.store.messages.pass_over_waiting()
        if missing != state.store.notes.get("waiting_for"):
            state.store.notes.set("waiting_for", missing)
            state.log.info("learning, and moving nothing: waiting for %s", missing)
    return missing is None
