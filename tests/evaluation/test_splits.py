import numpy as np
import pytest

from hamkeep.config.errors import HamkeepError, UsageError
from hamkeep.trainer.evaluation.comparisons.trials import Fold
from hamkeep.trainer.evaluation.corpus import (
    Corpus,
    CorpusEntry,
    count_scored,
    from_account,
    has_order,
)
from hamkeep.trainer.evaluation.replay import Walk, plan_walk, replay
from hamkeep.trainer.evaluation.splits import (
    LEAST_HAM,
    LEAST_SPAM,
    Split,
    folds_of,
    require_enough,
    set_test_aside,
)
from hamkeep.trainer.mail.message import Message
from hamkeep.trainer.training.dataset import VOCABULARY_SIZE, build_dataset
from hamkeep.trainer.training.examples import MIN_HAM, MIN_SPAM, Example, LabelSource
from hamkeep.trainer.training.pipeline import train
from tests.evaluation.samples import DEFAULTS, entries_of, quietly

MIXED = [False, True] * 100
SPAM_LAST = [False] * 120 + [True] * 60


def names(entries):
    return [entry.name for entry in entries]


def senders(entries):
    return {entry.example.message.sender for entry in entries}


def test_the_test_set_is_the_newest_fifth():
    entries = entries_of(MIXED)
    split, choice = set_test_aside(Corpus(entries, "index", 1000))
    assert (split.learned, split.held, choice) == (entries[:160], entries[160:], "newest")


def test_when_all_spam_is_recent_the_test_set_is_picked_by_sender():
    split, choice = set_test_aside(Corpus(entries_of(SPAM_LAST, senders=20), "arrival", 1000))
    assert choice == "by_sender"
    assert count_scored(split.held) == (24, 12)
    assert not senders(split.held) & senders(split.learned)


def test_folds_keep_a_sender_on_one_side_even_in_mail_that_is_not_scored():
    entries = entries_of(MIXED)
    splits = folds_of(entries + entries_of([True] * 40, LabelSource.OWN_VERDICT))
    assert sorted(int(name) for split in splits for name in names(split.held)) == [*range(200)]
    for split in splits:
        assert not senders(split.held) & senders(split.learned)
        assert any(not entry.is_scored for entry in split.learned)


def test_the_least_mail_that_is_accepted_leaves_every_fold_enough_to_train():
    entries = entries_of([False] * LEAST_HAM + [True] * LEAST_SPAM, senders=1)
    corpus = Corpus(entries, "shuffled", 1000)
    require_enough(corpus)
    for split in folds_of(set_test_aside(corpus)[0].learned):
        ham, spam = count_scored(split.learned)
        assert ham >= MIN_HAM and spam >= MIN_SPAM
    with pytest.raises(HamkeepError, match="Raise --limit"):
        require_enough(Corpus(entries[1:], "shuffled", len(entries) - 1))


def test_the_replay_waits_for_enough_spam():
    entries = entries_of(SPAM_LAST)
    assert plan_walk(entries, None, 7) == plan_walk(entries, 0, 7) == Walk(120 + MIN_SPAM, 7)
    with pytest.raises(UsageError, match="lower --start"):
        plan_walk(entries, 180, None)


def test_the_replay_does_not_score_the_filters_own_verdicts():
    entries = entries_of(MIXED[:120])
    mixed = [*entries[:110], *entries_of([True] * 5, LabelSource.OWN_VERDICT), *entries[110:]]
    judgements = replay(mixed, Walk(100, 20), DEFAULTS, quietly)
    assert [each.entry for each in judgements] == entries[100:]


def test_an_account_keeps_its_newest_mail_and_meets_outside_mail_when_it_came():
    own = entries_of([False] * 6)
    outside = [Example(Message(), True, LabelSource.OUTSIDE, time) for time in (4.5, None)]
    corpus = from_account(own, outside, limit=3)
    assert [each.example.received_at for each in corpus.entries] == [None, 3, 4, 4.5, 5]
    assert corpus.at_limit


@pytest.mark.parametrize(("labels", "expected"), [("hhss", False), ("sshh", False), ("hsh", True)])
def test_a_list_sorted_by_label_has_no_order(labels, expected):
    assert has_order([(label == "s", "file") for label in labels]) is expected


def test_held_mail_shapes_no_feature_and_is_read_as_new_mail_is():
    learned = entries_of(MIXED[:120])
    jargon = Message(text="zorblat quuxify frobnitz wibblet and the meeting")
    held = [CorpusEntry("", Example(jargon, False))] * 5 + entries_of(MIXED)[190:]
    fold = Fold.of(Split(learned, held)).select((), VOCABULARY_SIZE)

    examples = [entry.example for entry in learned]
    alone = build_dataset(examples).select()
    assert np.array_equal(fold.learned.keys, alone.keys)
    assert (fold.learned.matrix != alone.matrix).nnz == 0

    model = train(
        examples, target_precision=0.99, max_ham_loss=0.001, settings=DEFAULTS.model
    ).model
    keys, first, _ = model.opinions([entry.example.message for entry in held])
    rows = first.row
    held_rows, columns = fold.held.matrix.nonzero()
    found = set(zip(held_rows, fold.held.keys[columns], strict=True))
    assert found == set(zip(rows, keys, strict=True))
    assert fold.held.is_spam.tolist() == [entry.example.is_spam for entry in held]
