from datetime import datetime, timedelta
from itertools import pairwise
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hamkeep.daemon.records.times import DAY, HOUR, WEEK
from hamkeep.daemon.report.schedule import (
    due_to_user,
    follow_report_settings,
    next_report_at,
    note_sent,
)
from tests.report.stored import NOW, open_state
from tests.report.weeks import START

MONDAY = START.timestamp()


def poll(folder, moments, **report):
    """The mails that a daemon sends if it looks at these moments."""
    sent, now = [], [0]
    with open_state(folder, lambda: now[0], **report) as state:
        for now[0] in moments:
            follow_report_settings(state)
            for mailing in due_to_user(state):
                note_sent(state, mailing)
                sent.append(mailing)
    return sent


def weeks_sent(folder, weeks, **report):
    sent = poll(folder, [MONDAY + week * WEEK for week in weeks], **report)
    return [((each.start - MONDAY) / WEEK, (each.end - MONDAY) / WEEK) for each in sent]


@pytest.mark.parametrize(
    ("looks", "reports"),
    [
        pytest.param([0, 0.5, 0.999], [], id="first start"),
        pytest.param([0.999, 1, 1, 1.5, 2.1], [(0, 1), (1, 2)], id="every week"),
        pytest.param([0.5, 1.1, 4.5, 4.6, 5], [(0, 1), (1, 4), (4, 5)], id="machine off"),
        pytest.param([0.5, 1.1, 0.9, 1.1, 2], [(0, 1), (1, 2)], id="clock set back"),
        pytest.param([0.5, 4.1, 3.9, 4.1], [(0, 4)], id="off, then set back"),
        pytest.param([0.5, 1.1, -2800, 1.2, 2], [(0, 1), (1, 2)], id="booted without a clock"),
        pytest.param([0.5, 1, 52, 1.2, 2], [(0, 1), (1, 52), (1, 2)], id="a year ahead"),
        pytest.param([52, 0.5, 1], [(0, 1)], id="first start a year ahead"),
    ],
)
def test_each_week_is_reported_once(tmp_path, looks, reports):
    assert weeks_sent(tmp_path, looks) == reports


@settings(max_examples=20)
@given(st.lists(st.integers(-30, 500), max_size=25))
def test_reports_follow_one_another_whatever_the_clock_does(tmp_path_factory, steps):
    moments = [NOW]
    for hours in steps:
        moments.append(max(moments[-1] + hours * HOUR, max(moments) - WEEK))
    sent = poll(tmp_path_factory.mktemp("state"), moments)
    edges = [MONDAY, *(each.end for each in sent)]
    assert [(each.start, each.end) for each in sent] == list(pairwise(edges))
    assert edges == sorted(set(edges))
    assert 0 <= max(moments) - edges[-1] < WEEK


@pytest.mark.parametrize(
    ("saturday", "expected"),
    [
        ("2025-03-29", ["2025-03-30T03:30+02:00", "2025-04-06T02:30+02:00"]),
        ("2025-10-25", ["2025-10-26T02:30+02:00", "2025-11-02T02:30+01:00"]),
    ],
)
def test_a_skipped_or_repeated_hour_has_one_report(tmp_path, saturday, expected):
    zone = ZoneInfo("Europe/Berlin")
    first = datetime.fromisoformat(saturday).replace(tzinfo=zone).timestamp()
    moments = [first + n * timedelta(minutes=30).seconds for n in range(9 * 48)]
    sent = poll(tmp_path, moments, day="sun", time="02:30", timezone=zone.key)
    ends = [datetime.fromtimestamp(each.end, zone).isoformat("T", "minutes") for each in sent]
    assert ends == expected


def test_a_new_time_zone_does_not_repeat_the_week(tmp_path):
    assert weeks_sent(tmp_path, [0.5, 1]) == [(0, 1)]
    looks = [MONDAY + WEEK + DAY, MONDAY + 2 * WEEK + DAY]
    (report,) = poll(tmp_path, looks, timezone="America/New_York")
    assert (report.start, report.end) == (MONDAY + WEEK, MONDAY + 2 * WEEK + 5 * HOUR)


def test_switching_reports_on_again_is_like_a_first_start(tmp_path):
    assert weeks_sent(tmp_path, [0.5, 1]) == [(0, 1)]
    assert weeks_sent(tmp_path, [1.5, 2.5], enabled=False) == []
    assert weeks_sent(tmp_path, [9.5, 10]) == [(9, 10)]


def test_the_next_report(tmp_path):
    def next_at(now, **report):
        with open_state(tmp_path, lambda: now, **report) as state:
            return next_report_at(state)

    assert next_at(NOW) == MONDAY + WEEK
    poll(tmp_path, [NOW])
    assert next_at(NOW + WEEK) == MONDAY + WEEK
    poll(tmp_path, [NOW + WEEK])
    assert next_at(NOW + WEEK) == next_at(NOW) == MONDAY + 2 * WEEK
    assert next_at(NOW, enabled=False) is None


def test_a_honeypot_gets_nothing(tmp_path):
    with open_state(tmp_path) as state:
        state.store.incidents.begin("vanishing", "mail vanishes", NOW)
    assert poll(tmp_path, [NOW, NOW + WEEK], account={"honeypot": True}) == []


def test_a_digest_is_due_each_day_for_those_who_ask(tmp_path):
    looks = [NOW + n * DAY / 2 for n in range(6)]
    assert poll(tmp_path, looks) == []
    sent = poll(tmp_path, looks, daily_digest=True)
    assert sent == [("digest", NOW + n * DAY, NOW + (n + 1) * DAY) for n in range(2)]


@pytest.mark.parametrize("kind", ["disconnected", "refused", "fault", "move_refused"])
def test_what_stops_the_filtering_is_told_after_a_day_and_once(tmp_path, kind):
    settings = {"enabled": False, "smtp": {"host": "127.0.0.1"}}
    with open_state(tmp_path) as state:
        state.store.incidents.begin(kind, "trouble", NOW)
    assert poll(tmp_path, [NOW, NOW + DAY - 1], **settings) == []
    assert poll(tmp_path, [NOW + DAY, NOW + 3 * WEEK], **settings) == [("stopped", NOW, NOW)]


def test_nothing_is_due_for_a_mailbox_that_is_out_of_reach(tmp_path):
    with open_state(tmp_path) as state:
        state.store.incidents.begin("login_rejected", "trouble", NOW)
    assert poll(tmp_path, [NOW, NOW + 2 * WEEK]) == []


@pytest.mark.parametrize(("kind", "notices"), [("brake", 2), ("vanishing", 1)])
def test_trouble_that_comes_back_the_next_day(tmp_path, kind, notices):
    sent = []
    for now in (NOW, NOW + DAY):
        with open_state(tmp_path) as state:
            state.store.incidents.end(kind, now)
            state.store.incidents.begin(kind, "trouble", now)
        sent += poll(tmp_path, [now, now + HOUR], enabled=False)
    assert [each.kind for each in sent] == [kind] * notices
