"""What the mail in Sent says: whom the user wrote to, and which mail answers it. Pure."""

import re

from hamkeep.daemon.records.times import DAY, WEEK
from hamkeep.trainer.mail.message import Message

# Mail to a public list stays in its archive, where spammers find Message-IDs to cite.
REPLY_SECONDS = 60 * DAY
# Servers give up on a message after about five days (RFC 5321, section 4.5.4.1).
BOUNCE_SECONDS = WEEK

_LEAVING = (
    r"un-?sub(?:scribe|scription)?|opt.?out|remove(?: me)?|stop|leave|signoff|abmeld\w+|abbestellen"
    r"|austragen|d[eé]sinscri\w+|d[eé]sabonn\w+|baja|disiscri\w+|afmelden|uitschrijven"
)
_LEAVING_ADDRESS = re.compile(rf"(?<![a-z])(?:{_LEAVING})(?![a-z])")
_LEAVING_SUBJECT = re.compile(
    rf"\W*(?:re: *)?(?:please )?(?:unsubscribe|(?:remove|take) me (?:from|off)|(?:{_LEAVING})\W*$)"
)
# Not every program marks its automatic replies as RFC 3834 asks.
_AUTOMATIC_SUBJECT = re.compile(
    r"\W*(?:auto(?:matic|mated)?[ -]?(?:reply|response)|out.of.(?:the )?office|automatische antwort"
    r"|abwesenheitsnotiz|r[eé]ponse automatique|respuesta autom[aá]tica|risposta automatica"
    r"|automatisch antwoord|auto *:)"
)


def is_written_in_person(message: Message) -> bool:
    """Not an out-of-office reply, a read receipt or a request to unsubscribe."""
    subject = message.subject.lower()
    return not (
        message.header("auto-submitted").strip().lower().startswith("auto")
        or message.header("precedence").strip().lower() in ("auto_reply", "bulk", "junk")
        or message.header("content-type").lower().startswith("multipart/report")
        or _AUTOMATIC_SUBJECT.match(subject)
        or _LEAVING_SUBJECT.match(subject)
        or _goes_to_an_unsubscribe_address(message)
    )


def own_address_in(message: Message) -> str | None:
    """The user's own address, unless this is somebody else's mail that was filed in Sent."""
    is_own = not message.header("received") or message.sender in message.recipients
    return message.sender if is_own and message.sender else None


def _goes_to_an_unsubscribe_address(message: Message) -> bool:
    return len(message.recipients) == 1 and bool(
        _LEAVING_ADDRESS.search(message.recipients[0].partition("@")[0])
    )
