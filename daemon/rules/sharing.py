"""Which spam one account shares, and when another may act on it. Pure.

People disagree about newsletters, and anyone can junk a message by mistake. So one person's word is
never enough. A spam is learned elsewhere if its own account's model agrees, and its repeats are
moved elsewhere if a second person has junked it too.
"""

import zlib
from collections.abc import Iterable

from hamkeep.daemon.records.messages import Record
from hamkeep.daemon.records.senders import Vote
from hamkeep.daemon.rules.sender_history import party_of
from hamkeep.trainer.checks.forgery import Route
from hamkeep.trainer.checks.near_duplicates import Sketch, are_twins
from hamkeep.trainer.mail.headers import LIST_FIELDS
from hamkeep.trainer.mail.message import Message

# The pool has this size however many accounts there are, and a training takes only a part of it.
_POOL_SIZE = 4000
_LEAST_QUOTA = 10
MOST_LEARNED = 1000
_VOTES_NEEDED = 2
ISSUES_OF_A_NEWSLETTER = 3


def quota(accounts: int) -> int:
    """How many spams, and how many votes, each account may have in the pool."""
    return min(max(_POOL_SIZE // accounts, _LEAST_QUOTA), MOST_LEARNED)


def party_hash(address: str) -> int:
    """A vote holds no more of its sender than this, as it may be a slip."""
    return zlib.crc32(party_of(address).encode(errors="replace"))


def may_teach(record: Record, score: float | None, threshold: float | None) -> bool:
    """For mail that its account labels as spam. `score` is from a model that had not seen it.

    A score above zero would not do: up to half of the good notices from strangers have one.
    """
    if record.correction == "trapped":
        return True
    return score is not None and threshold is not None and score > threshold


def is_a_vote(record: Record) -> bool:
    """For mail that its account labels as spam. A mass move that nothing checked may be a slip."""
    return record.correction in ("junked", "trapped") and record.mass_move != "no_model"


def is_mailing(message: Message) -> bool:
    """Whether it has the fields of a newsletter or a mailing list."""
    return "list-unsubscribe" in message.headers or not LIST_FIELDS.isdisjoint(message.headers)


def is_voted_spam(body: Sketch, sender: str, route: Route, votes: Iterable[Vote]) -> bool:
    """Whether enough people have junked twins of a message."""
    if route.authenticated and "@" not in party_of(sender):
        # Phishing copies a firm's notices, so only votes on the firm's own mail count against it.
        firm = party_hash(sender)
        votes = (vote for vote in votes if vote.party == firm)
    voters: set[str] = set()
    for vote in votes:
        if vote.owner not in voters and are_twins(body, vote.body):
            voters.add(vote.owner)
            if len(voters) == _VOTES_NEEDED:
                return True
    return False
