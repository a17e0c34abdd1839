"""Whether a stranger's message repeats one that other accounts' users junked."""

from functools import lru_cache

from hamkeep.daemon.account import AccountState
from hamkeep.daemon.filtering.likeness import Likeness
from hamkeep.daemon.learning.shared_spam import other_accounts
from hamkeep.daemon.records.messages import Record
from hamkeep.daemon.records.times import DAY
from hamkeep.daemon.rules.sender_history import party_of
from hamkeep.daemon.rules.sharing import is_voted_spam
from hamkeep.daemon.store.spam_pool import SpamPool
from hamkeep.trainer.checks.forgery import Route
from hamkeep.trainer.checks.near_duplicates import Sketch, are_twins, search_keys, sketch
from hamkeep.trainer.mail.message import Message

# A campaign reaches everyone at once, so its copies lie in the inboxes when the first is junked.
_RECONSIDERED_SECONDS = 3 * DAY
_MOST_RECONSIDERED = 50
_EARLIER_MAIL_COMPARED = 10


class SharedLikeness:
    def __init__(self, state: AccountState, own: Likeness) -> None:
        self._state = state
        self._store = state.store
        self._own = own
        self._pool = SpamPool(state.config.state_dir)
        self._others = frozenset(other_accounts(state))
        self._pool_seen: str | None = None
        self._search_keys = lru_cache(_MOST_RECONSIDERED)(self._read_search_keys)

    def repeats_junked_mail(self, message: Message, route: Route, record: Record | None) -> bool:
        if not self._others or (record and record.is_read_and_kept):
            return False
        if not (body := sketch(message)):
            return False
        own_id = record and record.id
        return (
            is_voted_spam(body, message.sender, route, self._pool.votes_near(body, self._others))
            and not self._gets_other_mail_from(message.sender, body, own_id)
            and not self._own.repeats_kept_mail(body, own_id)
        )

    def reconsider_unread_mail(self) -> bool:
        """Have what repeats newly junked mail judged again. Returns whether there is any."""
        if not self._others or (version := self._pool.version()) == self._pool_seen:
            return False
        metadata, newest = self._store.metadata, self._pool.last_vote()
        # A pool that was made anew counts from the start.
        last_seen = metadata.last_vote_seen if metadata.last_vote_seen <= newest else 0
        keys = self._pool.search_keys_after(last_seen)
        since = self._state.clock() - _RECONSIDERED_SECONDS
        repeats = [
            record
            for record in (
                self._store.messages.left_unread(since, _MOST_RECONSIDERED) if keys else ()
            )
            if not keys.isdisjoint(self._search_keys(record.id))
            and (message := self._store.extracts.get(record.id))
            and self.repeats_junked_mail(message, record.route, record)
        ]
        for record in repeats:
            self._store.messages.update(record, record._replace(stage="pending"))
        self._pool_seen, metadata.last_vote_seen = version, newest
        return bool(repeats)

    def _gets_other_mail_from(self, sender: str, body: Sketch, but: int | None) -> bool:
        """Anything counts, read or not, but for unread copies of this same text."""
        earlier = self._store.messages.outside_junk_from(party_of(sender), _EARLIER_MAIL_COMPARED)
        return any(
            record.read
            or record.place == "filed"
            or not (known := self._own.sketch_of(record.id))
            or not are_twins(body, known)
            for record in earlier
            if record.id != but
        )

    def _read_search_keys(self, message: int) -> list[int]:
        body = self._own.sketch_of(message)
        return search_keys(body) if body else []
