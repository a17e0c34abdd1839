"""What a report says, and that strangers' text stays text in it."""

import json
import re
import unicodedata
from dataclasses import replace
from types import SimpleNamespace
from typing import get_args

import pytest
from hypothesis import given
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from hamkeep.cli.report.json_view import as_json
from hamkeep.daemon.records.incidents import IncidentKind
from hamkeep.daemon.records.times import DAY, HOUR, WEEK
from hamkeep.daemon.report.contents import last_seven_days
from hamkeep.daemon.report.formatting import defused, short_percent
from hamkeep.daemon.report.mail import Composer
from hamkeep.daemon.report.problems import problems_in
from hamkeep.daemon.report.render import current_text
from hamkeep.daemon.report.routes import to_user
from hamkeep.daemon.store.held_out import HeldOutScore
from hamkeep.trainer.scoring.model import Summary
from tests.report.stored import MOVED, NOW, judged, open_state
from tests.report.weeks import html_of, read, text_of


@pytest.fixture
def state(tmp_path):
    with open_state(tmp_path) as opened:
        yield opened


def mailed(state):
    composer = Composer(state.config, to_user(state.config, state.account), NOW)
    return composer.report(last_seven_days(state)).as_bytes()


def words(state):
    return " ".join(current_text(state).split())


def test_a_strangers_text_stays_text(state):
    subject = '<a href="https://evil.example/x">\u202ewin</a>\r\nBcc: x@evil.example {{ 7*7 }}\x1b'
    state.store.messages.add(judged(**MOVED, subject=subject, sender="<img src=x>@evil.example"))
    raw = mailed(state)
    page = LexborHTMLParser(html_of(raw))
    assert raw.isascii()
    assert not any("evil" in value for value in read(raw).values())
    assert not page.css("a, script, link, [href]")
    (image,) = page.css("[src]")
    (png,) = [part for part in read(raw).walk() if part.get_content_maintype() == "image"]
    assert f"<{image.attributes['src'].removeprefix('cid:')}>" == png["Content-ID"]
    assert png.get_content().startswith(b"\x89PNG")
    for shown in (text_of(raw), page.body.text()):
        assert '"https[:]//evil[.]example/x">win</a> Bcc: x@evil[.]example {{ 7*7 }}' in shown
        assert "<img src=x>@evil[.]example" in shown


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("www.1x.example", "www[.]1x[.]example"),
        ("see 192.0.2.7/a", "see 192[.]0[.]2[.]7/a"),
        ("mailto:x tel:5550100", "mailto[:]x tel[:]5550100"),
        ("spam\u3002example", "spam[\u3002]example"),
        ("spam.\u200bexample", "spam[.]example"),
        ("1.5.example", "1[.]5[.]example"),
        ("Re: only $9.99 until 18:30. Hurry...", "Re: only $9.99 until 18:30. Hurry..."),
    ],
)
def test_links_are_defused(text, shown):
    assert defused(text) == shown


@given(st.text(st.sampled_from("aZ1.:/@ -\u202e\u200b\n\x00é") | st.characters()))
def test_no_text_keeps_a_domain_a_scheme_or_a_control(text):
    shown = defused(text)
    assert not re.search(r"\.[A-Za-z]|[A-Za-z]:/", shown)
    assert not {unicodedata.category(character) for character in shown} & {"Cc", "Cf", "Zl", "Zp"}


def test_rounding_never_hides_a_mistake():
    shares = (None, 0, 1e-6, 0.001, 2 / 3, 0.99996, 1)
    assert " ".join(map(short_percent, shares)) == "n/a 0% 0.01% 0.1% 66.7% 99.9% 100%"


def test_no_cases_are_null(state):
    (account,) = json.loads(as_json([last_seven_days(state)]))["accounts"]
    assert [account[name] for name in ("precision", "recall", "f1")] == [None] * 3
    assert "STILL LEARNING" in words(state)
    assert "%" not in words(state).replace("95% Wilson", "")


