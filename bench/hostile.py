"""What hostile messages cost through `hamkeep score`, under a cap on memory and CPU time.

Each made-up message is scored together with an ordinary one, which must get its score too.
Run: python -m bench.hostile
"""

import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from hamkeep.trainer.mail.message import parse
from tests.support.command import EXECUTABLE
from tests.support.corpus import labelled
from tests.trainer.hostile_mail import HOSTILE, PITCH

MEMORY_CAP = 1024**3
CPU_CAP_SECONDS = 10
TARGET_SECONDS = 1.0


def train(folder):
    index, model = folder / "index", folder / "model"
    lines = [f"{'spam' if is_spam else 'ham'} {path}\n" for is_spam, path in labelled()[:500]]
    index.write_text("".join(lines))
    command = [EXECUTABLE, "train", "--model", model, "--index", index]
    subprocess.run(command, check=True, capture_output=True)
    return model


def apply_caps():
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_CAP_SECONDS, CPU_CAP_SECONDS))


def score(model, *files):
    """CPU seconds of the whole command, and whether every file got a line."""
    command = [EXECUTABLE, "score", "--model", model, *files]
    before = os.times()
    result = subprocess.run(command, capture_output=True, preexec_fn=apply_caps)
    after = os.times()
    seconds = sum(after[2:4]) - sum(before[2:4])
    return seconds, result.returncode == 0 and len(result.stdout.splitlines()) == len(files)


def main():
    ordinary = labelled()[0][1]
    missed = []
    with tempfile.TemporaryDirectory() as scratch:
        model, file = train(Path(scratch)), Path(scratch, "hostile.eml")
        baseline, _ = score(model, ordinary)
        print(f"{'an ordinary message alone':44}{baseline:5.2f} s")
        for name, build in HOSTILE.items():
            file.write_bytes(raw := build(1))
            seconds, is_scored = score(model, file, ordinary)
            note = "pitch read" if is_scored and PITCH in parse(raw).text else "pitch not read"
            print(
                f"{name:44}{seconds:5.2f} s {seconds / baseline:5.1f} x {len(raw) / 1e6:6.1f} MB  "
                f"{note if is_scored else 'NOT SCORED'}"
            )
            if not is_scored or seconds >= TARGET_SECONDS:
                missed.append(name)
    if missed:
        sys.exit(f"Not scored within {TARGET_SECONDS} s: {', '.join(missed)}")


if __name__ == "__main__":
    main()
