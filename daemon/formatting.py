"""The words in which records are shown."""

from hamkeep.config.text import printable
from hamkeep.daemon.records.messages import Correction, MassMove, Record

# How the subject of all mail that hamkeep writes begins.
OWN_SUBJECT = "hamkeep"

CORRECTIONS: dict[Correction, str] = {
    "junked": "junked by you",
    "trapped": "caught in a honeypot",
    "rescued": "rescued by you",
    "kept": "answered or flagged by you",
    "taken_back": "taken back",
}

MASS_MOVES: dict[MassMove, str] = {
    "unchecked": "one of many moved at once; the model has yet to check it",
    "agreed": "one of many moved at once; it counts, since the model agrees",
    "unsure": "one of many moved at once; it teaches nothing, since the model is not sure",
    "disputed": "one of many moved at once; it does not count, since the model disagrees",
    "no_model": "one of many moved at once, before there was a model to check it",
}


def describe(record: Record) -> str:
    sender = printable(record.sender, 60) or "no sender"
    return f'#{record.id} "{printable(record.subject, 70)}" from {sender}'


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
