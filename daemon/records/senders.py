"""What senders are judged by: their past mail, and other accounts' votes on it."""

from typing import TYPE_CHECKING, NamedTuple

from hamkeep.daemon.records.messages import Correction, Fate
from hamkeep.trainer.checks.forgery import Route

if TYPE_CHECKING:
    from hamkeep.trainer.checks.near_duplicates import Sketch


class PastMessage(NamedTuple):
    """As much of a record as its sender's history needs."""

    sender: str
    fate: Fate
    route: Route
    received_at: float
    correction: Correction | None = None
    corrected_at: float | None = None
    # The model called it spam, on arrival or at the last training.
    looks_like_spam: bool = False


class LearnedBoundary(NamedTuple):
    """Where the mailbox's own servers end, and how many messages had been seen by then."""

    boundary_json: str
    messages: int
    at: float


class Vote(NamedTuple):
    """That the user of an account junked a message, as the other accounts get to know it."""

    owner: str
    # A hash of its sender.
    party: int
    body: "Sketch"
