import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hamkeep.trainer.training.comparison import why_worse
from hamkeep.trainer.training.threshold import FirstScores, Targets, first_threshold

HAM = np.random.default_rng(0).normal(-1, 0.3, 2000)


def threshold(precision=0.99, ham_loss=0.001, share=0.3, ham=HAM):
    scores = FirstScores(ham, ham.tolist(), typical_spam=1.0, kept_spam=0)
    return first_threshold(scores, Targets(precision, ham_loss, share).allowed_loss)


@pytest.mark.parametrize("loss", [0.01, 0.001, 0.0001])
@pytest.mark.parametrize("messages", [60, 300, 5000])
def test_the_promised_loss_is_met_on_average(loss, messages):
    """The spread of good scores is as in real mail, whose tail is heavier than a normal one."""
    random = np.random.default_rng(0)

    def good_scores(count):
        return random.logistic(-0.9, 0.16, count)

    later = good_scores(200_000)
    thresholds = [threshold(0.5, loss, ham=good_scores(messages)) for _ in range(20)]
    assert np.mean([np.mean(later > each) for each in thresholds]) <= loss
    assert max(thresholds) < 1 or loss < 0.001  # The default never stops the filter.


def test_each_target_moves_the_threshold():
    assert threshold(ham_loss=0.01) < threshold() < threshold(ham_loss=0.0001)
    assert threshold() < threshold(precision=0.999) < threshold(precision=0.9999)


def test_rare_spam_makes_it_stricter_without_stopping_the_filter():
    assert threshold() < threshold(share=0.02) == threshold(share=0) < 0.8


@given(st.floats(0.5, 1), st.floats(0, 0.5), st.floats(0, 1), st.floats(0, 1))
def test_a_stricter_target_never_lowers_it(precision, ham_loss, share, stricter):
    usual = threshold(precision, ham_loss, share)
    assert 0 < usual <= threshold(precision, ham_loss * stricter, share) < 2


def test_many_high_scoring_good_messages_raise_it_but_one_does_not():
    assert threshold(ham=np.append(HAM, 0.9)) == pytest.approx(threshold(), abs=0.01)
    assert threshold(ham=np.append(HAM, [0.9] * 10)) >= 0.9


def test_a_few_good_messages_that_outscore_spam_do_not_stop_the_filter():
    assert threshold(ham=np.append(HAM[:60], [1.3] * 3)) == 1.0


def verdicts(lost, missed):
    """Of 200 good messages and then 100 spams."""
    return np.concatenate([np.arange(200) < lost, np.arange(100) >= missed])


@pytest.mark.parametrize(
    ("now", "then", "reason"),
    [
        ((0, 5), (1, 9), None),
        ((0, 5), (6, 0), "it would move 6 of 200 good messages, against 0 now"),
        ((0, 5), (0, 40), "it would miss 40 of 100 spams, against 5 now"),
        ((3, 5), (0, 40), None),
    ],
)
def test_worse_means_more_mistakes_than_chance_explains(now, then, reason):
    assert why_worse(verdicts(0, 0), verdicts(*now), verdicts(*then)) == reason
