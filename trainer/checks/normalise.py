"""What a body says, without what changes from copy to copy or is added to every message."""

import re
import unicodedata
from typing import NamedTuple

from hamkeep.trainer.mail.message import Message

_MAX_CHARS = 30_000
_FEWEST_WORDS = 7
_FEWEST_TELLING_WORDS = 3
_WORDS_PER_PICTURE = 10

_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]++")
_UNSPACED_LETTER = re.compile(f"[{_UNSPACED}]")
_INVISIBLE = re.compile("[\u00ad\u034f\u200b-\u200f\u202a-\u202e\u2060-\u2064\ufe00-\ufe0f\ufeff]")
# Links, addresses, and numbers or codes: one symbol each, whatever they hold.
_VARIABLE = re.compile(
    r"(?:https?://|www\.)[!-~]++|(?<![a-z0-9_.+-])[a-z0-9_.+-]++@[a-z0-9.-]++"
    r"|(?<![a-z0-9])[a-z]*+[0-9][a-z0-9]*+(?:[.,:/-][a-z]*+[0-9][a-z0-9]*+)*+"
)
_PLACEHOLDER = "0"

_GREETING = re.compile(
    r"(?:(?:dear|hi|hello|hey|greetings|attn|hallo|lieber?|sehr geehrter?|bonjour|cher|hola|ciao)"
    r"(?: [^\s,:!]{1,60}+){0,3} ?[,:!\n]"
    r"|[^\s,]{1,40}+(?: [^\s,]{1,20}+){0,2}, ?\n"
    rf"|[^\n]{{0,15}}(?:您好|你好|様|さん|님|[{_UNSPACED}]:)[,:!。]? ?\n)\s*"
)
_QUOTE = re.compile(
    r"^ {0,9}>"
    r"|^[-_ ]{0,20}(?:begin )?(?:original|forwarded) (?:message|by)"
    r"|^[-_]{2,20} ?[^\n]{0,30}"
    r"(?:nachricht|message|mensaje|messaggio|bericht|сообщение|邮件|メッセージ)"
    r"|^\*?(?:from|von|de|da|van|от|发件人|差出人) ?:[^\n]{0,200}\n\n?[^\n:]{2,20}:"
    r"|^[^\n]{0,200}(?:wrote|writes|schrieb|écrit|escribió|scritto|schreef|skrev|写道|@)[^\n:]{0,80}:$",
    re.MULTILINE,
)
# A real reply has references; "Re:" alone is a spammer's habit.
_FORWARD = re.compile(r"(?:\[[^\]]*+\] ?)?(?:fwd?|wg|tr|rv|转发|転送) ?:", re.IGNORECASE)
_RULE = re.compile(r"^ {0,9}(?:-- ?$|[-_=*~]{8})", re.MULTILINE)
_PARAGRAPH_BREAK = re.compile(r"\n[ \t]*+\n\s*+|\n(?=-- ?\n|[-_=]{8})")
_BOILERPLATE = re.compile(
    r"unsubscribe|un/subscription|mailing list|listinfo|sponsored by|sent from my"
    r"|intended (?:only |solely )?(?:recipient|for the)|all rights reserved|privacy policy"
    r"|virus[- ]free|for viruses|outside (?:of )?(?:the"
    r"|your) organi[sz]ation|terms of (?:use|service)"
    r"|(?:received|receiving) this (?:e-?mail|message)|opt[- ]out|your (?:e-?mail )?preferences"
)
_MAX_BOILERPLATE_CHARS = 1_500
# What an alias service or a firm's gateway writes above every message that it passes on.
_BANNER = re.compile(
    r"(?:[^\n]{0,200}?"
    r"(?:(?:e-?mail|message) (?:was sent|is addressed) to \S+@\S+ from"
    r"|forwarded (?:by|from|to you by) [^\n]{0,60}(?:alias|relay|mask)"
    r"|(?:de-?activate|disable|block) this (?:alias|mask|address)"
    r"|(?:originate[ds]|came|sent|is) from outside|external (?:e-?mail|sender|message)"
    r"|don.t often get e-?mail from|externe[nrm]? (?:e-?mail|absender)|expéditeur externe"
    r"|removed \w+ trackers?)[^\n]{0,300}(?:\n\s*|\Z)){1,3}"
)
# A body made of these could come from anyone.
_STOCK_WORDS = frozenset(
    """
    0 a about advance afternoon again all am an and any anything are as ask at attached attachment
    away back be been below best but by call can chance cheers contact could d day dear do document
    don e else email enclosed evening feel file find fine for forward free from further get give go
    good got great had has have hear hearing hello help here hesitate hi hope how i if in
    information is it just kind kindly know later let link ll look looking m mail many me meeting
    message moment morning much my need next no not now of office ok on or our out please possible
    question questions quick re received regards reply requested respond response return review s
    see send sent shortly should sincerely so soon sounds t take talk thank thanks that the then
    there think this time to today tomorrow touch until up us ve very want was we week weekend well
    what when will wishes with would you your yours
    """.split()  # noqa: SIM905
)


