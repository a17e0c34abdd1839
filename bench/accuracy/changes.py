"""What it costs when mail is changed: by a provider's filter, by age, or by a spammer."""

import re
from functools import partial
from random import Random

from bench.accuracy.mailboxes import stored
from bench.accuracy.walks import judged, show
from hamkeep.trainer.mail.message import parse
from tests.support.corpus import labelled
from tests.trainer import tricks

LEARNED = 3000  # Of the shuffled stream. The rest is judged.
PADDING_WORDS = 200


def changed(messages, change, is_spam):
    """The messages, with those of one class replaced by changed copies."""
    return [
        (label, stored(change(path.read_bytes())) if label == is_spam else path)
        for label, path in messages
    ]


def leaks(filters):
    learned, tried = labelled()[:LEARNED], labelled()[LEARNED:]
    for title, change, is_spam in (
        ("as it is", bytes, True),
        ("spam tagged [SPAM]", partial(tricks.with_verdict, tag=b"[SPAM]"), True),
        ("spam tagged ***SPAM***", partial(tricks.with_verdict, tag=b"***SPAM***"), True),
        ("ham six years older", partial(tricks.aged, years=6), False),
    ):
        for each in filters:
            each.train(changed(learned, change, is_spam))
            show(title, each, judged(each, tried))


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


def tidy_envelope(filters):
    """Later spam, with only its subject and text kept, as a present-day shop would send it."""
    spam = [parse(path.read_bytes()) for is_spam, path in labelled()[-1000:] if is_spam]
    paths = [stored(tricks.in_tidy_envelope(each.subject, each.text)) for each in spam]
    for each in filters:
        each.train(labelled()[:1000])
        missed = sum(not is_moved for _, is_moved in each.judge(paths))
        print(f"{'in a tidy envelope':<34} {each.name:<10} spam missed {missed} of {len(paths)}")


def disguises(filters):
    learned, tried = labelled()[:LEARNED], labelled()[LEARNED:]
    for each in filters:
        each.train(learned)
    for title, change in text_changes([entry for entry in tried if not entry[0]]).items():
        rewrite = partial(tricks.rewritten, change=change)
        copies = changed(tried, rewrite, is_spam=True)
        for each in filters:
            show(title, each, judged(each, copies))
