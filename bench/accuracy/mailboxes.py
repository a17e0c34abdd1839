"""The mailboxes that filters are trained on. Mail is a list of (is_spam, path) pairs."""

import hashlib
import re
import tempfile
from collections.abc import Collection
from functools import cache
from pathlib import Path
from random import Random
from typing import NamedTuple

from hamkeep.trainer.mail.headers import LIST_FIELDS
from hamkeep.trainer.mail.message import parse
from tests.support.corpus import labelled, present_day_mail
from tests.trainer import spun_mail

_SCRATCH = tempfile.TemporaryDirectory(prefix="hamkeep-bench-")
_SUBJECT_PREFIXES = re.compile(r"^(?:\s*(?:re:|fwd?:|\[[^\]]*\]))*\s*", re.IGNORECASE)


class Mailbox(NamedTuple):
    learned: list
    later: list
    """More mail of the same kinds, to see what is caught."""
    holds: Collection[str] = ()
    """The kinds of strangers' mail that went into it, and so cannot measure it."""


def stored(raw):
    """A file with these bytes, which lasts until the program ends."""
    path = Path(_SCRATCH.name, f"{hashlib.sha256(raw).hexdigest()[:20]}.eml")
    path.write_bytes(raw)
    return path


@cache
def message_at(path):
    return parse(path.read_bytes())


def split(mail):
    """The good mail, and the spam."""
    return [entry for entry in mail if not entry[0]], [entry for entry in mail if entry[0]]


def _topic(path):
    return _SUBJECT_PREFIXES.sub("", message_at(path).subject).lower().strip()


@cache
def _corpus_without_letters():
    """The archive's letters are texts of this corpus, so their threads must not be learned."""
    topics = {_topic(path) for _, path in present_day_mail("letters")}
    return [(spam, path) for spam, path in labelled() if spam or _topic(path) not in topics]


def _mailbox(ham, spam, ham_learned, spam_learned, holds=()):
    later = ham[ham_learned:] + spam[spam_learned:]
    return Mailbox(ham[:ham_learned] + spam[:spam_learned], later, holds)


def newsletters():
    """The whole present-day mailbox: political newsletters, and spam."""
    return Mailbox(present_day_mail("mailbox"), [], holds={"newsletters"})


def few():
    """Little more than the least that hamkeep trains on."""
    return _mailbox(*split(present_day_mail("mailbox")), 60, 35, holds={"newsletters"})


def lists():
    """The SpamAssassin corpus, with only the good mail that has list fields."""
    ham, spam = split(_corpus_without_letters())
    listed = [entry for entry in ham if LIST_FIELDS & message_at(entry[1]).headers.keys()]
    return _mailbox(listed, spam, 800, 400)


def mixed():
    """The SpamAssassin corpus: lists, news feeds, shops and some personal mail."""
    return _mailbox(*split(_corpus_without_letters()), 1000, 500)


def personal():
    """Nothing but letters, and present-day spam."""
    _, spam = split(present_day_mail("mailbox"))
    return _mailbox(present_day_mail("letters"), spam, 250, 250, holds={"letters"})


def _mixed_up(real, made_up_raws, is_spam):
    mail = real + [(is_spam, stored(raw)) for raw in made_up_raws]
    return Random(0).sample(mail, len(mail))


def household():
    """Made-up mail of 80 shops and some real newsletters, against present-day spam."""
    ham, spam = split(present_day_mail("mailbox"))
    ham = _mixed_up(ham[:100], spun_mail.good_mail("shops", "en", 600), is_spam=False)
    return _mailbox(ham, spam, 500, 200, holds={"newsletters"})


def german():
    """Made-up German shops and clubs, against made-up spam and the real spam that is German."""
    _, spam = split(present_day_mail("mailbox"))
    in_german = [entry for entry in spam if {"Sie", "und"} <= {*message_at(entry[1]).text.split()}]
    ham = _mixed_up([], spun_mail.good_mail("german-good", "de", 450), is_spam=False)
    return _mailbox(ham, _mixed_up(in_german, spun_mail.spam("german-spam", 150), True), 300, 130)


MAILBOXES = {
    build.__name__: build for build in (newsletters, few, lists, mixed, personal, household, german)
}
