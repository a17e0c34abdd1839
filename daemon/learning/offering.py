"""Keeping an account's part of the shared pool in step with what its user calls spam."""

from collections import Counter
from collections.abc import Iterator, Sequence

from hamkeep.config.errors import HamkeepError
from hamkeep.daemon.account import AccountState
from hamkeep.daemon.learning.examples import labeller_for
from hamkeep.daemon.learning.shared_spam import recent_good_mail
from hamkeep.daemon.records.messages import Record
from hamkeep.daemon.records.senders import Vote
from hamkeep.daemon.records.times import HOUR
from hamkeep.daemon.rules import sharing
from hamkeep.daemon.rules.labels import Labeller
from hamkeep.daemon.rules.redelivery import as_sent, usual_recipient
from hamkeep.daemon.rules.sender_history import boundary_of
from hamkeep.daemon.rules.sender_lists import listing_of
from hamkeep.daemon.store.spam_pool import SpamPool, Table
from hamkeep.trainer.checks.near_duplicates import sketch


class Offering:
    def __init__(self, state: AccountState) -> None:
        self._state = state
        self._store = state.store
        self._name = state.account.name
        self._pool = SpamPool(state.config.state_dir)
        self._inputs: object = None

    def update(self) -> None:
        """Does nothing until there is a correction or a new model, or an hour has passed."""
        if (inputs := self._current_inputs()) == self._inputs:
            return
        try:
            if not self._state.config.share_spam:
                self._pool.withdraw(self._name)
            elif self._store.copies.history_left():
                return  # Until it is read, it is not known whose mail the user keeps.
            else:
                self._publish()
        except HamkeepError as error:
            self._state.log.warning("%s", error)
        else:
            self._inputs = inputs

    def _current_inputs(self) -> object:
        state, metadata = self._state, self._store.metadata
        if not state.config.share_spam:
            return "off"
        return (
            metadata.correction_count,
            metadata.model_at,
            state.sender_lists().allow,
            self._pool.version() is None,
            state.clock() // HOUR,
        )

    def _publish(self) -> None:
        labeller, model = labeller_for(self._state), self._state.usable_model()
        quota = sharing.quota(len(self._state.config.accounts))
        # Twice as many, as some will not be fit to share.
        junk = self._store.messages.junk_not_moved_by_hamkeep(2 * quota)
        fit = list(self._fit_to_share(junk, labeller))
        threshold = model.threshold if model else None
        spam = [
            record
            for record in fit
            if sharing.may_teach(record, labeller.held_out.get(record.id, record.score), threshold)
        ]
        if new := self._keep_only("spam", spam[:quota]):
            self._add_spam(new)
        if new := self._keep_only("votes", list(filter(sharing.is_a_vote, fit))[:quota]):
            self._add_votes(new)

    def _fit_to_share(self, records: Sequence[Record], labeller: Labeller) -> Iterator[Record]:
        from_sender = Counter(record.sender for record in records)
        for record, label in labeller.label_all(records):
            if not label.is_spam or self._knows_sender(record):
                continue
            if from_sender[record.sender] >= sharing.ISSUES_OF_A_NEWSLETTER:
                message = self._store.extracts.get(record.id)
                if message and sharing.is_mailing(message) and not record.route.has_failed:
                    continue
            yield record

    def _knows_sender(self, record: Record) -> bool:
        """Then the message may be a slip, and even a forgery would tell whom the user knows."""
        state, sender = self._state, record.sender
        return (
            sender in state.account.own_addresses
            or listing_of(sender, state.sender_lists(), is_genuine=True) == "allow"
            or self._store.contacts.last_written(sender) is not None
            or self._store.senders.has_good_mail(sender, record.sender_group)
        )

    def _keep_only(self, table: Table, wanted: Sequence[Record]) -> list[Record]:
        """Remove the account's other rows. Returns those of `wanted` that have no row yet."""
        rows = self._pool.rows_of(self._name, table)
        new = [record for record in wanted if rows.pop(record.fingerprint, None) is None]
        retracted = [row for key, row in rows.items() if table == "spam" and self._proved_good(key)]
        self._pool.remove(table, list(rows.values()), retracted)
        return new

    def _proved_good(self, fingerprint: bytes) -> bool:
        record = self._store.messages.with_fingerprint(fingerprint)
        return record is not None and (record.place != "junk" or self._knows_sender(record))

    def _add_spam(self, records: Sequence[Record]) -> None:
        boundary = boundary_of(self._store.metadata.boundary)
        usual = usual_recipient(recent_good_mail(self._store))
        addresses = {*self._state.account.own_addresses, *filter(None, [usual])}
        spam = [
            (record, as_sent(message, boundary, addresses))
            for record in records
            if (message := self._store.extracts.get(record.id))
        ]
        self._pool.add_spam(self._name, spam)

    def _add_votes(self, records: Sequence[Record]) -> None:
        votes = {
            record.fingerprint: Vote(self._name, sharing.party_hash(record.sender), body)
            for record in records
            if (message := self._store.extracts.get(record.id)) and (body := sketch(message))
        }
        self._pool.add_votes(votes)
