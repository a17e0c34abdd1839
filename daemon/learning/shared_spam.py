"""The other accounts' spam that an account's model may learn."""

from collections.abc import Iterator, Sequence
from itertools import cycle, islice

from hamkeep.daemon.account import AccountState
from hamkeep.daemon.rules.redelivery import Arrival, arrival_of, as_delivered, usual_recipient
from hamkeep.daemon.rules.sender_history import boundary_of, party_of
from hamkeep.daemon.rules.sender_lists import listing_of
from hamkeep.daemon.rules.sharing import MOST_LEARNED
from hamkeep.daemon.store import Store
from hamkeep.daemon.store.spam_pool import SpamPool
from hamkeep.trainer.mail.message import Message
from hamkeep.trainer.training.examples import MIN_SPAM, Example, LabelSource

_GOOD_MAIL_SAMPLED = 50


def other_accounts(state: AccountState) -> list[str]:
    """Those whose spam counts here. Another config may keep its state in the same folder."""
    accounts = state.config.accounts if state.config.share_spam else ()
    return [account.name for account in accounts if account.name != state.account.name]


def count_on_offer(state: AccountState) -> int:
    others = other_accounts(state)
    return SpamPool(state.config.state_dir).count_spam(others) if others else 0


def choose_shared(state: AccountState, most: int = MOST_LEARNED) -> list[int]:
    """Ids in the pool, newest first.

    One person's spam may be another's newsletter, even if that lies unread. So nothing is taken
    from a sender who has mail outside Junk here.
    """
    others = other_accounts(state)
    if not (others and (offered := SpamPool(state.config.state_dir).spam_of(others))):
        return []
    store, lists = state.store, state.sender_lists()
    known = (*store.senders.outside_junk(), *store.contacts.recent_addresses())
    welcome = {party_of(sender) for sender in known if sender}
    fit = (
        spam.id
        for spam in offered
        if party_of(spam.sender) not in welcome
        and listing_of(spam.sender, lists, is_genuine=True) != "allow"
    )
    return list(islice(fit, most))


def shared_examples(state: AccountState, ids: Sequence[int]) -> Iterator[Example]:
    if not ids:
        return
    good_mail, boundary = recent_good_mail(state.store), boundary_of(state.store.metadata.boundary)
    address = usual_recipient(good_mail) or min(state.account.own_addresses, default=None)
    arrivals = [arrival for message in good_mail if (arrival := arrival_of(message, boundary))]
    shared = SpamPool(state.config.state_dir).messages(ids)
    for (message, received_at), arrival in zip(shared, cycle(arrivals or [Arrival()])):
        delivered = as_delivered(message, arrival, address)
        yield Example(delivered, True, LabelSource.SHARED, received_at)


def has_learned_withdrawn_spam(state: AccountState) -> bool:
    """Whether the model has learned shared mail that has since been taken back."""
    if not (ids := state.store.metadata.shared_learned):
        return False
    return not state.config.share_spam or SpamPool(state.config.state_dir).any_retracted(ids)


def has_much_more_to_learn(state: AccountState) -> bool:
    """Anything less waits for the next regular training, or each spam would retrain everyone."""
    before = state.store.metadata.shared_on_offer
    return before < MOST_LEARNED and count_on_offer(state) >= max(2 * before, MIN_SPAM)


def recent_good_mail(store: Store) -> list[Message]:
    records = store.messages.with_fate("kept", _GOOD_MAIL_SAMPLED)
    return [message for record in records if (message := store.extracts.get(record.id))]
