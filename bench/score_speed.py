"""`hamkeep score` against `bogofilter -TT -b`, on old and on present-day mail, and one message.

bogofilter uses one core and hamkeep all, so both the time on the clock and the CPU time are given.
Only the CPU time means anything on a busy machine.
Run: python -m bench.score_speed
"""

import os
import shutil
import time
from functools import partial

from bench.filters import best_seconds, both_filters
from tests.support.corpus import labelled, present_day_mail

ROUNDS = 3


def clock_and_cpu_seconds(action):
    clock, cpu = time.perf_counter(), sum(os.times()[2:4])
    action()
    return time.perf_counter() - clock, sum(os.times()[2:4]) - cpu


def best(runs):
    return map(min, zip(*runs, strict=True))


def compare(name, corpus, copies):
    with both_filters() as (scratch, bogofilter, hamkeep):
        mail = scratch / "mail"
        mail.mkdir()
        files = [
            shutil.copy(path, mail / f"{copy}-{path.name}")
            for copy in range(copies)
            for _, path in corpus
        ]
        bogofilter.train(corpus)
        hamkeep.train(corpus)
        actions = partial(bogofilter.judge, files), partial(hamkeep.score_folder, mail)
        rounds = [list(map(clock_and_cpu_seconds, actions)) for _ in range(ROUNDS)]
        (peer_clock, peer_cpu), (clock, cpu) = map(best, zip(*rounds, strict=True))
        (single,) = best_seconds([partial(hamkeep.judge, files[:1])], rounds=10)
    cores = len(os.sched_getaffinity(0))
    print(f"{name}, {len(files):,} files")
    print(f"  bogofilter: {peer_clock:.2f} s, {peer_cpu:.2f} s of CPU")
    print(f"  hamkeep, {cores} cores: {clock:.2f} s, {peer_clock / clock:.2f} times as fast")
    print(f"  hamkeep, CPU: {cpu:.2f} s, {peer_cpu / cpu:.2f} times as fast for each core")
    print(f"  hamkeep, one message: {single:.2f} s", flush=True)


def main():
    compare("SpamAssassin corpus", labelled(), copies=4)
    compare("present-day mail", present_day_mail("mailbox"), copies=10)


if __name__ == "__main__":
    main()
