"""How long `hamkeep evaluate` takes on the SpamAssassin corpus, beside one `hamkeep train`.

Run: python -m bench.evaluate_speed
"""

import resource
import sys
import tempfile
import time

from tests.support.command import Hamkeep
from tests.support.corpus import folder

TARGET_SECONDS = 120


def cpu_of_children():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def timed(hamkeep, *arguments):
    """Seconds by the clock, and seconds of CPU."""
    clock, cpu = time.perf_counter(), cpu_of_children()
    hamkeep.run(*arguments, timeout=10 * TARGET_SECONDS)
    return time.perf_counter() - clock, cpu_of_children() - cpu


def main():
    index = folder("spamassassin") / "index"
    with tempfile.TemporaryDirectory() as home, Hamkeep(home) as hamkeep:
        train_clock, train_cpu = timed(hamkeep, "train", "--model", "model", "--index", index)
        clock, cpu = timed(hamkeep, "evaluate", "--index", index)
    megabytes = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
    print(f"train:    {train_clock:5.1f} s, {train_cpu:5.1f} s of CPU")
    print(f"evaluate: {clock:5.1f} s, {cpu:5.1f} s of CPU, {megabytes:.0f} MB at most")
    print(f"That is the CPU of {cpu / train_cpu:.0f} trainings. Target: {TARGET_SECONDS} s.")
    return clock > TARGET_SECONDS


if __name__ == "__main__":
    sys.exit(main())
