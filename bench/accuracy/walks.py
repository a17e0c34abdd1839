"""Letting a filter judge mail, and printing how it did."""

import numpy as np

from hamkeep.trainer.evaluation.curves import missed_at, ranking_error


def blocks(stream, start, block, taught=None):
    """The mail to learn, and the block to judge next. `taught` may have wrong labels."""
    for at in range(start, len(stream), block):
        yield (taught or stream)[:at], stream[at : at + block]


def walk(spam_filter, stream, start, block, taught=None):
    """Truth, score and move for each message after `start`."""
    rows = []
    for learned, new in blocks(stream, start, block, taught):
        spam_filter.train(learned)
        rows += judged(spam_filter, new)
    return rows


def judged(spam_filter, messages):
    labels, paths = zip(*messages, strict=True)
    return [(label, *row) for label, row in zip(labels, spam_filter.judge(paths), strict=True)]


def show(title, spam_filter, rows):
    is_spam, scores, moved = map(np.array, zip(*rows, strict=True))
    ham, spam = (~is_spam).sum(), is_spam.sum()
    print(
        f"{title:<34} {spam_filter.name:<10} 1-AUC {ranking_error(is_spam, scores):7.3%}  "
        f"missed@0.1% {missed_at(0.001, is_spam, scores) / spam:5.1%}  "
        f"ham moved {moved[~is_spam].sum()} of {ham}  "
        f"spam missed {(~moved[is_spam]).sum()} of {spam} ({1 - moved[is_spam].mean():.1%})",
        flush=True,
    )
