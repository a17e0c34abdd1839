"""`hamkeep score` against `bogofilter -TT -b`: the corpus four times over, and one message.

Run: python -m bench.score_speed
"""

import os
import shutil
from functools import partial

from bench.filters import best_seconds, both_filters
from tests.support.corpus import labelled

COPIES = 4


def main():
    corpus = labelled()
    with both_filters() as (scratch, bogofilter, hamkeep):
        folder = scratch / "mail"
        folder.mkdir()
        files = [
            shutil.copy(path, folder / f"{copy}-{path.name}")
            for copy in range(COPIES)
            for _, path in corpus
        ]
        bogofilter.train(corpus)
        hamkeep.train(corpus)
        cores = os.sched_getaffinity(0)
        peer, all_cores, one_core = best_seconds(
            [
                partial(bogofilter.judge, files),
                partial(hamkeep.score_folder, folder),
                partial(hamkeep.score_folder, folder, ["taskset", "-c", str(min(cores))]),
            ],
            rounds=3,
        )
        (single,) = best_seconds([partial(hamkeep.judge, files[:1])], rounds=10)
    print(f"bogofilter, {len(files):,} files: {peer:.2f} s")
    print(f"hamkeep, {len(cores)} cores: {all_cores:.2f} s, {peer / all_cores:.2f} times as fast")
    print(f"hamkeep, 1 core: {one_core:.2f} s, {peer / one_core:.2f} times as fast")
    print(f"hamkeep, one message: {single:.2f} s")


if __name__ == "__main__":
    main()
