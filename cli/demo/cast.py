"""The mail that the demo plays."""

import random
import re
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from hamkeep.cli.demo.mail import MadeUpMail
from hamkeep.config.errors import UsageError
from hamkeep.config.text import printable
from hamkeep.trainer.mail.sources import read_index, read_source
from hamkeep.trainer.training.examples import MIN_HAM, MIN_SPAM

# As much as the built-in server takes in a few seconds.
_MOST_OF_A_CLASS = 400
_SHARE_AS_HISTORY = 0.8


class Letter(NamedTuple):
    is_spam: bool
    raw: bytes


@dataclass(frozen=True)
class Cast:
    description: str
    history: list[Letter]
    new: list[Letter]
    # A notice from a sender whose mail is in the history, and one that only poses as theirs.
    genuine_and_impostor: tuple[bytes, bytes] | None = None


def made_up_cast() -> Cast:
    mail = MadeUpMail()

    def letters(ham: int, spam: int) -> list[Letter]:
        kinds = [False] * ham + [True] * spam
        random.Random(0).shuffle(kinds)
        return [Letter(is_spam, mail.spam() if is_spam else mail.ham()) for is_spam in kinds]

    def notice(domain: str) -> bytes:
        fields = {"From": f"Northbank <statements@{domain}>"}
        body = "Your statement for last month is ready. You will find it in your online banking."
        return mail.ham(
            sender=f"statements@{domain}", subject="Your statement", body=body, headers=fields
        )

    history = letters(150, 90) + [Letter(False, notice("northbank.example")) for _ in range(6)]
    borderline = [Letter(True, mail.hammy_spam()), Letter(False, mail.spammy_ham())]
    description = "All of this mail is made up, so it says nothing about accuracy on real mail."
    new = letters(24, 14) + borderline
    return Cast(
        description, history, new, (notice("northbank.example"), notice("northbank-login.example"))
    )


def real_cast(index: Path) -> Cast:
    """The first messages of each class: most as history, and those after them as new mail."""
    entries = read_index(index)
    history: list[Letter] = []
    new: list[Letter] = []
    for is_spam, least in ((False, MIN_HAM), (True, MIN_SPAM)):
        files = [file for label, file in entries if label == is_spam][:_MOST_OF_A_CLASS]
        letters = [Letter(is_spam, _wire(raw)) for file in files for _, raw in read_source(file)]
        if len(letters) <= least:
            raise UsageError(
                f"the demo needs more than {MIN_HAM} good messages and {MIN_SPAM} spams in {index}."
            )
        split = max(least, int(len(letters) * _SHARE_AS_HISTORY))
        history += letters[:split]
        new += letters[split:]
    return Cast(f"The mail comes from {printable(str(index))}.", history, new)


def sent_again(raw: bytes) -> bytes:
    """The same body under another subject and Message-ID."""
    header, gap, body = raw.partition(b"\r\n\r\n")
    header = re.sub(rb"(?im)^(subject|message-id):.*\n(?:[ \t].*\n)*", b"", header + b"\r\n")
    fields = b"Subject: Just following up\r\nMessage-ID: <sent-again@demo.example>"
    return header + fields + gap + body


def _wire(raw: bytes) -> bytes:
    return re.sub(rb"\r?\n", b"\r\n", raw)
