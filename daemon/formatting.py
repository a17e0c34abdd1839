"""The words in which records are shown."""

from hamkeep.config.text import printable
from hamkeep.daemon.records import Correction, Record

# How the subject of all mail that hamkeep writes begins.
OWN_SUBJECT = "hamkeep"

CORRECTIONS: dict[Correction, str] = {
    "junked": "junked by you",
    "trapped": "caught in a honeypot",
    "rescued": "rescued by you",
    "kept": "answered or flagged by you",
    "taken_back": "taken back",
}


def describe(record: Record) -> str:
    sender = printable(record.sender, 60) or "no sender"
    return f'#{record.id} "{printable(record.subject, 70)}" from {sender}'


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
