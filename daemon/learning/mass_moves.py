"""Asking the model, once, whether it agrees with each message of a mass move."""

from hamkeep.daemon.records.messages import MassMove, Record
from hamkeep.daemon.rules.mass_moves import check_mass_move
from hamkeep.daemon.rules.sender_history import with_fate
from hamkeep.daemon.store import Store
from hamkeep.daemon.store.scores import unbiased_scores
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
                    store.messages.update(record, with_fate(after))


def _checked(store: Store, model: Model, records: list[Record]) -> dict[int, MassMove]:
    learned = {record.id for record in records if store.held_out.of(record.id) is not None}
    return check_mass_move(records, unbiased_scores(store, records), model.threshold, learned)
