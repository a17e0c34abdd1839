"""What the model is taught about each message. Pure: labels follow from records and the time."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from hamkeep.daemon.records.messages import Record
from hamkeep.daemon.records.times import WEEK
from hamkeep.daemon.rules.mass_moves import CLEARLY_GOOD, MASS_SIZE, believed
from hamkeep.daemon.rules.sender_history import SenderHistory
from hamkeep.trainer.training.examples import LabelSource

# Trash stops teaching once it holds this many unread good messages, and they are this share of it.
_GOOD_IN_TRASH, _GOOD_SHARE_OF_TRASH = 3, 0.05


class Label(NamedTuple):
    is_spam: bool
    source: LabelSource
    # In words, such as "read and kept".
    reason: str


@dataclass(frozen=True)
class Labeller:
    now: float
    held_out: Mapping[int, float]
    history_of: Callable[[Record], SenderHistory]
    is_allowed: Callable[[Record], bool] = lambda _: False
    learn_from_trash: bool = False

    def label_all(self, records: Sequence[Record]) -> Iterator[tuple[Record, Label]]:
        deleted_together = Counter((record.deleted_at, bool(record.read)) for record in records)
        for record in records:
            in_mass = deleted_together[record.deleted_at, bool(record.read)] > MASS_SIZE
            if label := self._label(believed(record), in_mass):
                yield record, label

    def may_be_good(self, record: Record) -> bool:
        """Whether its sender or its score speaks against a presumption that it is spam."""
        return _scores_as_good(record) or self.is_allowed(record) or self.history_of(record).vouches

    def trash_holds_good_mail(self, records: Sequence[Record]) -> bool:
        """Whether the user deletes wanted mail unread, so that deleting does not mean spam."""
        unread = [r for r in records if r.trashed and not r.read and _is_merely_deleted(r)]
        good = sum(self.may_be_good(r._replace(score=self._score(r))) for r in unread)
        return good >= max(_GOOD_IN_TRASH, _GOOD_SHARE_OF_TRASH * len(unread))

    def _label(self, record: Record, deleted_in_mass: bool) -> Label | None:
        if record.origin == "own" or record.correction == "taken_back":
            return None
        if record.correction is not None:
            return _from_correction(record)
        if record.place == "junk":
            return self._from_junk(record)
        if record.place not in ("delivered", "filed") or record.marked_junk:
            return None
        if record.deleted_at is not None:
            return self._from_deletion(record, deleted_in_mass)
        if record.is_read_and_kept:
            return Label(False, LabelSource.PRESUMED, "read and kept" if record.read else "filed")
        if not record.called_spam and self.now - record.received_at >= WEEK:
            history = self.history_of(record)
            if history.is_known and history.is_genuine:
                return Label(False, LabelSource.PRESUMED, "unread, from a sender you read")
        return None

    def _from_junk(self, record: Record) -> Label | None:
        if self.may_be_good(record):
            return None
        if record.moved_at is None:
            return Label(True, LabelSource.PRESUMED, "put in Junk by another filter")
        if self.now - record.moved_at >= WEEK:
            return Label(True, LabelSource.OWN_VERDICT, "moved and not rescued")
        return None

    def _from_deletion(self, record: Record, in_mass: bool) -> Label | None:
        score = self._score(record)
        if in_mass and score is not None and (score > 0) == bool(record.read):
            return None  # Like any mass move, it counts only where the model agrees.
        if self.learn_from_trash and record.trashed:
            if record.read:
                return Label(False, LabelSource.PRESUMED, "deleted after reading")
            if not (self.is_allowed(record) or self.history_of(record).vouches):
                return Label(True, LabelSource.PRESUMED, "deleted unread")
        # People delete both kinds, but clearing out a folder must not take the model's ham away.
        if in_mass and record.read and record.id in self.held_out:
            return Label(False, LabelSource.PRESUMED, "read, and cleared out with many others")
        return None

    def _score(self, record: Record) -> float | None:
        return self.held_out.get(record.id, record.score)


def _scores_as_good(record: Record) -> bool:
    if record.score is None:
        return False
    # Providers junk a new shop's sign-in code. Learning that one would move all that follow.
    is_plausible = record.origin == "provider" and (record.read or record.route.authenticated)
    return record.score <= 0 if is_plausible else record.score < CLEARLY_GOOD


def _is_merely_deleted(record: Record) -> bool:
    deleted = record.deleted_at is not None and record.place in ("delivered", "filed")
    return deleted and record.correction is None


def _from_correction(record: Record) -> Label | None:
    is_spam = record.correction in ("junked", "trapped")
    if is_spam and record.place != "junk":
        return None
    if record.mass_move:
        return Label(is_spam, LabelSource.PRESUMED, f"{record.correction} with many others")
    return Label(is_spam, LabelSource.CONFIRMED, str(record.correction))
