"""Which of the mail that another filter put in Junk goes back to the inbox."""

from collections.abc import Sequence

from hamkeep.daemon.account import AccountState
from hamkeep.daemon.filtering.assessment import Assessment, assess
from hamkeep.daemon.filtering.overrides import Evidence, OverrideLookup
from hamkeep.daemon.learning.examples import labeller_for
from hamkeep.daemon.records.messages import Record
from hamkeep.daemon.store import Store
from hamkeep.trainer.scoring.verdict import is_from_known_sender


def may_rescue(store: Store, assessment: Assessment) -> bool:
    record = assessment.record
    if not assessment.deserves_rescue or not _is_junked_by_another(record):
        return False
    return not _has_other_copy(store, record) and not last_rescue_went_back(store, record.sender)


def why_not_rescued(state: AccountState, record: Record, evidence: Evidence) -> str | None:
    """In words, for a message that another filter put in Junk. None for any other message."""
    if not _is_junked_by_another(record) or record.deleted_at is not None:
        return None
    if not state.account.rescue:
        return "`rescue` is off"
    if rescuable(state, [record]):
        return "it waits for you: `hamkeep preview --apply` brings it back"
    if not evidence.route.authenticated:
        return "your server did not authenticate its sender"
    if not is_from_known_sender(evidence.overrides):
        return "its sender is not allowed, a correspondent or a regular"
    if _has_other_copy(state.store, record):
        return "you have a copy in another folder"
    if last_rescue_went_back(state.store, record.sender):
        return "the last one rescued from this sender went back to Junk"
    return "its score or other evidence says spam"


def good_in_junk(state: AccountState, since: float = 0) -> list[Record]:
    """What another filter junked, is still in Junk, and may be good. Newest first."""
    labeller = labeller_for(state)
    return [
        record
        for record in state.store.messages.in_folders("junk")
        if record.first_seen >= since
        and _is_junked_by_another(record)
        and labeller.may_be_good(record)
    ]


def rescuable(state: AccountState, records: Sequence[Record]) -> list[Record]:
    """Those of the records that pass the test for a rescue, with their scores."""
    found = assess(records, state.store, state.usable_model(), OverrideLookup(state))
    return [each.record for each in found if may_rescue(state.store, each)]


def _is_junked_by_another(record: Record) -> bool:
    """Neither the user nor hamkeep put it there, as far as is known, and it was never rescued."""
    untouched = (record.correction, record.moved_at, record.returned_at, record.before_move)
    return record.place == "junk" and record.origin != "own" and untouched == (None,) * 4


def _has_other_copy(store: Store, record: Record) -> bool:
    copies = store.copies.of(record.id)
    return any(copy.role not in ("junk", "all") for copy in copies if not copy.deleted)


def last_rescue_went_back(store: Store, sender: str) -> bool:
    """Whoever sent it back to Junk, the user or a filter, is not fought over the next one."""
    last = store.messages.last_returned_from(sender)
    if last is None or last.place != "junk":
        return False
    by_hand = (past for past in store.senders.past_mail("sender", sender) if past.fate == "rescued")
    return not any((past.corrected_at or 0) > (last.returned_at or 0) for past in by_hand)
