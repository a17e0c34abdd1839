"""An account's labelled mail as training examples, and whether there is enough of it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from hamkeep.daemon.account import AccountState, open_account
from hamkeep.daemon.formatting import count
from hamkeep.daemon.learning.senders import SenderHistories
from hamkeep.daemon.learning.shared_spam import choose_shared, shared_examples
from hamkeep.daemon.records.messages import Record
from hamkeep.daemon.records.times import DAY
from hamkeep.daemon.rules.labels import Label, Labeller
from hamkeep.daemon.rules.sender_lists import listing_of
from hamkeep.trainer.mail.message import parse
from hamkeep.trainer.mail.sources import read_source
from hamkeep.trainer.training.examples import MIN_HAM, MIN_SPAM, Example, LabelSource

# Keeps a training within a gigabyte of memory.
_USUALLY_ENOUGH = 1000
_MOST_OF_A_CLASS = 25_000
_SHARE_DAYS = 90
_LEAST_FOR_A_SHARE = 200


def labeller_for(state: AccountState) -> Labeller:
    histories, lists = SenderHistories(state), state.sender_lists()

    def is_allowed(record: Record) -> bool:
        is_genuine = bool(lists.allow) and histories.of_record(record).is_genuine
        return listing_of(record.sender, lists, is_genuine) == "allow"

    held_out = state.store.held_out.all()
    return Labeller(
        state.clock(), held_out, histories.of_record, is_allowed, state.learns_from_trash
    )


def labelled(state: AccountState, newest: int = -1) -> list[tuple[Record, Label]]:
    """Oldest first. Of all stored mail, or of so many of the newest messages."""
    labels = list(labeller_for(state).label_all(state.store.messages.with_extracts(newest)))
    ham = [pair for pair in labels if not pair[1].is_spam][:_MOST_OF_A_CLASS]
    spam = [pair for pair in labels if pair[1].is_spam][:_MOST_OF_A_CLASS]
    return sorted(ham + spam, key=lambda pair: (pair[0].received_at, pair[0].id))


def own_examples(state: AccountState) -> Iterator[tuple[Record, Example]]:
    for record, label in labelled(state):
        if message := state.store.extracts.get(record.id):
            yield record, Example(message, label.is_spam, label.source, record.received_at)


def outside_examples(state: AccountState, shared: Sequence[int]) -> Iterator[Example]:
    """These rows of the shared pool, the honeypot accounts' mail, and the config's files."""
    config = state.config
    yield from shared_examples(state, shared)
    for account in config.accounts:
        if account.honeypot and not config.share_spam:  # Else its spam is in the pool.
            with open_account(config, account, state.clock) as honeypot:
                for _, example in own_examples(honeypot):
                    yield replace(example, source=LabelSource.OUTSIDE)
    for is_spam, sources in ((False, config.outside_mail.ham), (True, config.outside_mail.spam)):
        for source in sources:
            for _, raw in read_source(source):
                yield Example(parse(raw), is_spam, LabelSource.OUTSIDE)


def check_trash(state: AccountState) -> bool:
    """Stop learning from Trash if the user deletes wanted mail unread. Returns whether it did."""
    store = state.store
    if not state.account.learn_from_trash:
        store.incidents.end("trash_unreliable", state.clock())
    if not state.learns_from_trash:
        return False
    if not labeller_for(state).trash_holds_good_mail(store.messages.with_extracts()):
        return False
    text = (
        "no longer learning from Trash: you also delete wanted mail unread, which would be learned "
        "as spam. Drag spam to Junk, and take `learn_from_trash` out of the config."
    )
    store.incidents.begin("trash_unreliable", text, state.clock())
    state.log.warning("%s", text)
    return True


def shortage(state: AccountState) -> str | None:
    """What a first model still lacks, and the quickest way to supply it from this mailbox."""
    # Reading all records would leave the daemon megabytes larger, and the newest mostly suffice.
    # The label of a deleted one depends on what else was deleted with it.
    newest = [pair for pair in labelled(state, _USUALLY_ENOUGH) if pair[0].deleted_at is None]
    return _lack(state, newest) and _lack(state, labelled(state))


def _lack(state: AccountState, labels: list[tuple[Record, Label]]) -> str | None:
    spam = sum(label.is_spam for _, label in labels)
    missing = []
    if (wanted := MIN_HAM - (len(labels) - spam)) > 0:
        unread = sum(not record.read for record in state.store.messages.in_folders("filtered"))
        how = "read them and keep them"
        if unread:
            how = f"the inbox has {unread:,} unread: mark the good ones as read, or file them"
        missing.append(f"{count(wanted, 'more good message')} ({how})")
    if spam < MIN_SPAM:
        spam += len(choose_shared(state, MIN_SPAM))
    if (wanted := MIN_SPAM - spam) > 0:
        folders = state.store.folders.all().values()
        trashed = sum(folder.status.messages for folder in folders if folder.role == "trash")
        how = "move spam to Junk, as deleting it teaches nothing"
        if trashed:
            how = f"Trash holds {count(trashed, 'message')}: move the spam from Trash to Junk"
        if len(state.config.accounts) > 1 and not state.config.share_spam:
            how += "; or set `share_spam`, to learn from the other accounts"
        missing.append(f"{count(wanted, 'more spam')} ({how})")
    return " and ".join(missing) or None


def inbox_spam_share(state: AccountState) -> float | None:
    """The share of spam in what reaches the inbox, once enough has come to tell."""
    judged = state.store.messages.judged(state.clock() - _SHARE_DAYS * DAY)
    reached = [record for record in judged if record.origin == "new"]
    if len(reached) < _LEAST_FOR_A_SHARE:
        return None
    spam = sum(
        record.correction == "junked" or (record.called_spam and not record.protected)
        for record in reached
    )
    return spam / len(reached)
