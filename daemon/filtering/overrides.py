"""Gathering the evidence that an account has on a message, apart from its score.

`trainer/scoring/verdict.py` ranks it.
"""

from typing import NamedTuple

from hamkeep.daemon.account import AccountState
from hamkeep.daemon.filtering.impostors import Impostors
from hamkeep.daemon.filtering.likeness import Likeness
from hamkeep.daemon.filtering.shared_likeness import SharedLikeness
from hamkeep.daemon.learning.mass_moves import check_mass_moves
from hamkeep.daemon.learning.senders import SenderHistories, keep_routes_current
from hamkeep.daemon.records.messages import Record
from hamkeep.daemon.records.times import HOUR
from hamkeep.daemon.rules.mass_moves import believed
from hamkeep.daemon.rules.sender_history import SenderHistory, Standing, boundary_of, is_accepted
from hamkeep.daemon.rules.sender_lists import listing_of
from hamkeep.daemon.rules.sent_mail import BOUNCE_SECONDS, REPLY_SECONDS
from hamkeep.trainer.checks.forgery import Route, route_of
from hamkeep.trainer.mail.domains import normalise_address
from hamkeep.trainer.mail.message import Message
from hamkeep.trainer.scoring.verdict import Overrides, Reason

_MOST_REFERENCES = 10
_LAST_MESSAGES = 50
# New mail in Sent changes no record, so the known senders are also read anew after this time.
_KNOWN_SENDERS_SECONDS = HOUR


class Evidence(NamedTuple):
    overrides: Overrides
    route: Route
    history: SenderHistory
    # The known sender whose name the message bears, on an address that is not theirs.
    namesake: str | None


class OverrideLookup:
    def __init__(self, state: AccountState) -> None:
        self._state = state
        self._store = state.store
        self._likeness = Likeness(state.store)
        self.shared = SharedLikeness(state, self._likeness)
        self._histories = SenderHistories(state)
        self._impostors: Impostors | None = None
        self._impostors_at = 0.0

    def refresh(self) -> None:
        """Take in what the user has done since. Call before each batch of messages."""
        keep_routes_current(self._store, self._state.clock())
        check_mass_moves(self._store)
        if self._store.likeness.outdated(1):
            self._impostors_at = 0
        self._likeness.index_junked()
        self._histories = SenderHistories(self._state)
        self._refresh_impostors()

    def prepare_some(self) -> bool:
        """Do some of the work that would otherwise delay a verdict. Returns whether any is left."""
        keep_routes_current(self._store, self._state.clock())
        if self._likeness.index_some():
            self._impostors_at = 0
            return True
        if self._impostors:
            self._refresh_impostors()
        return False

    def evidence(self, message: Message, record: Record | None = None) -> Evidence:
        sender = normalise_address(message.sender)
        route = record.route if record else self._route(message)
        history = self._histories.of(sender, route)
        listing = listing_of(sender, self._state.sender_lists(), history.is_genuine)
        arrived_at = record.received_at if record else self._state.clock()
        is_reply = self._cites_own_mail(message.references, arrived_at - REPLY_SECONDS)
        own_id = record.id if record else None
        twins = self._likeness.twins_of(message, own_id)
        # Phishing copies a firm's notices. Junking such a copy must not condemn the real ones.
        is_original = (
            route.authenticated
            and twins.are_junked_from_others(sender)
            and is_accepted(self._store.messages.last_from(sender, _LAST_MESSAGES, but=own_id))
        )
        may_be_copied = route.authenticated and history.is_familiar and not history.is_known
        imitated = namesake = None
        if self._impostors and not history.vouches and listing != "allow":
            imitated = self._impostors.imitated_by(message, self._histories)
            namesake = imitated or self._impostors.namesake_of(message, self._histories)
        holds = {
            Reason.PROTECTED: record and record.protected,
            Reason.JUNKED: record and believed(record).correction == "junked",
            Reason.ALLOWED: listing == "allow",
            Reason.BLOCKED: listing == "block",
            Reason.TRUSTED: history.is_genuine and history.standing == Standing.CORRESPONDENT,
            Reason.REGULAR: history.is_genuine and history.standing == Standing.REGULAR,
            Reason.OWN_BOUNCE: self._cites_own_mail(
                message.returned_ids, arrived_at - BOUNCE_SECONDS
            ),
            Reason.UNWANTED: history.standing == Standing.UNWANTED and listing != "allow",
            Reason.FORGED: history.is_known and history.is_forged_for_certain and not is_reply,
            Reason.LOOK_ALIKE: imitated,
            Reason.ORIGINAL: is_original,
            Reason.NEAR_DUPLICATE: not may_be_copied and twins.condemn(sender),
            Reason.REPLY: is_reply and history.is_genuine,
            Reason.JUNKED_BY_OTHERS: not (history.vouches or listing == "allow")
            and self.shared.repeats_junked_mail(message, route, record),
        }
        return Evidence(frozenset(r for r in holds if holds[r]), route, history, namesake)

    def _refresh_impostors(self) -> None:
        now = self._state.clock()
        # Until the history is read, a firm's second domain would pass for one with no history.
        if self._impostors is None and self._store.copies.history_left():
            return
        if abs(now - self._impostors_at) > _KNOWN_SENDERS_SECONDS:
            self._impostors, self._impostors_at = Impostors(self._store), now

    def _route(self, message: Message) -> Route:
        return route_of(message, boundary_of(self._store.metadata.boundary))

    def _cites_own_mail(self, message_ids: tuple[str, ...], since: float) -> bool:
        # The message that is answered comes first, from In-Reply-To, and the latest others last.
        cited = {*message_ids[:1], *message_ids[-_MOST_REFERENCES:]}
        sent_at = self._store.contacts.last_sent(cited)
        return sent_at is not None and sent_at > since
