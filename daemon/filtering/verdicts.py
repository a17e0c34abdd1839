"""Giving new mail its verdict, and deciding whether that verdict is acted on."""

from collections.abc import Collection, Sequence
from itertools import islice

from hamkeep.daemon.account import AccountState
from hamkeep.daemon.filtering.overrides import OverrideLookup
from hamkeep.daemon.records import WEEK, Record
from hamkeep.daemon.rules import brake
from hamkeep.daemon.rules.labels import label_all
from hamkeep.trainer.features.extraction import batches
from hamkeep.trainer.scoring.model import Model
from hamkeep.trainer.scoring.verdict import Verdict, decide
from hamkeep.trainer.training.examples import LabelSource

_BATCH = 2000  # Moving a batch takes some twenty commands, whatever its size.
_UNPACKED_AT_ONCE = 64  # Python keeps much of the memory that it once needed.
_SEARCHED_FOR_HAM = 5000


class Filter:
    def __init__(self, state: AccountState, *, dry_run: bool) -> None:
        self._state = state
        self._store = state.store
        self._dry_run = dry_run
        self._lookup = OverrideLookup(state)

    @property
    def may_move(self) -> bool:
        paused = self._store.metadata.paused
        return not (self._dry_run or paused or self._store.incidents.lasting("brake"))

    def judge_pending(self, but: Collection[int]) -> list[tuple[Record, Record]]:
        """Each waiting message's record, before and after its verdict. Nothing is saved yet."""
        if self.may_move:
            self._store.messages.release_held(since=self._state.clock() - WEEK)
        pending = self._store.messages.pending(_BATCH, but)
        model = self._state.usable_model() if pending else None
        if model is None:
            return []
        now = self._state.clock()
        judged = [
            record._replace(judged_at=now, dry_run=self._dry_run) if record.verdict else record
            for record in verdicts_on(pending, self._state, model, self._lookup)
        ]
        if self.may_move:
            self._check_brake(judged, model)
        if not self.may_move:
            judged = [_held(record) for record in judged]
        return list(zip(pending, judged, strict=True))

    def _check_brake(self, judged: Sequence[Record], model: Model) -> None:
        newest = [record.called_spam for record in judged]
        if not any(newest):
            return
        earlier = self._store.messages.last_verdicts(brake.WINDOW + brake.USUAL_WINDOW)
        before = [verdict == Verdict.SPAM for verdict in earlier]
        share_in_training = model.summary.spam / (model.summary.spam + model.summary.ham)
        if not brake.is_surge(newest, before, share_in_training):
            return
        moved = self._known_ham_moved(model)
        if brake.is_broken(moved):
            text = (
                f"moving has stopped: the model calls {sum(moved)} of your last {len(moved)} good "
                "messages spam. Look in Junk (`hamkeep undo --since 1d` takes a day's moves back), "
                "then run `hamkeep train`, or `hamkeep train --restore` for the model before."
            )
            self._store.incidents.begin("brake", text, self._state.clock())
            self._state.log.error("%s", text)

    def _known_ham_moved(self, model: Model) -> list[bool]:
        records = self._store.messages.with_extracts(_SEARCHED_FOR_HAM)
        doubted = set(self._store.held_out.doubted())
        ham = (
            self._store.extracts.get(record.id)
            for record, label in label_all(records, self._store.held_out.all(), self._state.clock())
            if not label.is_spam
            and record.stage == "done"
            and (
                label.basis == LabelSource.CONFIRMED
                or not (record.id in doubted or record.called_spam)
            )
        )
        scores = model.score_all(list(islice(filter(None, ham), brake.HAM_CHECKED)))
        return [decide(score, model).verdict == Verdict.SPAM for score in scores]


def verdicts_on(
    records: Sequence[Record], state: AccountState, model: Model, lookup: OverrideLookup
) -> list[Record]:
    """The records with their verdicts. One whose content is no longer stored gets none."""
    judged = []
    for batch in batches(records, _UNPACKED_AT_ONCE):
        stored = {r.id: message for r in batch if (message := state.store.extracts.get(r.id))}
        scores = dict(zip(stored, model.score_all(list(stored.values())), strict=True))
        for record in batch:
            if record.id in stored:
                # The model's own score says little about a message that it was trained on.
                held_out = state.store.held_out.of(record.id)
                score = scores[record.id] if held_out is None else held_out
                reason = decide(score, model, lookup.overrides(stored[record.id], record))
                record = record._replace(
                    score=score,
                    threshold=model.threshold,
                    verdict=reason.verdict.value,
                    reason=reason.value,
                )
            judged.append(record)
    return judged


def _held(record: Record) -> Record:
    return record._replace(stage="held" if record.called_spam else "done")
