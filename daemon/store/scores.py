"""What the model in use makes of stored messages, apart from having been taught them."""

from collections.abc import Sequence

from hamkeep.daemon.records.messages import Record
from hamkeep.daemon.store import Store


def unbiased_scores(store: Store, records: Sequence[Record]) -> dict[int, float]:
    """By message. There are none without a model, nor for mail whose content is gone."""
    model = store.models.current()
    if model is None:
        return {}
    held_out = {r.id: score for r in records if (score := store.held_out.of(r.id)) is not None}
    unlearned = {
        r.id: content
        for r in records
        if r.id not in held_out and (content := store.extracts.get(r.id))
    }
    return held_out | dict(zip(unlearned, model.score_all(unlearned.values()), strict=True))
