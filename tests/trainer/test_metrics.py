import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest
from sklearn import metrics

from hamkeep.trainer.metrics import Confusion, wilson


@given(st.lists(st.tuples(st.booleans(), st.booleans()), min_size=1), st.sampled_from([0.5, 1, 2]))
def test_ratios_agree_with_scikit_learn(pairs, beta):
    truth, called = zip(*pairs, strict=True)
    confusion = Confusion.of(truth, called)
    expected = metrics.precision_recall_fscore_support(
        truth, called, beta=beta, average="binary", zero_division=np.nan
    )
    found = confusion.precision, confusion.recall, confusion.f_beta(beta)
    assert found == tuple(None if np.isnan(each) else pytest.approx(each) for each in expected[:3])
    assert confusion.accuracy == sum(a == b for a, b in pairs) / len(pairs)
    assert confusion.all_ham_accuracy == truth.count(False) / len(pairs)


@given(st.integers(0, 5000), st.integers(0, 5000))
def test_intervals_agree_with_scipy(moved, kept):
    interval = Confusion(false_positives=moved, true_negatives=kept + 1).ham_loss_interval
    assert interval == pytest.approx(
        binomtest(moved, moved + kept + 1).proportion_ci(0.95, "wilson")
    )


def test_intervals_reach_the_ends_exactly():
    assert wilson(0, 7).low == 0
    assert wilson(7, 7).high == 1


def test_a_ratio_with_no_cases_is_none():
    only_ham = Confusion(true_negatives=9)
    assert only_ham.precision is only_ham.recall is only_ham.f_beta() is None
    assert only_ham.precision_interval is only_ham.f_beta_interval() is None
    assert only_ham.ham_loss == 0
    assert Confusion().accuracy is Confusion().all_ham_accuracy is None


@pytest.mark.parametrize("beta", [0.5, 1, 2])
@pytest.mark.parametrize("size", [100, 3000])
def test_f_beta_intervals_cover_the_true_value(beta, size):
    population = (250, 2, 48, 700)
    truth = Confusion(*population).f_beta(beta)
    samples = np.random.default_rng(0).multinomial(size, np.divide(population, 1000), 2000)
    intervals = [Confusion(*sample).f_beta_interval(beta) for sample in samples.tolist()]
    covered = np.mean([low <= truth <= high for low, high in intervals])
    assert 0.935 < covered < (0.97 if beta == 1 else 1)
