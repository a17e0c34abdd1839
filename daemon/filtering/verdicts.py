"""Giving new mail its verdict, and deciding whether that verdict is acted on."""

from collections.abc import Collection, Sequence

from hamkeep.daemon.account import AccountState
from hamkeep.daemon.filtering.assessment import assess
from hamkeep.daemon.filtering.overrides import OverrideLookup
from hamkeep.daemon.filtering.rescue import may_rescue
from hamkeep.daemon.learning.known_mail import known_good_mail, would_move
from hamkeep.daemon.records.messages import Record, Stage
from hamkeep.daemon.records.times import WEEK
from hamkeep.daemon.rules import brake
from hamkeep.trainer.scoring.model import Model
from hamkeep.trainer.scoring.verdict import Reason

_BATCH = 2000  # Moving a batch takes some twenty commands, whatever its size.

# A record as it is stored, and as it is to be. It is to be moved if its stage is still `pending`.
Judged = tuple[Record, Record]


class Filter:
    def __init__(self, state: AccountState, *, dry_run: bool) -> None:
        self._state = state
        self._store = state.store
        self._dry_run = dry_run
        self._lookup = OverrideLookup(state)
        self.prepare_some = self._lookup.prepare_some
        self.reconsider_unread_mail = self._lookup.shared.reconsider_unread_mail

    @property
    def may_move(self) -> bool:
        paused = self._store.metadata.paused
        return not (self._dry_run or paused or self._store.incidents.lasting("brake"))

    def judge_pending(self, but: Collection[int]) -> list[Judged]:
        """A batch of the new mail in the inbox, or else of that in Junk. Nothing is saved yet."""
        messages, model = self._store.messages, self._state.usable_model()
        if self.may_move:
            messages.release_held(since=self._state.clock() - WEEK)
        if model:
            messages.release_unscored()
        if delivered := messages.pending("filtered", _BATCH, but):
            return self._judge_delivered(delivered, model)
        if model is None and self._store.metadata.waiting_for is None:
            return []  # The history is still being read, or a model is about to be trained.
        junked = messages.pending("junk", _BATCH, but)
        return self._judge_junked(junked, model) if junked else []

    def _judge_delivered(self, pending: Sequence[Record], model: Model | None) -> list[Judged]:
        now = self._state.clock()
        judged = [
            record._replace(judged_at=now, dry_run=self._dry_run) if record.verdict else record
            for record, _ in assess(pending, self._store, model, self._lookup)
        ]
        if model and self.may_move:
            self._check_brake(judged, model)
        may_move = self.may_move
        return [
            (before, after._replace(stage=_next_stage(after, may_move)))
            for before, after in zip(pending, judged, strict=True)
        ]

    def _judge_junked(self, pending: Sequence[Record], model: Model | None) -> list[Judged]:
        if_rescued: Stage = "pending" if self.may_move else "held"
        judged = []
        for each in assess(pending, self._store, model, self._lookup):
            is_rescued = self._state.account.rescue and may_rescue(self._store, each)
            judged.append(each.record._replace(stage=if_rescued if is_rescued else "done"))
        return list(zip(pending, judged, strict=True))

    def _check_brake(self, judged: Sequence[Record], model: Model) -> None:
        """Try the model on known good mail, if there is any sign that it is broken."""
        newest = [r.score is not None and r.score > model.threshold for r in judged]
        if not any(newest):
            return
        suspects_known_sender = any(
            is_high and record.reason in (Reason.TRUSTED, Reason.REGULAR)
            for record, is_high in zip(judged, newest, strict=True)
        )
        before = self._store.messages.last_over_threshold(brake.WINDOW + brake.USUAL_WINDOW)
        share_in_training = model.summary.spam / (model.summary.spam + model.summary.ham)
        if not (suspects_known_sender or brake.is_surge(newest, before, share_in_training)):
            return
        moved = would_move(model, known_good_mail(self._state))
        if brake.is_broken(moved):
            text = (
                f"moving has stopped: the model calls {sum(moved)} of your last {len(moved)} good "
                "messages spam. Look in Junk (`hamkeep undo --since 1d` takes a day's moves back), "
                "then run `hamkeep train`, or `hamkeep train --restore` for the model before."
            )
            self._store.incidents.begin("brake", text, self._state.clock())
            self._state.log.error("%s", text)


def _next_stage(record: Record, may_move: bool) -> Stage:
    if record.reason == Reason.NO_MODEL:
        return "unscored"
    if may_move:
        return "pending"
    return "held" if record.called_spam else "done"
