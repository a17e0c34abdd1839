"""Training an account's next model, and choosing between it and the current one.

This imports scikit-learn, so the resident daemon runs it in a child process.
"""

from collections.abc import Iterator
from itertools import chain

from hamkeep.config.errors import HamkeepError
from hamkeep.config.files import write_file
from hamkeep.config.locks import locked
from hamkeep.daemon.account import AccountState
from hamkeep.daemon.formatting import count
from hamkeep.daemon.learning import examples
from hamkeep.daemon.learning.schedule import Inputs, current_inputs, last_inputs
from hamkeep.daemon.records import Record
from hamkeep.trainer.scoring.model import Model
from hamkeep.trainer.training.comparison import clearly_worse
from hamkeep.trainer.training.examples import Example, LabelSource, NotEnoughMail
from hamkeep.trainer.training.pipeline import Training, train

_MOST_COMPARED = 2000


def retrain(state: AccountState) -> str:
    """Returns what came of it, in words."""
    with locked(state.config.state_dir / "training.lock"):
        inputs = current_inputs(state)
        try:
            outcome = _train_and_choose(state, inputs)
        except NotEnoughMail:
            if state.usable_model() is None:
                raise
            outcome = "kept the model: too little mail is left to train another"
        state.store.notes.set("training_inputs", inputs)
        return outcome


def restore_previous_model(state: AccountState) -> str:
    """Swap the model with the one before it."""
    if not state.previous_model_path.exists():
        raise HamkeepError("there is no earlier model to restore.")
    with locked(state.config.state_dir / "training.lock"):
        model = Model.load(state.previous_model_path)
        _take(state, model, state.store.notes.get("previous_model_at", state.clock()))
        state.store.notes.set("training_inputs", current_inputs(state))
    return f"restored the model of {_size(model)}"


def _train_and_choose(state: AccountState, inputs: Inputs) -> str:
    model_at = state.store.notes.get("model_at", 0)
    taught: list[int] = []
    unseen: dict[int, Example] = {}

    def own_examples() -> Iterator[Example]:
        for record, example in examples.own_examples(state):
            if record.first_seen > model_at and example.basis != LabelSource.OWN_VERDICT:
                unseen[len(taught)] = example
                if len(unseen) > _MOST_COMPARED:
                    del unseen[next(iter(unseen))]
            taught.append(record.id)
            yield example

    training = train(
        chain(own_examples(), examples.outside_examples(state)),
        target_precision=state.config.target_precision,
        max_ham_loss=state.config.max_ham_loss,
        settings=state.config.model,
        inbox_spam_share=examples.inbox_spam_share(state),
    )
    current = _model_to_beat(state, inputs)
    if current and (reason := clearly_worse(training, current, unseen)):
        text = f"kept the current model, as the new one is clearly worse on recent mail: {reason}"
        state.store.incidents.begin("model_rejected", text, state.clock())
        return text
    _note_held_out(state, training, taught)
    _take(state, training.model, inputs.at)
    outside = len(training.held_out) - len(taught)
    also = f", and {count(outside, 'outside message')}" if outside else ""
    text = f"trained on {_size(training.model)}{also}; threshold {training.model.threshold:.2f}"
    return ". ".join(filter(None, (text, training.model.summary.caution)))


def _model_to_beat(state: AccountState, inputs: Inputs) -> Model | None:
    """None if the current one is broken, or the user has since asked for another kind."""
    last = last_inputs(state)
    if last is None or last.differs_in_kind(inputs) or state.store.incidents.lasting("brake"):
        return None
    return state.usable_model()


def _note_held_out(state: AccountState, training: Training, taught: list[int]) -> None:
    """Give each message that may need one a score from a model that has not seen it."""
    doubted, taught_ids = set(training.doubted), set(taught)
    opinions = [
        (float(training.held_out[index]), index in doubted, message)
        for index, message in enumerate(taught)
    ]
    untaught: list[Record] = [r for r in state.store.messages.corrected() if r.id not in taught_ids]
    for record in untaught:
        if record.in_bulk and (message := state.stored_message(record.id)):
            opinions.append((training.model.score(message), False, record.id))
    with state.store.transaction():
        state.store.messages.replace_opinions(opinions)


def _take(state: AccountState, model: Model, trained_at: float) -> None:
    store = state.store
    if state.usable_model() is not None:
        write_file(state.previous_model_path, state.model_path.read_bytes())
    model.save(state.model_path)
    with store.transaction():
        store.notes.set("previous_model_at", store.notes.get("model_at", trained_at))
        store.notes.set("model_at", trained_at)
        store.notes.set("waiting_for", None)
        store.incidents.end("brake", state.clock())
        store.incidents.end("model_rejected", state.clock())


def _size(model: Model) -> str:
    return f"{model.summary.ham:,} good messages and {model.summary.spam:,} spams"
