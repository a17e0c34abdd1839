"""Scoring stored messages and gathering the evidence on them. Nothing is saved or moved here."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hamkeep.daemon.filtering.overrides import Evidence, OverrideLookup
from hamkeep.daemon.records.messages import Record
from hamkeep.daemon.store import Store
from hamkeep.trainer.features.extraction import batches
from hamkeep.trainer.scoring.model import Model
from hamkeep.trainer.scoring.verdict import decide, deserves_rescue

_UNPACKED_AT_ONCE = 64  # Python keeps much of the memory that it once needed.


class Assessment(NamedTuple):
    # With its score and verdict. One whose content is no longer stored gets neither.
    record: Record
    deserves_rescue: bool = False


def assess(
    records: Sequence[Record], store: Store, model: Model | None, lookup: OverrideLookup
) -> Iterator[Assessment]:
    lookup.refresh()
    for batch in batches(records, _UNPACKED_AT_ONCE):
        stored = {r.id: message for r in batch if (message := store.extracts.get(r.id))}
        scores = dict(zip(stored, model.score_all(stored.values()), strict=True)) if model else {}
        # Read anew, as the refresh may have changed their routes.
        for record in [store.messages.get(each.id) for each in batch]:
            if record.id not in stored:
                yield Assessment(record)
                continue
            # The model's own score says little about a message that it was trained on.
            held_out = store.held_out.of(record.id) if model else None
            score = scores.get(record.id) if held_out is None else held_out
            yield _assessed(record, score, model, lookup.evidence(stored[record.id], record))


def _assessed(
    record: Record, score: float | None, model: Model | None, evidence: Evidence
) -> Assessment:
    reason = decide(score, model, evidence.overrides)
    record = record._replace(
        score=score,
        threshold=model.threshold if model else None,
        verdict=reason.verdict.value,
        reason=reason.value,
        namesake=evidence.namesake,
    )
    authenticated = evidence.route.authenticated
    return Assessment(
        record, deserves_rescue(score, model, evidence.overrides, authenticated=authenticated)
    )
