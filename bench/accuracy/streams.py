"""Walking forward: each filter learns the start of a stream, then judges each block before it
learns it."""

from random import Random

from bench.accuracy.mailboxes import split
from bench.accuracy.walks import show, walk
from tests.support.corpus import labelled, present_day_mail

SEEDS = (1, 2, 3)


def mislabelled(stream, seed, spam_as_ham=0.03, ham_as_spam=0.003):
    random = Random(seed)
    return [
        (is_spam != (random.random() < (spam_as_ham if is_spam else ham_as_spam)), path)
        for is_spam, path in stream
    ]


def in_order(filters):
    for each in filters:
        show("in order", each, walk(each, labelled("index"), 1500, 100))


def shuffled(filters):
    for each in filters:
        show("shuffled", each, walk(each, labelled(), 500, 500))


def wrong_labels(filters):
    for seed in SEEDS:
        for each in filters:
            rows = walk(each, labelled(), 500, 500, mislabelled(labelled(), seed))
            show(f"wrong labels, seed {seed}", each, rows)


def present_day(filters):
    for each in filters:
        show("present day", each, walk(each, present_day_mail("mailbox"), 150, 50))


def shuffles(filters):
    for seed in SEEDS:
        stream = Random(seed).sample(labelled(), len(labelled()))
        for each in filters:
            show(f"shuffled anew, seed {seed}", each, walk(each, stream, 500, 500))


def small(filters):
    stretches = [labelled()[at : at + 600] for at in range(0, 6000, 600)]
    for each in filters:
        rows = [row for stretch in stretches for row in walk(each, stretch, 150, 25)]
        show("ten small mailboxes", each, rows)


def skew(filters):
    stream = labelled()
    ham, spam = split(stream)
    mixes = {"2% spam": (ham + spam[:85], 2200), "80% spam": (ham[:474] + spam, 500)}
    for each in filters:
        for title, (mix, start) in mixes.items():
            show(title, each, walk(each, Random(0).sample(mix, len(mix)), start, 500))
        taught = mislabelled(stream, 0, spam_as_ham=0.5, ham_as_spam=0)
        show("half the spam taught as ham", each, walk(each, stream, 1000, 1000, taught))
