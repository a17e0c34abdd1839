"""Real mail, from the archives in ../shared/mail or in the folder that $HAMKEEP_MAIL names."""

import os
import subprocess
import tempfile
from pathlib import Path
from unittest import SkipTest

ARCHIVES = Path(os.environ.get("HAMKEEP_MAIL") or Path(__file__).parents[3] / "shared/mail")
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "hamkeep-test-mail"


def folder(name):
    """The unpacked archive: "spamassassin", "modern-spam" or "formats".

    Without the archive a test is skipped, and a benchmark stops with the same reason.
    """
    archive = ARCHIVES / f"{name}.tar.xz"
    if not archive.is_file():
        raise SkipTest(f"needs real mail: {archive} is absent (HAMKEEP_MAIL names another folder)")
    unpacked = CACHE / f"{name}-{archive.stat().st_size}"
    if not unpacked.is_dir():
        CACHE.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
            subprocess.run(["tar", "-xf", archive, "-C", scratch], check=True)
            try:
                Path(scratch, name).rename(unpacked)
            except OSError:
                if not unpacked.is_dir():  # Otherwise another process got there first.
                    raise
    return unpacked


def labelled(index="index.shuffled"):
    """(is_spam, path) for each message of the SpamAssassin corpus; "index" is delivery order."""
    return _indexed(folder("spamassassin") / index)


def present_day_mail(name):
    """The same for a folder of the present-day archive: mailbox, letters, languages or notices."""
    return _indexed(folder("present-day") / name / "index")


def _indexed(index):
    lines = map(str.split, index.read_text().splitlines())
    return [(label == "spam", index.parent / path) for label, path in lines]
