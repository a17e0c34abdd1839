"""Senders' histories, read from the store, and the upkeep of the routes that they rest on."""

from collections.abc import Iterator

from hamkeep.daemon.account import AccountState
from hamkeep.daemon.records.messages import GOOD_FATES, Record
from hamkeep.daemon.records.senders import LearnedBoundary
from hamkeep.daemon.records.times import DAY
from hamkeep.daemon.rules.sender_history import (
    Past,
    SenderHistory,
    Standing,
    boundary_of,
    fate_of,
    group_of,
    sender_history,
    with_sender,
)
from hamkeep.daemon.store import Store
from hamkeep.daemon.store.senders import Column
from hamkeep.trainer.checks.forgery import Route
from hamkeep.trainer.mail.domains import normalise_address
from hamkeep.trainer.mail.message import Message
from hamkeep.trainer.mail.trust_boundary import TrustBoundary, learn_boundary

# The boundary is learned from this much of the newest good mail, and of mail of any kind.
_GOOD_SAMPLED, _ANY_SAMPLED = 700, 300
_GROWTH_BEFORE_RELEARNING = 1.2
_RECORDS_AT_ONCE = 500


class SenderHistories:
    """The histories as they stand now. Answers are cached, so make a new one for each batch."""

    def __init__(self, state: AccountState) -> None:
        self._store = state.store
        self._own_addresses = {*state.account.own_addresses, *state.store.metadata.sent_from}
        self._histories: dict[tuple[str, Route], SenderHistory] = {}
        self._pasts: dict[tuple[Column, str], Past] = {}

    def of(self, address: str, route: Route) -> SenderHistory:
        if (address, route) not in self._histories:
            own = self._past("sender", address)
            group = self._past("sender_group", group_of(address, route))
            history = sender_history(address, route, own, group)
            if address in self._own_addresses:
                # Spammers like to write from the user's own address, so it has no standing.
                history = SenderHistory(Standing.STRANGER, history.is_genuine)
            self._histories[address, route] = history
        return self._histories[address, route]

    def of_record(self, record: Record) -> SenderHistory:
        return self.of(record.sender, record.route)

    def _past(self, column: Column, name: str | None) -> Past:
        if not name:
            return Past()
        if (column, name) not in self._pasts:
            mail = self._store.senders.past_mail(column, name)
            self._pasts[column, name] = Past(mail, self._store.contacts.last_written(name))
        return self._pasts[column, name]


def keep_routes_current(store: Store, now: float) -> None:
    """Learn where the mailbox's own servers end: daily, and as a small mailbox grows."""
    last, messages = store.metadata.boundary, store.messages.last_id()
    if last and abs(now - last.at) < DAY:
        is_small = last.messages < _GOOD_SAMPLED + _ANY_SAMPLED
        if not (is_small and messages > _GROWTH_BEFORE_RELEARNING * last.messages):
            return
    boundary = learn_boundary(_sample(store))
    # With no boundary stored, the records may be from a format that had no routes.
    if last is None or boundary != boundary_of(last):
        _derive_senders_anew(store, boundary)
    store.metadata.boundary = LearnedBoundary(boundary.to_json(), messages, now)


def _sample(store: Store) -> Iterator[tuple[Message, bool]]:
    records = store.messages.with_fate("kept", _GOOD_SAMPLED)
    records += store.messages.with_extracts(_ANY_SAMPLED)
    for message, is_good in {r.id: fate_of(r) in GOOD_FATES for r in records}.items():
        if content := store.extracts.get(message):
            yield content, is_good


def _derive_senders_anew(store: Store, boundary: TrustBoundary) -> None:
    last = 0
    while True:
        with store.transaction():
            records = store.messages.after(last, _RECORDS_AT_ONCE)
            for record in records:
                after = record._replace(
                    sender=normalise_address(record.sender), fate=fate_of(record)
                )
                if content := store.extracts.get(record.id):
                    after = with_sender(after, content, boundary)
                store.messages.update(record, after)
        if not records:
            return
        last = records[-1].id
