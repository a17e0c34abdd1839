"""What an account knows of one message, for `hamkeep explain`."""

from typing import NamedTuple

from hamkeep.daemon.account import AccountState
from hamkeep.daemon.records import Record
from hamkeep.daemon.rules.labels import Label, label_all
from hamkeep.trainer.mail.message import Message


class MessageHistory(NamedTuple):
    record: Record
    content: Message | None
    held_out_score: float | None
    # What a training would now be told of it.
    label: Label | None


def history_of(state: AccountState, record: Record) -> MessageHistory:
    store = state.store
    content, score = store.extracts.get(record.id), store.held_out.of(record.id)
    # Reading every record is slow. Unless it was deleted, only its sender's mail bears on a label.
    others = (
        store.messages.with_extracts()
        if record.deleted_at
        else store.messages.from_sender(record.sender, -1)
    )
    labels = label_all(
        others,
        {} if score is None else {record.id: score},
        state.clock(),
        learn_from_trash=state.account.learn_from_trash,
    )
    label = next((label for other, label in labels if other.id == record.id), None)
    return MessageHistory(record, content, score, label)
