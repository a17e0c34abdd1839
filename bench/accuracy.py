"""hamkeep against bogofilter on the SpamAssassin corpus, walking forward as mail arrives.

Run: python -m bench.accuracy [CHECK...]. With no names, all checks run, in about 17 minutes.
"""

import re
import sys
from collections import defaultdict
from functools import cache, partial
from random import Random

import numpy as np

from bench.filters import both_filters
from hamkeep.trainer.evaluation.curves import missed_at, ranking_error
from hamkeep.trainer.mail.domains import domain_of
from hamkeep.trainer.mail.message import parse
from hamkeep.trainer.training.examples import MIN_HAM, MIN_SPAM
from tests.support.corpus import labelled
from tests.trainer import tricks

SEEDS = (1, 2, 3)
LEARNED = 3000  # Of the shuffled stream, where one model is tried on the rest.
TRIED_AFTER_NARROW = 1500
PADDING_WORDS = 200


def walk(spam_filter, stream, start, block, taught=None):
    """Truth, score and move for each message after `start`. `taught` may have wrong labels."""
    rows = []
    for at in range(start, len(stream), block):
        spam_filter.train((taught or stream)[:at])
        rows += judged(spam_filter, stream[at : at + block])
    return rows


def judged(spam_filter, messages):
    labels, paths = zip(*messages, strict=True)
    return [(label, *row) for label, row in zip(labels, spam_filter.judge(paths), strict=True)]


def show(title, spam_filter, rows):
    is_spam, scores, moved = map(np.array, zip(*rows, strict=True))
    ham, spam = (~is_spam).sum(), is_spam.sum()
    print(
        f"{title:<30} {spam_filter.name:<10} 1-AUC {ranking_error(is_spam, scores):7.3%}  "
        f"missed@0.1% {missed_at(0.001, is_spam, scores) / spam:5.1%}  "
        f"ham moved {moved[~is_spam].sum()} of {ham}  "
        f"spam missed {(~moved[is_spam]).sum()} of {spam} ({1 - moved[is_spam].mean():.1%})",
        flush=True,
    )


def mislabelled(stream, seed, spam_as_ham=0.03, ham_as_spam=0.003):
    random = Random(seed)
    return [
        (is_spam != (random.random() < (spam_as_ham if is_spam else ham_as_spam)), path)
        for is_spam, path in stream
    ]


def streams(_, *filters):
    shuffled = labelled()
    for each in filters:
        show("in order", each, walk(each, labelled("index"), 1500, 100))
        show("shuffled", each, walk(each, shuffled, 500, 500))
        for seed in SEEDS:
            rows = walk(each, shuffled, 500, 500, mislabelled(shuffled, seed))
            show(f"wrong labels, seed {seed}", each, rows)


def shuffles(_, *filters):
    for seed in SEEDS:
        stream = Random(seed).sample(labelled(), len(labelled()))
        for each in filters:
            show(f"shuffled anew, seed {seed}", each, walk(each, stream, 500, 500))


def small(_, *filters):
    stretches = [labelled()[at : at + 600] for at in range(0, 6000, 600)]
    for each in filters:
        rows = [row for stretch in stretches for row in walk(each, stretch, 150, 25)]
        show("ten small mailboxes", each, rows)


def skew(_, *filters):
    stream = labelled()
    ham, spam = ([entry for entry in stream if entry[0] == label] for label in (False, True))
    mixes = {"2% spam": (ham + spam[:85], 2200), "80% spam": (ham[:474] + spam, 500)}
    for each in filters:
        for title, (mix, start) in mixes.items():
            show(title, each, walk(each, Random(0).sample(mix, len(mix)), start, 500))
        taught = mislabelled(stream, 0, spam_as_ham=0.5, ham_as_spam=0)
        show("half the spam taught as ham", each, walk(each, stream, 1000, 1000, taught))


@cache
def source_of(path):
    message = parse(path.read_bytes())
    return message.header("list-id") or message.header("mailing-list") or domain_of(message.sender)


def narrow_mailboxes(ham):
    """By title, lists of good mail: from each large source, and from such sources in groups."""
    by_source = defaultdict(list)
    for entry in ham:
        by_source[source_of(entry[1])].append(entry)
    large = [mail for mail in by_source.values() if len(mail) >= MIN_HAM]
    return {
        f"one source, {MIN_HAM} ham": [mail[:MIN_HAM] for mail in large],
        "one source, 100 to 500": [mail[:500] for mail in large if len(mail) >= 100],
        **{
            f"{count} sources": [
                [entry for mail in large[at : at + count] for entry in mail[:100]]
                for at in range(0, len(large) - count + 1, count)
            ]
            for count in (2, 4)
        },
        "one source and 10 others": [
            mail[:100] + Random(0).sample([entry for entry in ham if entry not in mail], 10)
            for mail in large
        ],
    }


