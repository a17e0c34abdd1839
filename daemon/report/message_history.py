"""What an account knows of one message, for `hamkeep explain`."""

from collections import Counter
from typing import NamedTuple

from hamkeep.config.text import printable
from hamkeep.daemon.account import AccountState
from hamkeep.daemon.filtering.overrides import Evidence
from hamkeep.daemon.learning.examples import labeller_for
from hamkeep.daemon.records.messages import Record
from hamkeep.daemon.rules.labels import Label
from hamkeep.daemon.rules.sender_history import Standing
from hamkeep.trainer.mail.domains import normalise_address
from hamkeep.trainer.mail.message import Message


class MessageHistory(NamedTuple):
    record: Record
    content: Message | None
    held_out_score: float | None
    # What a training would now be told of it.
    label: Label | None


def history_of(state: AccountState, record: Record) -> MessageHistory:
    store = state.store
    record = store.messages.get(record.id)  # Its route may just have been worked out anew.
    content, score = store.extracts.get(record.id), store.held_out.of(record.id)
    # A label depends on the messages that were deleted together with this one.
    together = store.messages.deleted_at(record.deleted_at) if record.deleted_at else [record]
    labels = labeller_for(state).label_all(together)
    label = next((label for other, label in labels if other.id == record.id), None)
    return MessageHistory(record, content, score, label)


def sender_in_words(state: AccountState, sender: str, evidence: Evidence) -> str:
    """Such as "a regular: you have kept 30 of their messages"."""
    history, store = evidence.history, state.store
    name = history.group or normalise_address(sender)
    fates = Counter(store.senders.count_fates("sender_group" if history.group else "sender", name))
    counts = {
        "kept": fates["kept"],
        "rescued": fates["rescued"],
        "junked": fates["junked"] + fates["mass_junked"],
    }
    done = ["written to them"] if store.contacts.last_written(name) else []
    done += [f"{verb} {number:,} of their messages" for verb, number in counts.items() if number]
    text = "unwanted" if history.standing == Standing.UNWANTED else f"a {history.standing}"
    if history.group:
        text += f" (going by {printable(history.group)})"
    text += f": you have {' and '.join(done)}" if done else ": you have no history with them"
    if not history.is_genuine:
        return f"{text}; but this message does not seem to be from them"
    return text + ("; this message is authenticated" if evidence.route.authenticated else "")
