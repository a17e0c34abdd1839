"""Seeded nonsense in each format that is read. HAMKEEP_FUZZ multiplies the number of cases."""

import os
from random import Random

import pytest

from hamkeep.trainer.mail.message import parse, parse_all
from hamkeep.trainer.mail.serialization import pack, unpack
from tests.trainer.attachments import ELSEWHERE, calendar, file, html_part, letter, part, pdf

TIMES = int(os.environ.get("HAMKEEP_FUZZ", "1"))
NAMES = "color background background-color font font-size display opacity height left direction"
# ruff: noqa: SIM905
VALUES = (
    *"rgb( hsl( hwb( lab( oklch( color( srgb xyz var( url( calc( ) ) , / none 0 1e999 -1".split(),
    *"% px em deg #fff #ffff # ! important inherit currentcolor white \\ \\d800 \\0 ' \" ;".split(),
    *(" ", " ", " ", "\n", "/*", "*/", "9" * 400, "(" * 150, "[", "{", "}", "\u202e", "İ"),
)
SELECTORS = (
    *"p b * .a #a > + ~ , :not( :is( :has( :nth-child( ) 2n [a [a= ] ' \\ :: : & | \\0 @".split(),
    *"@media @supports @layer screen not and ( min-width: width >= 1e999 9px ; { }".split(),
    *(" ", " ", "/**/", "\0", "é"),
)
CHARSETS = "utf-7 utf-16 utf-32 cp932 iso2022_jp_2 iso-2022-kr hz x-user-defined cp037 idna . -"


def soup(random, pieces, most=8):
    return "".join(random.choices(pieces, k=random.randrange(most)))


def declarations(random):
    return ";".join(f"{name}:{soup(random, VALUES)}" for name in random.sample(NAMES.split(), 3))


def damaged(random, content):
    content = bytearray(content)
    for _ in range(random.randint(1, 4)):
        at = random.randrange(len(content))
        content[at : at + random.randrange(4)] = random.randbytes(random.randrange(4))
    return bytes(content)


def styled(random):
    sheet = "".join(f"{soup(random, SELECTORS)}{{{declarations(random)}}}p{{top:0}}" for _ in "ab")
    return html_part(
        f"<style>{sheet}</style><p class=a bgcolor='{soup(random, VALUES)}'>a"
        f"<style media='{soup(random, SELECTORS)}'></style><b style='{declarations(random)}'>b"
    )


def in_some_charset(random):
    pieces = (b"+2AA-", b"\x1b$B", b"\x1b.J\x1bN", b"\0\xd8", b"~{", b"\xff\xfe", b"a", b"\x81")
    label = random.choice(CHARSETS.split())
    content = f"<meta charset={label}>".encode() + b"".join(random.choices(pieces, k=5))
    content_type = random.choice(("text/html", f"text/plain; charset={label}"))
    return file(content, content_type, "a").replace("attachment", "inline")


def some_message(random):
    place = random.choice([name for name in ELSEWHERE if "pdf" not in name])
    return damaged(random, ELSEWHERE[place]("See this.", "Some text").encode()).decode("latin-1")


BODIES = {
    "styles": (500, styled),
    "charsets": (200, in_some_charset),
    "overrides": (200, lambda random: part(soup(random, "\u202e\u202d\u202c\u2066\u2069\na(", 30))),
    "messages": (200, some_message),
    "pdf": (50, lambda random: file(damaged(random, pdf("text")), "application/pdf", "a")),
    "calendar": (50, lambda random: file(damaged(random, calendar("a").encode()), "a/b", "a.ics")),
}


@pytest.mark.parametrize("kind", BODIES)
def test_nonsense_gives_a_message_that_can_be_stored(kind):
    cases, write = BODIES[kind]
    for seed in range(cases * TIMES):
        message = parse(letter(write(Random(seed))))
        assert message.sender == "dana@offers.example.net"
        assert unpack(pack(message)) == message, seed


def test_messages_that_are_read_together_do_not_affect_each_other():
    chance = Random(0)
    whole = letter(html_part("<p style='color:#ffffff'>hidden</p><a href='http://a.example'>b</a>"))
    raws = [whole[chance.randrange(60) : chance.randrange(len(whole))] for _ in range(300)]
    alone = list(map(parse, raws))
    assert len({message.faults for message in alone}) > 1
    assert list(parse_all(raws)) == alone
