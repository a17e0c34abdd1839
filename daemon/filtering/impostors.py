"""Looking for the names of an account's correspondents and regulars on mail that is not theirs."""

from collections import Counter

from hamkeep.daemon.learning.senders import SenderHistories
from hamkeep.daemon.rules.sender_history import KEPT_BY_A_REGULAR, boundary_of
from hamkeep.daemon.store import Store
from hamkeep.trainer.checks.forgery import Route
from hamkeep.trainer.checks.impersonation import KnownSenders
from hamkeep.trainer.mail.domains import domain_of
from hamkeep.trainer.mail.message import Message


class Impostors:
    """Knows the senders as they were when it was made."""

    def __init__(self, store: Store) -> None:
        self._store = store
        on_good_mail = store.senders.names_on_good_mail()
        written_to = set(store.contacts.recent_addresses())
        by_domain = Counter[str]()
        for address, _, messages, _ in on_good_mail:
            by_domain[domain_of(address)] += messages
        self._domains_with_history = {*by_domain, *map(domain_of, written_to)}
        # A quick first choice. A match is checked against the sender's full history.
        likely = [
            (address, name)
            for address, name, _, was_rescued in on_good_mail
            if was_rescued
            or address in written_to
            or by_domain[domain_of(address)] >= KEPT_BY_A_REGULAR
        ]
        self._known = KnownSenders(likely + [(address, "") for address in sorted(written_to)])

    def imitated_by(self, message: Message, histories: SenderHistories) -> str | None:
        """The known sender whose name it bears, from a look-alike domain with no history here."""
        if domain_of(message.sender) in self._domains_with_history:
            return None
        boundary = boundary_of(self._store.metadata.boundary)
        return self._if_known(self._known.imitated_by(message, boundary), histories)

    def namesake_of(self, message: Message, histories: SenderHistories) -> str | None:
        return self._if_known(self._known.namesake_of(message), histories)

    def _if_known(self, address: str | None, histories: SenderHistories) -> str | None:
        if address is None:
            return None
        past_mail = self._store.senders.past_mail("sender", address)
        routes = {Route(), *(past.route for past in past_mail if past.fate == "kept")}
        return address if any(histories.of(address, route).is_known for route in routes) else None
