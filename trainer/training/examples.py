"""Labelled mail, as training takes it."""

from dataclasses import dataclass
from enum import Enum

from hamkeep.config.errors import HamkeepError
from hamkeep.trainer.mail.message import Message

MIN_HAM = 50
MIN_SPAM = 30


class LabelSource(Enum):
    """Where a label came from, and so how far it is believed."""

    CONFIRMED = "confirmed"  # The user said so.
    PRESUMED = "presumed"  # It was found in the inbox, or in Junk.
    OWN_VERDICT = "own_verdict"  # hamkeep moved it, and nobody objected.
    SHARED = "shared"  # Spam from another account of the same config.
    OUTSIDE = "outside"  # Not this user's mail: a honeypot or a public collection.


# A threshold or a figure rests only on the user's own mail, and never on hamkeep's verdicts.
USER_LABELS = (LabelSource.CONFIRMED, LabelSource.PRESUMED)
# Mail that was sent to someone else, and so says nothing of this mailbox's own servers.
OTHER_PEOPLES = (LabelSource.SHARED, LabelSource.OUTSIDE)


@dataclass(frozen=True, slots=True)
class Example:
    message: Message
    is_spam: bool
    source: LabelSource = LabelSource.CONFIRMED
    received_at: float | None = None


class NotEnoughMail(HamkeepError):
    """There is too little of the user's own mail to choose a threshold from."""

    def __init__(self, ham: int, spam: int) -> None:
        super().__init__(ham, spam)
        self.ham = ham
        self.spam = spam

    def __str__(self) -> str:
        return (
            f"Training needs at least {MIN_HAM} good messages and {MIN_SPAM} spams, "
            f"but has {self.ham} and {self.spam}. Add more mail."
        )
