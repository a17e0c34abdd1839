from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hamkeep.trainer.evaluation.comparisons.families import read_families
from hamkeep.trainer.evaluation.comparisons.learning import read_learning
from hamkeep.trainer.evaluation.comparisons.models import read_models
from hamkeep.trainer.evaluation.comparisons.rules import Rule, top_rules
from hamkeep.trainer.evaluation.comparisons.trials import Comparison, Fold, Trial
from hamkeep.trainer.evaluation.corpus import CorpusEntry
from hamkeep.trainer.evaluation.curves import curves_of, missed_at
from hamkeep.trainer.evaluation.figures import read_counts
from hamkeep.trainer.evaluation.mistakes import Group, study_mistakes
from hamkeep.trainer.evaluation.shortfall import study_shortfall
from hamkeep.trainer.evaluation.splits import Split
from hamkeep.trainer.mail.message import Message
from hamkeep.trainer.metrics import Confusion, percent
from hamkeep.trainer.training.examples import Example
from tests.evaluation.samples import DEFAULTS, judged

SCORES = st.lists(st.integers(-4, 6), min_size=1, max_size=12)


def trial(name="", by_fold=(0.1, 0.1), errors=0):
    return Trial(name, 1000, np.mean(by_fold), list(by_fold), errors, errors / 1000, 0)


@pytest.fixture(scope="module")
def one_word_apart():
    """Only spam says "prize", but so do 2 of the 10 good messages that are held."""

    def entries(count, text, is_spam):
        return [CorpusEntry("", Example(Message(text=text), is_spam))] * count

    learned = entries(40, "hello", False) + entries(20, "prize", True)
    held = entries(8, "hello", False) + entries(2, "prize", False) + entries(5, "prize", True)
    split = Split(learned, held)
    return Fold.of(split), split


@given(SCORES, SCORES)
def test_curves_agree_with_counting_by_hand(ham, spam):
    curves = curves_of([judged(False, x) for x in ham] + [judged(True, x) for x in spam])

    def counts(threshold):
        return sum(x > threshold for x in ham), sum(x <= threshold for x in spam)

    def f1(moved, missed):
        return 2 * (len(spam) - missed) / (2 * len(spam) - missed + moved)

    for point in [curves.chosen, curves.best_f1, *curves.sweep]:
        assert (point.ham_moved, point.spam_missed) == counts(round(point.shift + 1, 9))
    assert curves.chosen.shift == 0
    assert curves.best_f1.f1 == pytest.approx(max(f1(*counts(cut)) for cut in range(-5, 7)))
    swapped = np.mean([(h > s) + (h == s) / 2 for h in ham for s in spam])
    assert curves.ranking_error == pytest.approx(swapped)


@given(SCORES, SCORES, st.sampled_from([0, 0.001, 0.25, 0.5]))
def test_missed_spam_is_the_least_within_the_limit(ham, spam, limit):
    allowed = [cut for cut in range(-5, 7) if sum(x > cut for x in ham) <= limit * len(ham)]
    is_spam = np.array([False] * len(ham) + [True] * len(spam))
    assert missed_at(limit, is_spam, np.array(ham + spam)) == sum(x <= allowed[0] for x in spam)


def test_one_class_gives_no_curves():
    assert curves_of([judged(True, 2), judged(True, 0)]) is None


def test_mistakes_are_grouped_and_first_time_senders_stand_apart():
    found = study_mistakes(
        [
            judged(False, 2, True, sender="reset@a.example", subject="bad"),
            judged(False, 5, True, sender="sales@a.example", subject="worst", references=("<1>",)),
            judged(False, 0, True, sender="help@a.example"),
            judged(False, 3, sender="news@b.example"),
            judged(True, 0, subject="near"),
            judged(True, -3, subject="far"),
            judged(True, 4),
        ]
    )
    first_time = found.first_time_ham_lost
    assert [mistake.subject for mistake in first_time.worst] == ["worst", "bad"]
    assert first_time.by_sender == [Group("a.example", 2, 3)]
    assert Group("replies", 1, 1) in first_time.by_kind
    assert (found.known_ham_lost.wrong, found.known_ham_lost.among) == (1, 1)
    assert [mistake.subject for mistake in found.spam_missed.worst] == ["far", "near"]


