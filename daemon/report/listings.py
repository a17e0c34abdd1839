"""The lists of messages in a report or digest: their headings, and a note for each message."""

from collections.abc import Sequence
from itertools import filterfalse
from typing import NamedTuple

from hamkeep.daemon.formatting import CORRECTIONS
from hamkeep.daemon.records.messages import Record
from hamkeep.daemon.report.contents import MessageLists, is_settled
from hamkeep.daemon.report.formatting import defused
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
    junk, (impostors, moves) = lists.junk_folder, _impostors_and_others(lists)
    others = len(moves[FIRST_MOVES:])
    listings = [
        _listing(
            f"May be good, but lies in {junk}",
            f"hamkeep did not put these there. Check the sender, and move any that is good to the "
            f"inbox before your provider empties {junk}: some do after a week.",
            lists.good_in_junk,
        ),
        _listing(
            f"Moved to {junk}, the least sure first",
            f"To rescue one, open {junk} and move it to the inbox, before your provider empties "
            "that folder. On a computer, `hamkeep undo` takes its number."
            + (f" Further down: {others:,} more." if others else ""),
            moves[:FIRST_MOVES],
        ),
        _listing(
            f"Impostors, moved to {junk}",
            "These pose as senders you know. If one might be real, ask that sender by another way "
            "before you move it back or follow its links.",
            impostors,
        ),
        _listing(
            "A familiar name on a new address",
            "These were not moved, as people do change their address. If one asks for money or a "
            "password, check with the sender at the address that you know.",
            lists.namesakes,
        ),
        _listing(
            f"Rescued from {junk}",
            "Another filter had junked these, but they come from senders you know. If you do not "
            f"want one, move it back to {junk}.",
            lists.returned,
        ),
        _listing(
            "Would have been moved",
            f"The doubtful ones come first. Flag any that is good, and move spam to {junk}.",
            lists.would_move,
        ),
        _listing(
            "Possible spam still in the inbox",
            f"If it is spam, move it to {junk}, and hamkeep learns from it.",
            lists.spam_in_inbox,
        ),
    ]
    return [listing for listing in listings if listing.rows]


def other_moves(lists: MessageLists) -> list[Listing]:
    advice = "Again the least sure first. Those that you have rescued or deleted come last."
    _, moves = _impostors_and_others(lists)
    listing = _listing("The other moves", advice, moves[FIRST_MOVES:])
    return [listing] if listing.rows else []


def everything(lists: MessageLists) -> list[Listing]:
    return [*to_act_on(lists), *other_moves(lists)]


def _listing(title: str, advice: str, records: Sequence[Record]) -> Listing:
    return Listing(title, advice, [Row(record, _note(record)) for record in records])


def _impostors_and_others(lists: MessageLists) -> tuple[list[Record], list[Record]]:
    """Impostors stand apart, so that nobody takes them for close calls and rescues them."""

    def is_impostor(record: Record) -> bool:
        return record.reason in (Reason.FORGED, Reason.LOOK_ALIKE) and record.correction is None

    return list(filter(is_impostor, lists.moved)), list(filterfalse(is_impostor, lists.moved))


def _note(record: Record) -> str:
    """What has become of it; or else whom it poses as, or a reason other than its score."""
    if record.moved_at is not None and is_settled(record):
        if record.correction:
            return CORRECTIONS[record.correction]
        return "since deleted" if record.deleted_at else "since taken out"
    if record.returned_at is not None:
        return "junked again since" if record.place == "junk" else ""
    if record.namesake and record.reason != Reason.FORGED:
        return f"bears the name of {defused(record.namesake)}"
    if record.place == "junk" and record.moved_at is None and record.route.has_failed:
        return "this address may be forged, as it failed your server's checks"
    if record.called_spam and record.reason != Reason.HIGH_SCORE:
        return record.reason_in_words or ""
    return ""