class Gist(NamedTuple):
    words: list[str]
    """Single letters, for scripts without spaces."""
    symbols_per_word: int
    opening_length: int
    """How many of the words make the first line."""
    own_length: int
    """How many of the words stand above the first quotation, signature or footer."""
    quotes: bool
    is_answer: bool
    has_pictures: bool
    exhibits: list[str]
    """Pictures and files, if they are what the message consists of."""


def gist_of(message: Message) -> Gist | None:
    """None if the body is empty or a stock phrase, and shows nothing else."""
    written = unicodedata.normalize("NFKC", message.text[:_MAX_CHARS])[:_MAX_CHARS]
    written = _INVISIBLE.sub("", written).casefold()
    text = _constant_part(written)
    words = _WORD.findall(text)
    symbols_per_word = 2 if 2 * len(_UNSPACED_LETTER.findall(text)) > len(words) else 1
    is_thin = (
        len(words) - words.count(_PLACEHOLDER) < _FEWEST_WORDS * symbols_per_word
        or len(set(words) - _STOCK_WORDS) < _FEWEST_TELLING_WORDS
    )
    pictures = _pictures(message)
    if is_thin and not pictures:
        return None
    own_end = min((m.start() for m in (_QUOTE.search(text), _RULE.search(text)) if m), default=None)
    return Gist(
        words,
        symbols_per_word,
        opening_length=len(next(filter(None, map(_WORD.findall, text.split("\n"))), [])),
        own_length=len(_WORD.findall(text[:own_end])),
        quotes=_quotes(message, written),
        is_answer=bool(message.references or _FORWARD.match(message.subject)),
        has_pictures=bool(pictures),
        exhibits=pictures if is_thin or len(words) < _WORDS_PER_PICTURE * len(pictures) else [],
    )


def _constant_part(text: str) -> str:
    if banner := _BANNER.match(text):
        text = text[banner.end() :]
    if greeting := _GREETING.match(text):
        text = text[greeting.end() :]
    paragraphs = _PARAGRAPH_BREAK.split(_VARIABLE.sub(f" {_PLACEHOLDER} ", text))
    return "\n\n".join(_without_boilerplate(paragraphs))


def _quotes(message: Message, text: str) -> bool:
    return (
        "blockquote" in message.html_tags
        or "message/rfc822" in message.part_types
        or bool(_QUOTE.search(text))
    )


def _without_boilerplate(paragraphs: list[str]) -> list[str]:
    """A first paragraph is the message itself, whatever it mentions, unless it is ruled off."""
    return [
        paragraph
        for number, paragraph in enumerate(paragraphs)
        if (number == 0 and not _RULE.match(paragraph))
        or len(paragraph) > _MAX_BOILERPLATE_CHARS
        or not _BOILERPLATE.search(" ".join(paragraph.split()))
    ]


def _pictures(message: Message) -> list[str]:
    """Attached files by content, and linked pictures by address."""
    linked = {
        _without_tracking(image.url)
        for image in message.images
        if not image.is_tiny and image.url.lower().startswith(("http", "data:"))
    }
    attached = {str(file.checksum) for file in message.attachments if file.checksum}
    return sorted(linked | attached)


def _without_tracking(url: str) -> str:
    """The query of a picture file only counts its readers; that of a script picks the picture."""
    path = url.partition("?")[0]
    return path if path.lower().endswith((".gif", ".jpg", ".jpeg", ".png", ".webp")) else url
