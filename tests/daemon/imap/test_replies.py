"""Reading replies, and keeping private words out of a trace."""

import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hamkeep.daemon.imap import replies
from hamkeep.daemon.imap.trace import Trace

WORDS = [
    b"1",
    b"(",
    b")",
    b"UID",
    b"FLAGS",
    b"NIL",
    b'"',
    b"[",
    b"]",
    b"{1}",
    b"\\",
    b"\xff",
    b"OK",
]
lines = st.lists(st.sampled_from(WORDS), max_size=12).map(b" ".join)


@pytest.mark.parametrize(
    ("search", "esearch", "uids"),
    [
        ([b"(MODSEQ 1)"], [], set()),
        ([b"3  5 (MODSEQ 917)", b"8"], [], {3, 5, 8}),
        ([], [b'(TAG "A7") UID ALL 2,6:4 MODSEQ 9'], {2, 4, 5, 6}),
        ([], [b'(TAG "A7") UID'], set()),
    ],
)
def test_search_results(search, esearch, uids):
    assert replies.search_results(search, esearch) == uids


def test_folder_names_in_every_form():
    pieces = [
        b'(\\Junk) "/" "A \\"b\\"" ("CHILDINFO" ("SUBSCRIBED"))',
        b'() "\\\\" Sent Items',
        b"() NIL 2024",
        (b'() "." {3}', b"a[b"),
        b"",
        (b'() "." {4}', b"a\r\nb"),
        b"",
    ]
    found = [(each.delimiter, each.name) for each in replies.listed_folders(pieces)]
    assert found == [(b"/", b'A "b"'), (b"\\", b"Sent Items"), (b"", b"2024"), (b".", b"a[b")]


def test_a_message_cannot_set_its_own_flags():
    (item,) = replies.fetched_messages([b'1 (UID 4 BODY[] "x FLAGS (\\\\Deleted)" FLAGS (a]))'])
    assert item[b"FLAGS"] == [b"a]"]


@given(lines)
def test_no_reply_spoils_the_next(line):
    *_, last = replies.fetched_messages([line, (line, b"x"), line, b"2 (UID 7)"])
    assert last == {b"SEQ": 2, b"UID": 7}
    assert [*replies.listed_folders([line, b"() NIL a"])][-1].name == b"a"


@given(lines, st.sampled_from(["zq", "zq@in.box", '"in zq"', "Zq.example", "ζq"]), lines)
def test_a_trace_keeps_no_unknown_word(before, word, after):
    Trace(file := io.StringIO()).received(before + word.encode() + after, may_be_mail=False)
    assert "q" not in file.getvalue()
