"""Features in words that a user knows.

A feature's token, such as "form of the message-id: 0a0a", is hashed into saved models and so cannot
be reworded. It is translated here. A table's key is a whole token, or the label before its colon.
"""

import re
from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from hamkeep.trainer.mail.limits import FAULT_WORDS
from hamkeep.trainer.mail.message import Message
from hamkeep.trainer.mail.trace import Trace
from hamkeep.trainer.mail.trust_boundary import UNKNOWN_BOUNDARY

_MAX_DETAILS = 3
_HOST_NAME = re.compile(r"[a-z][a-z-]{3,}(?:\.[a-z-]+)?", re.IGNORECASE)


class _Topic(NamedTuple):
    """Features that a user sees as one thing."""

    title: str
    members: tuple[str, ...]
    details: tuple[str, ...] = ()
    """Further members, whose values mean something to a user and are shown in brackets."""


def _fields(names: str) -> tuple[str, ...]:
    return tuple(f"header field: {name}" for name in names.split())


_ROUTE = _Topic(
    "the servers it came through",
    ("on the route", "hops", "recipient's address is on the route", *_fields("received")),
)
_SENDER_NAME = _Topic("the sender's name", ("form of From",), ("in the sender's name",))
_CHECKS = _Topic("your provider's checks of the sender", (), ("SPF", "DKIM", "DMARC"))
_TOPICS = (
    _ROUTE,
    _SENDER_NAME,
    _CHECKS,
    _Topic(
        "the sender's address",
        ("sender's domain", "sender's top-level domain", "form of the sender's address"),
        ("sender",),
    ),
    _Topic(
        "whether it came from the sender's own servers",
        ("sender's domain is on the route", "sender's domain is confirmed by a relay"),
    ),
    _Topic(
        "who claims to have signed it",
        ("signer is", *_fields("dkim-signature")),
        ("claims a signature by",),
    ),
    _Topic("where replies go", ("reply-to points to", *_fields("reply-to")), ("reply-to domain",)),
    _Topic(
        "where it returns if undeliverable",
        ("return-path points to", *_fields("return-path errors-to")),
        ("return-path domain",),
    ),
    _Topic(
        "who sent it on the author's behalf",
        ("sender points to", *_fields("sender")),
        ("sender domain",),
    ),
    _Topic(
        "who it is addressed to",
        ("recipients", "recipient's domain", *_fields("to cc")),
        ("recipient",),
    ),
    _Topic(
        "the habits of the program that sent it",
        (
            *("header field", "message-id domain", "message-id from", "form of the message-id"),
            *("exact form of the message-id", "form of Content-Type", "form of Date"),
            *("encoding", "character set"),
        ),
        ("mail program",),
    ),
    _Topic(
        "the marks of a mailing list or newsletter",
        (
            *("list-id", "precedence"),
            *_fields("list-id list-post list-help list-owner list-archive list-subscribe"),
            *_fields("list-unsubscribe list-unsubscribe-post mailing-list x-mailman-version"),
            *_fields("x-beenthere precedence feedback-id"),
        ),
    ),
    _Topic("the marks of a reply", _fields("in-reply-to references")),
    _Topic("the marks of an automatic message", ("auto-submitted", *_fields("auto-submitted"))),
    _Topic(
        "the priority that it claims",
        (
            *("x-priority", "x-msmail-priority", "importance"),
            *_fields("x-priority x-msmail-priority importance"),
        ),
    ),
    _Topic("the organisation that it names", _fields("organization"), ("organization",)),
    _Topic("the language that it declares", _fields("content-language"), ("content-language",)),
    _Topic("its mix of plain text, HTML and files", ("part", "parts")),
    _Topic("its layout and formatting", ("HTML tag",)),
    _Topic("its pictures", ("image", "images")),
    _Topic("its use of capitals and punctuation", ("capitals and marks as in",)),
    _Topic("its share of misspelled or unknown words", ("unknown words",)),
    _Topic("words in disguise, with digits or odd letters", ("disguised words",)),
)
_TOPIC_OF = {key: topic for topic in _TOPICS for key in (*topic.members, *topic.details)}

