"""What each constant of the thresholds saves, and what it costs.

Each mailbox is learned once, in this process, and its thresholds are then chosen again with one
constant changed. Run: python -m bench.accuracy.ablation
"""

from collections import Counter, defaultdict
from contextlib import nullcontext
from random import Random
from unittest.mock import patch

import numpy as np

from bench.accuracy import narrow, strangers
from bench.accuracy.mailboxes import MAILBOXES, message_at, split
from bench.accuracy.streams import mislabelled
from bench.accuracy.walks import blocks
from hamkeep.config.schema import Config
from hamkeep.trainer.features.extraction import batches
from hamkeep.trainer.training import threshold
from hamkeep.trainer.training.cross_validation import validate
from hamkeep.trainer.training.dataset import build_dataset
from hamkeep.trainer.training.examples import Example, LabelSource
from hamkeep.trainer.training.pipeline import train_on
from tests.support.corpus import labelled, present_day_mail

CONFIG = Config(accounts=())
CHANGES = {
    "as it is": {},
    "fraction 0.5": {"_USUAL_FRACTION": 0.5},
    "fraction 0.7": {"_USUAL_FRACTION": 0.7},
    "no margin for few messages": {"_SAFETY_MARGIN": 0},
    "own mail never raises it": {"_losses_by_chance": lambda messages, _: messages},
    "strangers never raise it": {"_threshold_for_strangers": lambda *_: 0},
    "up to half the spam given up": {"_MOST_SPAM_GIVEN_UP": 0.5},
    "second spares 99%": {"_SPARED_BY_SECOND": 0.99},
    "second spares 99.8%": {"_SPARED_BY_SECOND": 0.998},
    "no second opinion": {"_second_threshold": lambda _: -np.inf, "_STRANGERS_FACTOR": 1},
}


def with_strangers():
    for build in MAILBOXES.values():
        mailbox = build()
        new = [paths for kind, paths in strangers.kinds().items() if kind not in mailbox.holds]
        paths = [path for each in new for path in each + strangers.by_own_route(each, mailbox)]
        yield mailbox.learned, split(mailbox.later)[1] + [(False, path) for path in paths]


def cases():
    """By title, pairs of the mail to learn and the mail to judge."""
    stream = labelled()
    ham, spam = split(stream)
    mostly_spam = Random(0).sample(ham[:474] + spam, 474 + len(spam))
    stretches = [stream[at : at + 600] for at in range(0, 6000, 600)]
    return {
        "in order": blocks(labelled("index"), 1500, 250),
        "wrong labels": blocks(stream, 500, 1000, mislabelled(stream, 1)),
        "present day": blocks(present_day_mail("mailbox"), 150, 50),
        "80% spam": blocks(mostly_spam, 500, 500),
        "small": (pair for each in stretches for pair in blocks(each, 150, 225)),
        "few sources": (pair for pairs in narrow.trials().values() for pair in pairs),
        "strangers": with_strangers(),
    }


def try_changes(learned, judged):
    """For each change, whether each message is moved."""
    examples = [Example(message_at(path), spam, LabelSource.PRESUMED) for spam, path in learned]
    dataset = build_dataset(examples)
    targets = threshold.Targets(
        CONFIG.target_precision, CONFIG.max_ham_loss, float(dataset.is_spam.mean())
    )
    recipe, held_out = validated = validate(dataset.select(), CONFIG.model.kind)
    with patch("hamkeep.trainer.training.pipeline.validate", return_value=validated):
        model = train_on(
            dataset,
            target_precision=targets.precision,
            max_ham_loss=targets.ham_loss,
            settings=CONFIG.model,
        ).model
    readings = [message_at(path).readings() for _, path in judged]
    opinions = [model.opinions(batch) for batch in batches(r for each in readings for r in each)]
    first = np.concatenate([each.first.scores() for each in opinions])
    second = np.concatenate([each.second.scores() for each in opinions])
    starts = np.cumsum([0, *map(len, readings[:-1])])
    for name, change in CHANGES.items():
        with patch.multiple(threshold, **change) if change else nullcontext():
            for_first, for_second = threshold.choose_thresholds(recipe, held_out, targets)
        yield name, np.logical_or.reduceat((first > for_first) & (second > for_second), starts)


def main():
    for title, pairs in cases().items():
        totals, mistakes = Counter(), defaultdict(Counter)
        for learned, judged in pairs:
            is_spam = np.array([spam for spam, _ in judged])
            totals.update(is_spam.tolist())
            for name, moved in try_changes(learned, judged):
                mistakes[name].update(is_spam[moved != is_spam].tolist())
        print(f"{title}: good mail moved of {totals[False]}, and spam missed of {totals[True]}")
        for name, wrong in mistakes.items():
            print(f"  {name:<28} {wrong[False]:>5} {wrong[True]:>5}", flush=True)


if __name__ == "__main__":
    main()
