"""An account's labelled mail as training examples, and whether there is enough of it."""

from collections.abc import Iterator
from dataclasses import replace

from hamkeep.daemon.account import AccountState, open_account
from hamkeep.daemon.formatting import count
from hamkeep.daemon.records import DAY, Record
from hamkeep.daemon.rules.labels import Label, label_all
from hamkeep.trainer.mail.message import parse
from hamkeep.trainer.mail.sources import read_source
from hamkeep.trainer.training.examples import MIN_HAM, MIN_SPAM, Example, LabelSource

# Keeps a training within a gigabyte of memory.
_MOST_OF_A_CLASS = 25_000
_SHARE_DAYS = 90
_LEAST_FOR_A_SHARE = 200


def labelled(state: AccountState) -> list[tuple[Record, Label]]:
    """Oldest first."""
    labels = list(
        label_all(
            state.store.messages.with_extracts(),
            state.store.held_out.all(),
            state.clock(),
            learn_from_trash=state.account.learn_from_trash,
        )
    )
    ham = [pair for pair in labels if not pair[1].is_spam][:_MOST_OF_A_CLASS]
    spam = [pair for pair in labels if pair[1].is_spam][:_MOST_OF_A_CLASS]
    return sorted(ham + spam, key=lambda pair: (pair[0].received_at, pair[0].id))


def own_examples(state: AccountState) -> Iterator[tuple[Record, Example]]:
    for record, label in labelled(state):
        if message := state.store.extracts.get(record.id):
            yield record, Example(message, label.is_spam, label.basis, record.received_at)


def outside_examples(state: AccountState) -> Iterator[Example]:
    """From honeypot accounts, and from the files that the config names."""
    config = state.config
    for account in config.accounts:
        if account.honeypot:
            with open_account(config, account, state.clock) as honeypot:
                for _, example in own_examples(honeypot):
                    yield replace(example, basis=LabelSource.OUTSIDE)
    for is_spam, sources in ((False, config.outside_mail.ham), (True, config.outside_mail.spam)):
        for source in sources:
            for _, raw in read_source(source):
                yield Example(parse(raw), is_spam, LabelSource.OUTSIDE)


def shortage(state: AccountState) -> str | None:
    """What is missing before a first model can be trained, in words."""
    spam = [label.is_spam for _, label in labelled(state)]
    wanted = [
        (MIN_HAM - spam.count(False), "more good message", "read them and keep them"),
        (MIN_SPAM - spam.count(True), "more spam", "move them to Junk"),
    ]
    missing = [f"{count(number, noun)} ({how})" for number, noun, how in wanted if number > 0]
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
