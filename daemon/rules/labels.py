"""What the model is taught about each message. Pure: labels follow from records and the time."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from hamkeep.daemon.records import WEEK, Record
from hamkeep.trainer.training.examples import LabelSource

# More corrections of one kind than this, at once, can be a slip of the hand.
BULK_SIZE = 50
# One opened message does not make a sender someone whose mail the user reads.
_READ_BEFORE_FAMILIAR = 2


class Label(NamedTuple):
    is_spam: bool
    basis: LabelSource
    source: str


def label_all(
    records: Sequence[Record],
    held_out: Mapping[int, float],
    now: float,
    *,
    learn_from_trash: bool = False,
) -> Iterator[tuple[Record, Label]]:
    familiar = _familiar_senders(records)
    deleted_together = Counter(record.deleted_at for record in records if record.read)
    for record in records:
        score = held_out.get(record.id)
        if _is_deleted_and_uncorrected(record):
            in_bulk = deleted_together[record.deleted_at] > BULK_SIZE
            label = _from_deletion(record, score, in_bulk, learn_from_trash)
        else:
            label = _label(record, score, now, record.sender in familiar)
        if label is not None:
            yield record, label


def bulk_among(corrected: Sequence[Record]) -> list[Record]:
    """Of corrections made at about one time, those that belong to a mass move.

    Junking unread mail contradicts nothing that was learned, however much of it there is.
    """
    rescued = [record for record in corrected if record.correction == "rescued"]
    junked = [record for record in corrected if record.correction == "junked" and record.read]
    return [record for group in (rescued, junked) if len(group) > BULK_SIZE for record in group]


def _label(record: Record, held_out: float | None, now: float, familiar: bool) -> Label | None:
    if record.origin == "own" or record.correction == "taken_back":
        return None
    if record.correction is not None:
        return _from_correction(record, held_out)
    if record.place == "junk":
        if record.moved_at is None:
            return Label(True, LabelSource.PRESUMED, "put in Junk by another filter")
        ripe = now - record.moved_at >= WEEK
        return Label(True, LabelSource.OWN_VERDICT, "moved and not rescued") if ripe else None
    if record.place not in ("delivered", "filed"):
        return None
    if record.is_read_and_kept:
        return Label(False, LabelSource.PRESUMED, "read and kept" if record.read else "filed")
    if familiar and not record.called_spam and now - record.received_at >= WEEK:
        return Label(False, LabelSource.PRESUMED, "unread, from a sender you read")
    return None


def _is_deleted_and_uncorrected(record: Record) -> bool:
    deleted = record.deleted_at is not None and record.place in ("delivered", "filed")
    return deleted and record.correction is None


def _from_deletion(
    record: Record, held_out: float | None, in_bulk: bool, learn_from_trash: bool
) -> Label | None:
    if learn_from_trash and record.trashed:
        source = "deleted after reading" if record.read else "deleted unread"
        return Label(not record.read, LabelSource.PRESUMED, source)
    # People delete both kinds, but clearing out a folder must not take the model's ham away.
    if in_bulk and record.read and held_out is not None and held_out < 0:
        return Label(False, LabelSource.PRESUMED, "read, and cleared out with many others")
    return None


def _from_correction(record: Record, held_out: float | None) -> Label | None:
    is_spam = record.correction in ("junked", "trapped")
    if is_spam and record.place != "junk":
        return None
    if not record.in_bulk:
        return Label(is_spam, LabelSource.CONFIRMED, str(record.correction))
    opinion = record.score if held_out is None else held_out
    if opinion is not None and (opinion > 0) != is_spam:
        return None
    return Label(is_spam, LabelSource.PRESUMED, f"{record.correction} with many others")


def _familiar_senders(records: Sequence[Record]) -> set[str]:
    read = Counter(record.sender for record in records if record.read and record.is_read_and_kept)
    junked = {record.sender for record in records if record.place == "junk"}
    familiar = {sender for sender, count in read.items() if count >= _READ_BEFORE_FAMILIAR}
    return familiar - junked - {""}
