import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hamkeep.config.editing import NEW_CONFIG, with_account
from hamkeep.config.errors import UsageError
from hamkeep.config.list_editing import SenderList
from hamkeep.config.loading import parse_config

FILE = Path("/conf/config.yaml")
A = "accounts:\n  - username: a@example.org  # mine\n    password_file: pw\n"
LISTS = [
    "",
    "allow:\n",
    "allow:   # none yet\n",
    "allow: ~\n",
    "Allow: []  # none yet\n",
    "allow: '@A.example'  # one\n",
    "allow: [a.example, '*@b.example', A.example]  # three\n",
    "allow: [\n  a.example,  # first\n  b.example,  # second\n]\n",
    "allow: [a.example,  # first\n  b.example]\n",
    "allow:\n- a.example  # first\n# between\n- b.example\n",
    'allow:\n    -   "a.example"\n',
]
ENTRIES = st.sampled_from(["a.example", "b.example", "o'neil@c.example", "#1@d.example", "null"])


def comments(text):
    return re.findall(r"# [^\r\n]*", text)


@given(
    st.sampled_from(LISTS),
    st.sampled_from([None, 0]),
    st.sampled_from(["", "report:\n  day: fri  # last\n", "...\n"]),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.booleans(),
    st.lists(st.sets(ENTRIES, min_size=1, max_size=3), min_size=1, max_size=3),
)
def test_entries_come_and_go_and_the_comments_stay(written, index, rest, newline, cut, edits):
    if index is not None:
        written = re.sub(r"(?m)^(?=.)", "    ", written)
    text = original = (A + written + rest).replace("\n", newline).removesuffix(newline * cut)
    edited = SenderList(FILE, "allow", index)

    def listed():
        config = parse_config(text, FILE)
        return set((config if index is None else config.accounts[index]).allow)

    for entries in edits:
        before = listed()
        for edit, chosen in ((edited.remove, entries & before), (edited.add, entries - before)):
            text = edit(text, *sorted(chosen)) if chosen else text
        assert listed() == before ^ entries
    assert comments(text) == comments(original)
    assert set(re.findall(r"\r\n?|\n", text)) == {newline}


@pytest.mark.parametrize(
    "text",
    [
        with_account(NEW_CONFIG, FILE, {"username": "a@example.org", "password_file": "pw"}),
        "{accounts: [{username: a@example.org, password_file: pw}]}",
        "accounts:\n- password_command: |\n    cat pw\n  username: a@b\n  folders:\n    junk: J",
        "accounts:\n- &a {username: a@b.org, password_file: pw}\n- <<: *a\n  username: b@b.org\n",
        "  accounts:\n  - {username: a@b.org, password_file: pw}\n",
    ],
)
def test_a_missing_list_is_begun(text):
    last = len(parse_config(text, FILE).accounts) - 1
    text = SenderList(FILE, "block", None).add(text, "all.example")
    config = parse_config(SenderList(FILE, "block", last).add(text, "own.example"), FILE)
    assert config.for_account(config.accounts[last]).block == ("all.example", "own.example")


def test_a_list_that_two_accounts_share_is_left_alone():
    text = (
        A + "    block: &both [a.example]\n  - {username: b@b.org, password_file: x, block: *both}"
    )
    with pytest.raises(UsageError, match="by hand"):
        SenderList(FILE, "block", 0).add(text, "b.example")