def test_the_lists_hold_what_is_still_worth_a_look(state):
    blocked = "blocked"
    for subject, facts in {
        "sure": MOVED,
        "blocked": MOVED | {"score": -1, "reason": blocked},
        "close": MOVED | {"score": 0.6},
        "opened": MOVED | {"checked_at": NOW},
        "purged": MOVED | {"deleted_at": NOW},
        "old": MOVED | {"judged_at": NOW - 2 * WEEK, "moved_at": NOW - 2 * WEEK},
        "unsure": {"verdict": "unsure", "score": 0.3},
        "read": {"verdict": "unsure", "read": True},
        "held": {"verdict": "spam", "score": 3},
        "answered": {"verdict": "unsure", "correction": "kept"},
        "doubted": {"origin": "history"},
        "wronged": {"origin": "provider", "place": "junk"},
        "good": {},
        "unwanted": MOVED | {"score": None, "threshold": None, "reason": "unwanted"},
        "impostor": MOVED | {"score": -2, "reason": "look_alike", "namesake": "me@bank.example"},
        "namesake": {"namesake": "ann@friends.example", "correction": "kept"},
        "returned": {"origin": "provider", "returned_at": NOW},
        "phish": {"origin": "provider", "place": "junk", "verdict": "spam", "reason": "forged"},
    }.items():
        record = state.store.messages.add(judged(subject=subject, **facts))
        if subject in ("doubted", "wronged", "phish"):
            state.store.metadata.model_at = 1
            state.store.held_out.add(1, [HeldOutScore(record.id, 1, doubted=True)])
    titles_and_subjects = re.findall(
        r'LEAST|MAY|IMPOSTORS|FAMILIAR|RESCUED|POSSIBLE|(?<=")\w+(?=")', words(state)
    )
    assert " ".join(titles_and_subjects) == (
        "MAY wronged LEAST close sure opened unwanted blocked purged IMPOSTORS impostor "
        "FAMILIAR namesake RESCUED returned POSSIBLE held unsure doubted"
    )
    assert "bears the name of ann@friends[.]example" in words(state)


@pytest.mark.parametrize(
    ("moves", "subject", "attached"),
    [(400, "Verify your account within 24 hours", 0), (150, "\N{GRINNING FACE}&." * 40, 1)],
    ids=["usual subjects", "the longest subjects"],
)
def test_every_move_is_listed_in_a_page_that_gmail_shows_whole(state, moves, subject, attached):
    with state.store.transaction():
        for score in range(moves, 0, -1):
            facts = MOVED | {"score": score, "subject": subject, "sender": "sales@shop.example"}
            state.store.messages.add(judged(**facts))
    raw = mailed(state)
    assert len(read(raw).get_body(["html"]).as_bytes()) < 100_000
    files = [part.get_content() for part in read(raw).walk() if part.get_filename()]
    assert len(files) == attached
    page = LexborHTMLParser(html_of(raw)).body.text()
    assert ("the attached file lists" in page) == bool(attached)
    shown, *whole = [list(map(int, re.findall(r"#(\d+)", text))) for text in (page, *files)]
    least_sure_first = list(range(moves, 0, -1))
    assert whole or shown == least_sure_first
    assert not whole or whole == [least_sure_first]
    assert shown[:50] == least_sure_first[:50]


def test_plain_words_come_first_and_say_that_deleting_teaches_nothing(state):
    state.store.messages.add(judged(**MOVED, checked_at=NOW))
    for facts in [MOVED] * 72 + [{"deleted_at": NOW}] * 38:
        state.store.messages.add(judged(**facts))
    opening, _, figures = words(state).partition("THE FIGURES")
    assert "%" not in opening
    assert "You deleted 38 messages unread. Deleting teaches hamkeep nothing" in opening
    assert "Recall 100% (56.5\N{EN DASH}100%, unverified)" in figures


@pytest.mark.parametrize(
    ("lost", "ham", "precision", "falls_short"),
    [
        (1, 30, 0.9, False),
        (1, 490, 0.98, False),
        (3, 2000, 0.995, False),
        (5, 490, 0.995, True),
        (8, 9000, 0.95, True),
    ],
)
def test_a_model_falls_short_only_beyond_chance(state, lost, ham, precision, falls_short):
    summary = Summary(ham, 100, precision, 0.9, lost / ham, 0.99, 0.001, targets_met=False)
    report = last_seven_days(state)
    status = replace(report.status, model=SimpleNamespace(summary=summary))
    kinds = [problem.kind for problem in problems_in(replace(report, status=status))]
    assert kinds == ["target_out_of_reach"] * falls_short


@pytest.mark.parametrize("kind", get_args(IncidentKind))
def test_every_incident_has_a_title_of_its_own_that_quotes_nobody(state, kind):
    state.store.incidents.begin(kind, "a secret", NOW - DAY)
    (problem,) = problems_in(last_seven_days(state))
    assert not re.search("secret|Something", problem.title)


def test_problems_come_with_what_to_do(state):
    incidents = state.store.incidents
    incidents.note("disconnected", "a blip", NOW - 50, NOW - 45)
    incidents.note("unreadable", "long ago", NOW - 2 * WEEK, NOW - 2 * WEEK)
    assert "WENT WRONG" not in words(state)
    incidents.note("disconnected", "hamkeep was not running", NOW - 9 * DAY, NOW - WEEK + 2 * HOUR)
    incidents.note("disconnected", "timed out", NOW - 2 * HOUR, NOW - HOUR)
    incidents.note("unreadable", "cannot read message 7", NOW, NOW)
    incidents.begin("model_rejected", "kept the current model", NOW)
    state.store.messages.add(judged(**MOVED, correction="rescued"))
    for expected in (
        "Disconnected for 3 hours. hamkeep was not running.",
        "1 message could not be read. Cannot read message 7. Such mail stays",
        "A new model was rejected. Kept the current model. If that keeps",
        "A target was missed. Precision was 0% (target: 99%)",
    ):
        assert expected in words(state)
