"""What spammers do to text, and what providers do to mail that they catch."""

import re
from email import message_from_bytes
from random import Random

_WORD = re.compile(r"<[^>]*>|&\w+;|\S*[/@]\S*|(?P<word>[A-Za-z]{4,})")
_LEET = str.maketrans("aeios", "43105")
_CYRILLIC = str.maketrans("aceopx", "\u0430\u0441\u0435\u043e\u0440\u0445")
_BOLD = {ord("a") + n: 0x1D41A + n for n in range(26)} | {
    ord("A") + n: 0x1D400 + n for n in range(26)
}

DISGUISES = {
    "digits for letters": lambda word: word[0] + word[1:].translate(_LEET),
    "dots between letters": ".".join,
    "Cyrillic look-alikes": lambda word: word.translate(_CYRILLIC),
    "styled letters": lambda word: word.translate(_BOLD),
    "zero-width characters": "\u200b".join,
}


def split_by_markup(word):
    return f"{word[:2]}<!-- x --><span></span>{word[2:]}"


def disguised(text, disguise, share=0.5):
    """With a share of its longer words disguised, but no tag or address."""
    random = Random(text)
    return _WORD.sub(
        lambda found: disguise(found[0]) if found["word"] and random.random() < share else found[0],
        text,
    )


def rewritten(raw, change):
    """With `change(text, is_html)` applied to each text part, which is then stored as UTF-8."""
    message = message_from_bytes(raw)
    for part in message.walk():
        if part.get_content_maintype() == "text":
            text = change(_text_of(part), part.get_content_subtype() == "html")
            encoding = "7bit" if text.isascii() else "8bit"
            if part.get("Content-Transfer-Encoding", "7bit").lower() != encoding:
                del part["Content-Transfer-Encoding"]
                part["Content-Transfer-Encoding"] = encoding
            if not text.isascii():
                part.set_param("charset", "utf-8")
            part.set_payload(text.encode().decode("ascii", "surrogateescape"))
    return message.as_bytes(policy=message.policy.clone(max_line_length=0))


def _text_of(part):
    content = part.get_payload(decode=True) or b""
    try:
        return content.decode(part.get_content_charset("latin-1"), "replace")
    except LookupError:
        return content.decode("latin-1")


def with_verdict(raw, tag):
    """As a provider's filter marks spam."""
    tagged = re.sub(rb"(?im)^subject: ?", b"Subject: " + tag + b" ", raw, count=1)
    return b"X-Example-Filter-Result: junk; score=17.5\n" + tagged


def aged(raw, years):
    """With every year from 2000 on, in the header and the body, so many years earlier."""
    return re.sub(rb"\b20[0-3]\d(?!\d)", lambda year: b"%d" % (int(year[0]) - years), raw)


def in_tidy_envelope(subject, text):
    """The text in UTF-8 from a firm's own server, which old spam never had."""
    header = f"""\
Received: from mail.firm.example (mail.firm.example [192.0.2.44]) by mx.home.example with ESMTPS
From: Dana Cole <dana@firm.example>
To: me@home.example
Subject: {" ".join(subject.split())}
Date: Mon, 04 Jan 2027 10:00:00 +0000
Message-ID: <4711@firm.example>
Content-Type: text/plain; charset=utf-8
"""
    return f"{header}\n{text}".encode(errors="replace")
