"""Mailboxes whose good mail comes from very few lists or domains."""

from collections import defaultdict
from functools import cache
from random import Random

from bench.accuracy.mailboxes import message_at, split
from bench.accuracy.walks import judged, show
from hamkeep.trainer.mail.domains import domain_of
from hamkeep.trainer.training.examples import MIN_HAM, MIN_SPAM
from tests.support.corpus import labelled

TRIED = 1500


@cache
def source_of(path):
    message = message_at(path)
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


def trials():
    """By title, pairs of good mail of little variety with some spam, and of the mail to judge:
    spam, and the good mail of other sources."""
    ham, spam = split(labelled()[:-TRIED])

    def trial(seed, good):
        known = {source_of(path) for _, path in good}
        new = [each for each in labelled()[-TRIED:] if each[0] or source_of(each[1]) not in known]
        return good + Random(seed).sample(spam, len(good) * MIN_SPAM // MIN_HAM), new

    return {
        title: [trial(seed, good) for seed, good in enumerate(mailboxes)]
        for title, mailboxes in narrow_mailboxes(ham).items()
    }


def narrow(filters):
    for title, pairs in trials().items():
        for each in filters:
            rows = []
            for learned, new in pairs:
                each.train(learned)
                rows += judged(each, new)
            show(f"{title} ({len(pairs)})", each, rows)
