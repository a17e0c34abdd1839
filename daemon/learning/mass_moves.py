"""Asking the model, once, whether it agrees with each message of a mass move."""

from hamkeep.daemon.records import MassMove, Record
from hamkeep.daemon.rules.mass_moves import check_mass_move
from hamkeep.daemon.rules.sender_history import fate_of
from hamkeep.daemon.store import Store
from hamkeep.trainer.features.extraction import batches
from hamkeep.trainer.scoring.model import Model

_UNPACKED_AT_ONCE = 64


def check_mass_moves(store: Store) -> None:
    """The answer is kept, since a later model has learned from the move and would only echo it."""
    for batch in batches(store.messages.unchecked_mass_moves(), _UNPACKED_AT_ONCE):
        model = store.models.current()
        checked = _checked(store, model, batch) if model else {}
        with store.transaction():
            for record in map(store.messages.get, [each.id for each in batch]):
                if record.mass_move == "unchecked":
                    outcome = checked.get(record.id, "unsure") if model else "no_model"
                    after = record._replace(mass_move=outcome)
                    store.messages.update(record, after._replace(fate=fate_of(after)))


def _checked(store: Store, model: Model, records: list[Record]) -> dict[int, MassMove]:
    held_out = {r.id: score for r in records if (score := store.held_out.of(r.id)) is not None}
    unlearned = {
        r.id: content
        for r in records
        if r.id not in held_out and (content := store.extracts.get(r.id))
    }
    scores = held_out | dict(zip(unlearned, model.score_all(unlearned.values()), strict=True))
    return {
        record.id: check_mass_move(
            record, scores[record.id], model.threshold, record.id in held_out
        )
        for record in records
        if record.id in scores
    }
