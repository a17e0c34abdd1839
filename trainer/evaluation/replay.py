"""Walking forward through the mail: judge the next block knowing only what came before."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil

from hamkeep.config.errors import UsageError
from hamkeep.config.schema import Config
from hamkeep.trainer.evaluation.corpus import CorpusEntry
from hamkeep.trainer.evaluation.judging import Judgement, judge
from hamkeep.trainer.evaluation.progress import Track
from hamkeep.trainer.evaluation.splits import Split, has_at_least, scored_places
from hamkeep.trainer.training.examples import MIN_HAM, MIN_SPAM

# Each block costs a whole training, and the replay is the slowest study.
_BLOCKS = 20


@dataclass(frozen=True)
class Walk:
    """How many scored messages are learned first, and how many are judged between trainings."""

    start: int
    block: int


def plan_walk(entries: Sequence[CorpusEntry], start: int | None, block: int | None) -> Walk:
    """By default from a quarter of the way. Never before there is enough mail for a model."""
    places = scored_places(entries)
    earliest = bisect_left(
        places, True, key=lambda place: has_at_least(entries[:place], MIN_HAM, MIN_SPAM)
    )
    start = max(earliest, len(places) // 4 if start is None else start)
    if start >= len(places):
        raise UsageError(
            f"The replay has {len(places):,} messages, so none is left to score after the first "
            f"{start:,}. Give a lower --start."
        )
    return Walk(start, block or ceil((len(places) - start) / _BLOCKS))


def replay(
    entries: Sequence[CorpusEntry], walk: Walk, config: Config, track: Track
) -> list[Judgement]:
    places = scored_places(entries)

    def split(at: int) -> Split:
        block = places[at : at + walk.block]
        return Split(entries[: block[0]], [entries[place] for place in block])

    starts = range(walk.start, len(places), walk.block)
    return judge(map(split, track(starts, "Replaying the mail")), config)
