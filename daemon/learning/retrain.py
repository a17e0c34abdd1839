"""Training an account's next model, and choosing between it and the current one.

This imports scikit-learn, so the resident daemon runs it in a child process.
"""

from collections.abc import Iterator
from itertools import chain

from hamkeep.config.errors import StillLearning
from hamkeep.config.locks import locked
from hamkeep.daemon.account import AccountState
from hamkeep.daemon.formatting import count
from hamkeep.daemon.learning import examples
from hamkeep.daemon.learning.known_mail import known_good_mail, would_move
from hamkeep.daemon.learning.mass_moves import check_mass_moves
from hamkeep.daemon.learning.provider_junk import score_provider_junk
from hamkeep.daemon.learning.schedule import current_inputs
from hamkeep.daemon.learning.senders import keep_routes_current
from hamkeep.daemon.learning.shared_spam import (
    choose_shared,
    count_on_offer,
    has_learned_withdrawn_spam,
)
from hamkeep.daemon.rules.brake import is_suspect
from hamkeep.daemon.rules.mass_moves import believed
from hamkeep.daemon.rules.sender_history import boundary_of
from hamkeep.daemon.store.held_out import HeldOutScore
from hamkeep.daemon.store.metadata import TrainingInputs
from hamkeep.trainer.scoring.model import Model
from hamkeep.trainer.training.comparison import clearly_worse
from hamkeep.trainer.training.examples import Example, LabelSource, NotEnoughMail
from hamkeep.trainer.training.pipeline import Training, train

_LOCK = "training.lock"  # One for all accounts, as a training can take a gigabyte of memory.
_MOST_COMPARED = 2000


def retrain(state: AccountState) -> str:
    """Returns what came of it, in words."""
    with locked(state.config.state_dir / _LOCK):
        inputs = current_inputs(state)
        keep_routes_current(state.store, state.clock())
        check_mass_moves(state.store)
        score_provider_junk(state.store)
        examples.check_trash(state)
        on_offer = count_on_offer(state)
        try:
            outcome = _train_and_choose(state, inputs)
            # Some of the mail in Trash has only now been given a score.
            if examples.check_trash(state):
                outcome = _train_and_choose(state, inputs)
        except NotEnoughMail:
            if (model := state.usable_model()) is None:
                raise StillLearning(f"It needs {examples.shortage(state)}.") from None
            outcome = _keep_or_give_up(state, model)
        state.store.metadata.training_inputs = inputs
        state.store.metadata.shared_on_offer = on_offer
        return outcome


def restore_previous_model(state: AccountState) -> str:
    """Swap the model with the one before it."""
    with locked(state.config.state_dir / _LOCK):
        model = state.store.models.previous()
        _take(state, model, state.store.metadata.previous_model_at or state.clock())
        state.store.metadata.training_inputs = current_inputs(state)
    return f"restored the model of {model.summary.size_in_words}"


def _train_and_choose(state: AccountState, inputs: TrainingInputs) -> str:
    model_at = state.store.metadata.model_at or 0
    shared, must_unlearn = choose_shared(state), has_learned_withdrawn_spam(state)
    taught: list[int] = []
    unseen: dict[int, Example] = {}

    def own_examples() -> Iterator[Example]:
        for record, example in examples.own_examples(state):
            if record.first_seen > model_at and example.source != LabelSource.OWN_VERDICT:
                unseen[len(taught)] = example
                if len(unseen) > _MOST_COMPARED:
                    del unseen[next(iter(unseen))]
            taught.append(record.id)
            yield example

    training = train(
        chain(own_examples(), examples.outside_examples(state, shared)),
        target_precision=state.config.target_precision,
        max_ham_loss=state.config.max_ham_loss,
        settings=state.config.model,
        boundary=boundary_of(state.store.metadata.boundary),
        inbox_spam_share=examples.inbox_spam_share(state),
    )
    current = None if must_unlearn else _model_to_beat(state, inputs)
    if current and (reason := _why_not(state, training, current, unseen)):
        text = f"kept the current model, as the new one is clearly worse on recent mail: {reason}"
        state.store.incidents.begin("model_rejected", text, state.clock())
        return text
    doubted = set(training.doubted)
    scores = [
        HeldOutScore(message, float(training.held_out[index]), index in doubted)
        for index, message in enumerate(taught)
    ]
    with state.store.transaction():
        state.store.held_out.add(inputs.at, scores)
    _take(state, training.model, inputs.at)
    _note_shared(state, shared, discard_previous=must_unlearn)
    summary = training.model.summary
    outside = len(training.held_out) - len(taught) - (len(shared) if summary.spam_is_shared else 0)
    also = f", and {count(outside, 'outside message')}" if outside > 0 else ""
    text = f"trained on {summary.size_in_words}{also}; threshold {training.model.threshold:.2f}"
    return ". ".join(filter(None, (text, summary.caution)))


def _keep_or_give_up(state: AccountState, model: Model) -> str:
    """With no other model to be had, it stays unless what taught it has been taken back."""
    store, scores = state.store, state.store.held_out.all()
    taken_back = sum(
        scores.get(record.id, 0) > 0 and believed(record).place in ("delivered", "filed")
        for record in store.messages.with_extracts()
        if not record.trashed
    )
    if must_unlearn := has_learned_withdrawn_spam(state):
        why = "the shared spam that it learned has been withdrawn"
    elif taken_back > model.summary.spam / 2:
        why = "you have taken most of what it learned as spam back out of Junk"
    else:
        return "kept the model: too little mail is left to train another"
    with store.transaction():
        store.models.give_up()
        store.metadata.previous_model_at, store.metadata.model_at = store.metadata.model_at, None
        store.incidents.end("brake", state.clock())
    _note_shared(state, [], discard_previous=must_unlearn)
    return f"gave up the model: {why}"


def _note_shared(state: AccountState, learned: list[int], *, discard_previous: bool) -> None:
    """A model that has learned withdrawn mail is not kept for `train --restore` either."""
    if discard_previous:
        state.store.models.discard_previous()
    state.store.metadata.shared_learned = learned


def _why_not(
    state: AccountState, training: Training, current: Model, unseen: dict[int, Example]
) -> str | None:
    mail = known_good_mail(state)
    moved, moved_now = would_move(training.model, mail), would_move(current, mail)
    if is_suspect(moved, moved_now):
        return f"it would move {sum(moved)} of {len(mail)} messages from senders you know"
    return clearly_worse(training, current, unseen)


def _model_to_beat(state: AccountState, inputs: TrainingInputs) -> Model | None:
    """None if the current one is broken, or the user has since asked for another kind."""
    last = state.store.metadata.training_inputs
    if last is None or last.settings != inputs.settings or state.store.incidents.lasting("brake"):
        return None
    return state.usable_model()


def _take(state: AccountState, model: Model, trained_at: float) -> None:
    store = state.store
    with store.transaction():
        store.models.replace(model)
        store.metadata.previous_model_at = store.metadata.model_at or trained_at
        store.metadata.model_at = trained_at
        store.metadata.waiting_for = None
        store.incidents.end("brake", state.clock())
        store.incidents.end("model_rejected", state.clock())
