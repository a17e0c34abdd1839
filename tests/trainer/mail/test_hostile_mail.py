import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hamkeep.trainer.checks.forgery import is_genuine, route_of
from hamkeep.trainer.checks.near_duplicates import sketch
from hamkeep.trainer.mail import limits
from hamkeep.trainer.mail.message import Fault, parse
from hamkeep.trainer.mail.serialization import pack, unpack
from hamkeep.trainer.mail.trust_boundary import UNKNOWN_BOUNDARY
from tests.trainer import hostile_mail
from tests.trainer.hostile_mail import HOSTILE, PITCH
from tests.trainer.twin_index import TwinIndex

fuzz = settings(max_examples=200, derandomize=True, deadline=None, database=None)


@pytest.mark.parametrize("name", [name for name in HOSTILE if "header fields" not in name])
def test_the_pitch_of_a_hostile_message_is_read(name):
    message = parse(HOSTILE[name](5))
    assert PITCH in message.text
    assert message.sender == "seller@shop.example"
    assert len(message.text) <= limits.MAX_TEXT_CHARS


@pytest.mark.parametrize(
    ("build", "fault"),
    [
        (lambda n: hostile_mail.nested_parts(limits.MAX_DEPTH + n), Fault.TOO_DEEP),
        (
            lambda n: hostile_mail.multipart(*["\nx"] * (limits.MAX_PARTS - 1 + n)),
            Fault.TOO_MANY_PARTS,
        ),
        (lambda n: b"Subject:" + b"a" * (limits.MAX_HEADER_BYTES + n), Fault.HEADER_TOO_BIG),
        (lambda n: hostile_mail.plain("a" * (limits.MAX_TEXT_CHARS + n)), Fault.TEXT_TOO_LONG),
        (lambda n: hostile_mail.html("<br>" * (limits.MAX_HTML_TAGS + n)), Fault.HTML_TOO_BIG),
        (lambda n: hostile_mail.html("<img>" * (limits.MAX_LINKS + n)), Fault.TOO_MANY_LINKS),
        (lambda n: b"A: b\n\n".ljust(limits.MAX_MESSAGE_BYTES - 1 + n), Fault.MESSAGE_TOO_BIG),
    ],
)
def test_a_limit_is_reported_only_once_passed(build, fault):
    assert parse(build(0)).faults == ()
    assert parse(build(1)).faults == (fault,)


def soup(*pieces):
    return st.lists(st.sampled_from(pieces) | st.text(max_size=3), max_size=30).map("".join)


MIME = soup(
    *("\n", "\n\n", "\r", " ", ":", "\n--b\n", "\n--b--", "\nContent-Type: ", "text/html", "=\n"),
    *("multipart/mixed; boundary=b", "message/rfc822", "; charset=", "utf-16", "QQ==", "From "),
    *("\nContent-Transfer-Encoding: base64\n", "\nContent-Transfer-Encoding: quoted-printable\n"),
    *("=?utf-8?q?=0A=0D_x?=", "=?", "\nSubject:", "\nsubject:", "[SPAM]", "\nFrom: ", "a@b", "<"),
)
TRACE = soup(
    *("\nReceived: from ", "\nAuthentication-Results: ", "\nReceived-SPF:", " by ", " with ", ";"),
    *("(", ")", "[192.0.2.1]", "[ipv6:2001:db8::1]", "helo=", "mx.google.com", "a.example", " "),
    *("dmarc=pass", "spf=fail", " header.d=", "\nList-Id: ", "\nReturn-Path: ", "a@a.example"),
)
HTML = soup(
    *("<p", "<a href=", "<img src=", "<style>", "</style>", "<font color=", " style='", "'", ">"),
    *("color:", "font-size:", "rgba(", "0", "1,", ".", "#fff", "%", ")", ";", "{", "}", "&#"),
    *("<!--", "-->", "<svg>", "<frameset>", "<template>", "\0", "xD800;", " class", "word "),
)
MESSAGES = st.one_of(
    st.binary(),
    MIME.map(str.encode),
    MIME.map(lambda text: f"Content-Type: multipart/mixed; boundary=b\n\n--b\n{text}".encode()),
    TRACE.map(lambda text: f"From: a@a.example{text}".encode()),
    HTML.map(lambda text: f"Content-Type: text/html; charset=utf-8\n\n{text}".encode()),
)


@fuzz
@given(MESSAGES)
def test_any_bytes_give_a_message_that_can_be_stored_and_judged(raw):
    message = parse(raw)
    assert unpack(pack(message)) == message
    route = route_of(message, UNKNOWN_BOUNDARY)
    assert is_genuine(route, message.sender, [route]) or route.has_two_senders
    if found := sketch(message):
        assert TwinIndex({1: found}).find(found) == [1]


@fuzz
@given(MIME.filter(lambda text: "\r" not in text))
def test_line_ends_never_matter(text):
    assert parse(text.replace("\n", "\r\n").encode()) == parse(text.encode())