@pytest.mark.parametrize(
    ("ham", "spam", "causes", "words"),
    [
        ([-1, -0.5], [0.8, 0.9, -1], {"caution": 2, "unrecognised": 1}, "2 scored above your good"),
        ([-1, 0.95], [0.8, 0.9, 2], {"overlap": 2}, "so does some of the mail given as good"),
        ([-1, -0.5], [-0.2, -0.7, 2], {"unrecognised": 2}, "look more like your good mail"),
    ],
)
def test_the_cause_is_named_when_much_spam_is_missed(ham, spam, causes, words):
    found = study_shortfall([judged(True, x) for x in spam], [judged(False, x) for x in ham], 0.001)
    assert found.missed == causes
    assert words in found.reading


def test_a_few_misses_need_no_cause():
    spam = [judged(True, x) for x in (2, 2, 2, 2, 0)]
    assert study_shortfall(spam, [judged(False, -1)], 0.001) is None


def test_a_trial_counts_the_mistakes_on_held_mail(one_word_apart):
    comparison = Comparison([one_word_apart[0]], DEFAULTS)
    result = comparison.trial("")
    assert (result.errors, result.error_rate, result.missed_at_limit) == (2, 2 / 15, 1)
    assert result.ranking_error == pytest.approx(2 / 10 / 2)
    assert comparison.on_own_training().trial("").errors == 0
    assert [smaller.trial("").messages for smaller in comparison.growing()] == [15, 30, 60]
    assert comparison.trial("", without_families=["words"]).ranking_error == 0.5


def test_the_tree_states_its_rules_in_words(one_word_apart):
    fold, split = one_word_apart
    good, bad = top_rules(fold.select((), 1), split)
    (word,) = good.has
    assert "hello" in word
    assert good == Rule([word], [], says_spam=False, learned=40, held=8, held_right=8)
    assert bad == Rule([], [word], says_spam=True, learned=20, held=7, held_right=5)


@pytest.mark.parametrize(
    ("training", "on_half", "on_all", "advice"),
    [
        (0, 60, 30, "More mail would help"),
        (25, 31, 30, "More features would help"),
        (0, 30, 30, "would help little"),
        (0, 6, 2, "too few to show"),
    ],
)
def test_learning_curves_are_read(training, on_half, on_all, advice):
    assert advice in read_learning(*(trial(errors=each) for each in (training, on_half, on_all)))


def test_a_change_is_advised_only_if_every_fold_agrees():
    in_use, lucky, better = trial("svm"), trial("logistic", (0, 0.11)), trial("logistic", (0, 0.09))
    assert "model.kind" not in read_models([[lucky, in_use]], "svm")
    assert "model.kind" not in read_models([[replace(better, name="network"), in_use]], "svm")
    assert "model.kind to logistic" in read_models([[better, in_use]], "svm")
    reading = read_families(in_use, [trial("pairs", (0, 0)), trial("header", (1, 1)), lucky])
    assert "worse without: header." in reading and "better without: pairs." in reading


@pytest.mark.parametrize(
    ("moved", "kept", "outcome"),
    [
        (0, 100, "to be sure whether"),
        (1, 149, "to be sure whether"),
        (0, 5000, "moved holds."),
        (3, 100, "moved does not hold"),
    ],
)
def test_a_target_is_said_to_hold_only_on_enough_mail(moved, kept, outcome):
    reading = read_counts(Confusion(900, moved, 0, kept), DEFAULTS)
    assert outcome in reading
    assert ("to be sure" in reading) == (outcome == "to be sure whether")


@pytest.mark.parametrize(
    ("share", "text"),
    [
        (None, "n/a"),
        (0, "0.00%"),
        (0.00001, "0.01%"),
        (0.854, "85.40%"),
        (0.99996, "99.99%"),
        (1, "100.00%"),
    ],
)
def test_a_share_is_never_rounded_to_perfection(share, text):
    assert percent(share) == text
