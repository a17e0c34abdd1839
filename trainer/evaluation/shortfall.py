"""Why much spam was missed, if it was."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from hamkeep.trainer.evaluation.judging import Judgement

_TOLERABLE_MISSES = 0.25

Cause = Literal["caution", "overlap", "unrecognised"]

_CAUSES: dict[Cause, str] = {
    "caution": (
        "scored above your good mail, so the model does tell them apart. It holds back to protect "
        "kinds of good mail that it has not seen. More spam, and good mail from more kinds of "
        "sender, let it move more."
    ),
    "overlap": (
        "look like spam, but so does some of the mail given as good, and the threshold has to stay "
        "above that. Look for spam among the good mail that was moved or came close."
    ),
    "unrecognised": (
        "look more like your good mail than like the spam learned before. They are of new kinds, "
        "or they are good mail given as spam: check the worst, and go on junking such spam."
    ),
}


@dataclass(frozen=True)
class Shortfall:
    missed: dict[Cause, int]
    """How many of the missed spams have each cause, the commonest first."""
    reading: str


def study_shortfall(
    spam: Sequence[Judgement], ham: Sequence[Judgement], max_ham_loss: float
) -> Shortfall | None:
    """None if most of the spam was caught."""
    missed = [each for each in spam if not each.moved]
    if len(missed) <= _TOLERABLE_MISSES * len(spam):
        return None
    # The lowest threshold that, in hindsight, would have kept the limit on good mail moved.
    lowest = sorted((each.score for each in ham), reverse=True)[int(max_ham_loss * len(ham))]

    def cause_of(judgement: Judgement) -> Cause:
        if judgement.score < 0:
            return "unrecognised"
        return "caution" if judgement.score > lowest else "overlap"

    causes = Counter(map(cause_of, missed)).most_common()
    main, count = causes[0]
    reading = (
        f"It missed {len(missed):,} of {len(spam):,} spams. Of these, {count:,} {_CAUSES[main]}"
    )
    return Shortfall(dict(causes), reading)
