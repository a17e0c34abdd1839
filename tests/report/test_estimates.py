"""The intervals, against a truth that the user has shown only in part."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hamkeep.daemon.report import estimates
from hamkeep.daemon.report.counting import tally
from hamkeep.trainer.metrics import Confusion
from tests.report.stored import MOVED, NOW, judged

OPENED = MOVED | {"read": True, "checked_at": NOW}
RESCUED = MOVED | {"correction": "rescued", "place": "delivered"}
JUNKED = {"correction": "junked", "place": "junk"}
DELETED = {"deleted_at": NOW, "trashed": True}
KEPT = {"read": True}
NOT_KEPT = [{}, DELETED, DELETED | KEPT]


def week_of(histories, **options):
    return tally([judged(**facts) for facts in histories], 0, NOW, **options)


def covers(estimate, truth):
    return estimate.interval is None or estimate.interval.low <= truth <= estimate.interval.high


def fates(*choices, most=30):
    return st.lists(st.sampled_from(choices), max_size=most)


@pytest.mark.parametrize("missed", NOT_KEPT, ids=["ignored", "deleted", "read and deleted"])
def test_missed_spam_that_is_not_junked_widens_the_recall(missed):
    week = week_of([OPENED, *[MOVED] * 72, *[missed] * 38, *[KEPT] * 200])
    assert estimates.recall(week).interval == pytest.approx((0.565, 1), abs=0.001)
    assert estimates.f1(week).unverified


def test_a_known_senders_mail_is_in_doubt_only_if_deleted_unread():
    assert [week_of([facts | {"reason": "regular"}]).maybe_missed for facts in NOT_KEPT] == [
        0,
        1,
        0,
    ]


def test_a_user_who_checks_everything_gets_plain_wilson_intervals():
    week = week_of([*[OPENED] * 70, RESCUED, *[JUNKED] * 5, *[KEPT] * 200])
    seen = Confusion(70, 1, 5, 200)
    assert estimates.precision(week) == (seen.precision, seen.precision_interval, False)
    assert estimates.recall(week) == (seen.recall, seen.recall_interval, False)
    assert estimates.f1(week) == (seen.f_beta(), pytest.approx(seen.f_beta_interval()), False)


@given(
    caught=fates(MOVED, OPENED, MOVED | DELETED),
    lost=fates(MOVED, RESCUED, MOVED | DELETED),
    missed=fates(JUNKED, *NOT_KEPT),
    left=fates(KEPT, *NOT_KEPT),
    learn_from_trash=st.booleans(),
)
def test_the_intervals_cover_the_truth(caught, lost, missed, left, learn_from_trash):
    truth = Confusion(*map(len, (caught, lost, missed, left)))
    week = week_of(caught + lost + missed + left, learn_from_trash=learn_from_trash)
    assert covers(estimates.precision(week), truth.precision)
    if truth.f_beta() is not None:
        assert covers(estimates.f1(week), truth.f_beta())
    # The recall takes unchecked moves for spam.
    rescued = [facts for facts in lost if facts is RESCUED]
    week = week_of(caught + rescued + missed + left, learn_from_trash=learn_from_trash)
    if truth.recall is not None:
        assert covers(estimates.recall(week), truth.recall)
