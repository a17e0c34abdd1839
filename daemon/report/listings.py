"""The lists of messages in a report or digest: their headings, and a note for each message."""

from collections.abc import Sequence
from typing import NamedTuple

from hamkeep.daemon.formatting import CORRECTIONS
from hamkeep.daemon.records import Record
from hamkeep.daemon.report.contents import MessageLists, is_settled
from hamkeep.trainer.scoring.verdict import Reason

# So many moves stand above the figures. The rest close the report.
FIRST_MOVES = 10


class Row(NamedTuple):
    record: Record
    note: str


class Listing(NamedTuple):
    title: str
    advice: str
    rows: list[Row]


def to_act_on(lists: MessageLists) -> list[Listing]:
    """The most urgent first. All of the advice can be followed in a phone's mail app."""
    junk, others = lists.junk_folder, len(lists.moved[FIRST_MOVES:])
    listings = [
        _listing(
            f"May be good, but lies in {junk}",
            f"hamkeep did not put these there. Move any that is good to the inbox before your "
            f"provider empties {junk}: some do after a week.",
            lists.good_in_junk,
        ),
        _listing(
            f"Moved to {junk}, the least sure first",
            f"To rescue one, open {junk} and move it to the inbox, before your provider empties "
            "that folder. On a computer, `hamkeep undo` takes its number."
            + (f" Further down: {others:,} more." if others else ""),
            lists.moved[:FIRST_MOVES],
        ),
        _listing(
            "Would have been moved",
            f"The doubtful ones come first. Flag any that is good, and move spam to {junk}.",
            lists.would_move,
        ),
        _listing(
            "Probable spam still in the inbox",
            f"If it is spam, move it to {junk}, and hamkeep learns from it.",
            lists.spam_in_inbox,
        ),
    ]
    return [listing for listing in listings if listing.rows]


def other_moves(lists: MessageLists) -> list[Listing]:
    advice = "Again the least sure first. Those that you have rescued or deleted come last."
    listing = _listing("The other moves", advice, lists.moved[FIRST_MOVES:])
    return [listing] if listing.rows else []


def everything(lists: MessageLists) -> list[Listing]:
    return [*to_act_on(lists), *other_moves(lists)]


def _listing(title: str, advice: str, records: Sequence[Record]) -> Listing:
    return Listing(title, advice, [Row(record, _note(record)) for record in records])


def _note(record: Record) -> str:
    """What has become of it, or else why it was called spam if that was not its score."""
    if record.moved_at is not None and is_settled(record):
        if record.correction:
            return CORRECTIONS[record.correction]
        return "since deleted" if record.deleted_at else "since taken out"
    if record.called_spam and record.reason != Reason.HIGH_SCORE:
        return record.reason_in_words or ""
    return ""
