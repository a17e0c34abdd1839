"""Scoring what another filter junked, so that its plain mistakes are not learned as spam."""

from hamkeep.daemon.store import Store
from hamkeep.daemon.store.scores import unbiased_scores
from hamkeep.trainer.features.extraction import batches

_UNPACKED_AT_ONCE = 64


def score_provider_junk(store: Store) -> None:
    """Most of it is scored on arrival, but not what the user had opened or may have moved."""
    if (model := store.models.current()) is None:
        return
    for batch in batches(store.messages.junked_without_a_score(), _UNPACKED_AT_ONCE):
        scores = unbiased_scores(store, batch)
        with store.transaction():
            for record in map(store.messages.get, scores):
                after = record._replace(score=scores[record.id], threshold=model.threshold)
                store.messages.update(record, after)
