"""When an account is to be trained."""

from hamkeep.daemon.account import AccountState
from hamkeep.daemon.learning.examples import shortage
from hamkeep.daemon.learning.shared_spam import has_learned_withdrawn_spam, has_much_more_to_learn
from hamkeep.daemon.records.times import HOUR, MINUTE
from hamkeep.daemon.store.metadata import TrainingInputs

# Corrections act at once through sender history and likeness, so several can share one training.
_AFTER_CORRECTIONS = 15 * MINUTE


def current_inputs(state: AccountState) -> TrainingInputs:
    settings = {"target_precision", "max_ham_loss", "model", "outside_mail", "share_spam"}
    return TrainingInputs(
        state.clock(),
        state.store.metadata.correction_count,
        state.store.copies.history_left() == 0,
        state.config.model_dump_json(include=settings),
    )


def next_training_at(state: AccountState) -> float:
    """For an account that has a model."""
    last, now = state.store.metadata.training_inputs, current_inputs(state)
    if last is None or last.settings != now.settings or last.at > now.at:
        return now.at
    if (now.history_complete and not last.history_complete) or has_learned_withdrawn_spam(state):
        return now.at
    interval = state.config.retrain_hours * HOUR
    if now.correction_count != last.correction_count or has_much_more_to_learn(state):
        interval = min(interval, _AFTER_CORRECTIONS)
    return last.at + interval


def training_is_due(state: AccountState) -> bool:
    if state.account.honeypot:
        return False
    if state.usable_model() is not None:
        return next_training_at(state) <= state.clock()
    return shortage(state) is None


def wait_for_enough_mail(state: AccountState) -> None:
    """While there is too little to train a first model on, say what is missing."""
    store = state.store
    if state.account.honeypot or state.usable_model() or store.copies.history_left():
        return
    if missing := shortage(state):
        # Mail that comes meanwhile must not pile up, to be moved days later by the first model.
        store.messages.pass_over_unscored()
        if missing != store.metadata.waiting_for:
            store.metadata.waiting_for = missing
            state.log.info("learning, and moving nothing by its score: waiting for %s", missing)
