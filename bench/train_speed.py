"""`hamkeep train` against bogofilter's learning, and on ten times the mail.

Run: python -m bench.train_speed
"""

import resource
from functools import partial

from bench.filters import best_seconds, both_filters
from tests.support.corpus import labelled

TIMES = 10


def main():
    corpus = labelled()
    with both_filters() as (_, bogofilter, hamkeep):
        peer, own = best_seconds([partial(each.train, corpus) for each in (bogofilter, hamkeep)], 5)
        print(f"bogofilter, {len(corpus):,} messages: {peer:.2f} s")
        print(f"hamkeep: {own:.2f} s, {own / peer:.1f} times as long")
        (large,) = best_seconds([partial(hamkeep.train, corpus * TIMES)], rounds=1)
        model_megabytes = hamkeep.model.stat().st_size / 2**20
    megabytes = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
    print(
        f"hamkeep, the corpus {TIMES} times over: {large:.1f} s, {large / own:.1f} times as long; "
        f"{megabytes:.0f} MB in its largest process; a model of {model_megabytes:.1f} MB"
    )


if __name__ == "__main__":
    main()