# Each fact, when it holds and when it does not.
_FACTS = {
    "sender's domain is named in the text": ("the text names", "the text does not name"),
    "sender's domain is in the sender's name": (
        "the sender's name matches",
        "the sender's name does not match",
    ),
    "sender's domain is linked to": ("it links to", "no link leads to"),
    "sender's domain gets most links": ("most links lead to", "half or more links lead away from"),
}
_SENTENCES = {
    "word": "word: {}",
    "words": "words: {}",
    "in the subject": "word in the subject: {}",
    "link to": "a link to {}",
    "link to: mailto": "a link that starts an email",
    "link to: tel": "a link that dials a number",
    "links": "number of links: {}",
    "attachment": "an attached {} file",
    "attachment: .": "an attached file without a name",
    "time zone": "the sender's time zone ({})",
    "characters in the subject": "length of the subject: {} characters",
    "characters of text": "length of the text: {} characters",
    "characters of hidden text": "text hidden from the reader: {} characters",
    "exclamation marks": "number of exclamation marks: {}",
    "words split by markup": "words broken up by invisible formatting: {}",
    "recipient: the sender": "it is addressed to its own sender",
    "recipient is named in the subject: yes": "the subject has the name from your address",
    "recipient is named in the subject: no": "the subject lacks the name from your address",
    "recipient's address is in the text: yes": "the text quotes your address",
    "recipient's address is in the text: no": "the text does not quote your address",
    **{f"fault: {fault}": f"could not be read: {words}" for fault, words in FAULT_WORDS.items()},
    **{
        f"{fact}: {answer}": f"{start} the sender's domain"
        for fact, starts in _FACTS.items()
        for answer, start in zip(("yes", "no"), starts, strict=True)
    },
}


def clue_words(tokens: Collection[str], message: Message) -> dict[str, str]:
    """Words for each of a message's tokens. Tokens that make one clue get the same words."""
    words: dict[str, str] = {}
    members = defaultdict(list)
    for token in tokens:
        if isinstance(meaning := _meaning(token), _Topic):
            members[meaning].append(token)
        else:
            words[token] = feature_words(token)
    for topic, its_tokens in members.items():
        words |= dict.fromkeys(its_tokens, _with_details(topic, its_tokens, message))
    for token in tokens:
        # A word of the subject is also counted as a word of the whole message.
        label, value = _split(token)
        if label == "in the subject" and f"word: {value}" in words:
            words[f"word: {value}"] = words[token]
    return words


def feature_words(token: str) -> str:
    """Words for one token by itself. A token without a translation is left as it is."""
    label, value = _split(token)
    meaning = _meaning(token)
    if not isinstance(meaning, _Topic):
        return meaning.format(value) if meaning else token
    if label in meaning.details or (label == "on the route" and _HOST_NAME.fullmatch(value)):
        return f"{meaning.title} ({_detail(meaning, token)})"
    return f"a detail of {meaning.title}"


def is_translated(token: str) -> bool:
    return _meaning(token) is not None


def _split(token: str) -> tuple[str, str]:
    label, _, value = token.partition(": ")
    return label, value


def _meaning(token: str) -> _Topic | str | None:
    """The token's topic, or a sentence with a place for its value."""
    for key in (token, _split(token)[0]):
        if meaning := _SENTENCES.get(key) or _TOPIC_OF.get(key):
            return meaning
    return None


def _detail(topic: _Topic, token: str) -> str:
    label, value = _split(token)
    return f"{label} {value}" if topic is _CHECKS else " ".join(value.split())


def _with_details(topic: _Topic, tokens: Collection[str], message: Message) -> str:
    if topic is _ROUTE:
        details = [_sending_server(message)]
    elif topic is _SENDER_NAME:
        details = [message.sender_name]
    else:
        details = [_detail(topic, token) for token in tokens if _split(token)[0] in topic.details]
    shown = ", ".join(list(filter(None, details))[:_MAX_DETAILS])
    return f"{topic.title} ({shown})" if shown else topic.title


def _sending_server(message: Message) -> str:
    """The one that handed the message to the user's provider."""
    hop = Trace(message).entry_hop(UNKNOWN_BOUNDARY)
    if hop is None:
        return ""
    return hop.ip if hop.host in ("", "unknown") else hop.host
