"""The option `mark_spam_read`: setting \\Seen on moved spam, and clearing it again on undo."""

from collections.abc import Sequence

from hamkeep.daemon.imap.client import Client
from hamkeep.daemon.records.moves import Move
from hamkeep.daemon.store import Store


def update_read_marks(
    store: Store, client: Client, landed: Sequence[Move], mark_spam_read: bool
) -> None:
    """For moves of one kind into one folder."""
    target = landed[0].target
    marking = landed[0].kind in ("spam", "preview")
    if marking and not mark_spam_read:
        return
    records = (store.messages.get(move.message) for move in landed)
    uids = []
    # Stored before the flag is set, or the next poll would think that the user had read it.
    with store.transaction():
        for record in records:
            if record.marked_read or (marking and not record.read):
                store.messages.update(record, record._replace(read=marking, marked_read=marking))
                uids += [copy.uid for copy in store.copies.of(record.id) if copy.folder == target]
    if uids and client.open(target, writable=True).uidvalidity == store.folders.uidvalidity(target):
        client.set_read(uids, marking)