def narrow(_, *filters):
    """Learn good mail of little variety, then judge spam and the good mail of other sources."""
    learned, tried = labelled()[:-TRIED_AFTER_NARROW], labelled()[-TRIED_AFTER_NARROW:]
    ham, spam = ([entry for entry in learned if entry[0] == label] for label in (False, True))
    for title, mailboxes in narrow_mailboxes(ham).items():
        for each in filters:
            rows = []
            for seed, good in enumerate(mailboxes):
                each.train(good + Random(seed).sample(spam, len(good) * MIN_SPAM // MIN_HAM))
                known = {source_of(path) for _, path in good}
                new = [entry for entry in tried if entry[0] or source_of(entry[1]) not in known]
                rows += judged(each, new)
            show(f"{title} ({len(mailboxes)})", each, rows)


def changed(scratch, messages, change, is_spam):
    """The messages, with those of one class replaced by changed copies."""
    copies = []
    for label, path in messages:
        copy = scratch / path.name if label == is_spam else path
        if label == is_spam:
            copy.write_bytes(change(path.read_bytes()))
        copies.append((label, copy))
    return copies


def leaks(scratch, _, hamkeep):
    learned, tried = labelled()[:LEARNED], labelled()[LEARNED:]
    for title, change, is_spam in (
        ("as it is", bytes, True),
        ("spam tagged [SPAM]", partial(tricks.with_verdict, tag=b"[SPAM]"), True),
        ("spam tagged ***SPAM***", partial(tricks.with_verdict, tag=b"***SPAM***"), True),
        ("ham six years older", partial(tricks.aged, years=6), False),
    ):
        hamkeep.train(changed(scratch, learned, change, is_spam))
        show(title, hamkeep, judged(hamkeep, tried))


def text_changes(ham):
    """Each takes a text, and whether it is HTML. Padding comes from the mailbox's own ham."""
    texts = [text.split() for _, path in ham if len(text := parse(path.read_bytes()).text) > 2000]
    words = [word for text in texts for word in text[:300] if re.fullmatch("[a-z]{4,}", word)]

    def some_words(text):
        return " ".join(Random(text).choices(words, k=PADDING_WORDS))

    def passage(text):
        return " ".join(Random(text).choice(texts)[:PADDING_WORDS]).replace("<", " ")

    def in_disguise(disguise):
        return lambda text, _: tricks.disguised(text, disguise)

    def hidden(text, is_html):
        return f'<div style="display:none">{passage(text)}</div>{text}' if is_html else text

    def everything(text, is_html):
        random, disguises = Random(text), list(tricks.DISGUISES.values())
        text = tricks.disguised(text, lambda word: random.choice(disguises)(word))
        return f"{hidden(text, is_html)}\n\n{some_words(text)}"

    return {
        "stored anew, unchanged": lambda text, _: text,
        **{name: in_disguise(disguise) for name, disguise in tricks.DISGUISES.items()},
        "words split by markup": lambda text, is_html: (
            tricks.disguised(text, tricks.split_by_markup) if is_html else text
        ),
        "hidden text": hidden,
        "innocent words after": lambda text, _: f"{text}\n\n{some_words(text)}",
        "disguised, hidden and padded": everything,
        "real ham after": lambda text, _: f"{text}\n\n{passage(text)}",
        "real ham before": lambda text, _: f"{passage(text)}\n\n{text}",
    }


def disguises(scratch, _, hamkeep):
    learned, tried = labelled()[:LEARNED], labelled()[LEARNED:]
    hamkeep.train(learned)
    for title, change in text_changes([entry for entry in tried if not entry[0]]).items():
        copies = changed(scratch, tried, partial(tricks.rewritten, change=change), is_spam=True)
        show(title, hamkeep, judged(hamkeep, copies))


CHECKS = {
    check.__name__: check for check in (streams, shuffles, small, narrow, skew, leaks, disguises)
}


def main(names):
    if not set(names) <= set(CHECKS):
        sys.exit(f"The checks are: {', '.join(CHECKS)}.")
    with both_filters() as rig:
        for name in names or CHECKS:
            CHECKS[name](*rig)


if __name__ == "__main__":
    main(sys.argv[1:])
