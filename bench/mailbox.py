"""What the daemon's benchmarks share: a Dovecot, real mail, and a look at processes."""

import os
import sqlite3
import tempfile
import time
from contextlib import closing, contextmanager
from functools import cache
from itertools import count, cycle, islice
from pathlib import Path

from tests.support import corpus
from tests.support.command import Hamkeep
from tests.support.dovecot import Dovecot

# Otherwise Dovecot lists the whole Maildir after each change, and that is what gets measured.
BIG_MAILDIR = "maildir_very_dirty_syncs = yes"
_serial = count()


@contextmanager
def rig(kind=Dovecot, **options):
    """A server and the installed command."""
    with (
        kind(**options) as server,
        tempfile.TemporaryDirectory() as home,
        Hamkeep(home, show_logs=False) as hamkeep,
    ):
        yield server, hamkeep


@cache
def stream():
    """(is_spam, bytes) for the corpus in its shuffled order."""
    return [(is_spam, path.read_bytes()) for is_spam, path in corpus.labelled()]


def only(is_spam, start=0, stop=None):
    return [raw for label, raw in stream()[start:stop] if label == is_spam]


def unique(raw):
    """The same message as another delivery."""
    return b"Delivered-To: copy-%d@example.org\n" % next(_serial) + raw


def many(messages, number):
    return [unique(raw) for raw in islice(cycle(messages), number)]


def user_with_history(server, size=2000):
    """The first messages of the stream, good mail read in the inbox and spam in Junk."""
    user = server.new_user()
    server.fill(user, "INBOX", only(False, 0, size))
    server.fill(user, "Junk", only(True, 0, size), seen=False)
    return user


def sure_spam(hamkeep, start, account="*"):
    """Spam from `start` on that the trained account will move, for timing moves."""
    files = [path for is_spam, path in corpus.labelled()[start:] if is_spam]
    model = next(hamkeep.state_dir.glob(f"{account}/model.npz"))
    lines = hamkeep.run("score", "--model", model, *files).stdout.splitlines()
    return [
        path.read_bytes() for path, line in zip(files, lines, strict=True) if line.endswith("spam")
    ]


def ask(hamkeep, query):
    """One value from the first account's state, read without the cost of starting a command."""
    path = min(hamkeep.state_dir.glob("*/state.sqlite"))
    with closing(sqlite3.connect(path)) as database:
        return database.execute(query).fetchone()[0]


def wait_until_judged(hamkeep, daemon, number):
    """Until that many messages have a verdict, and no move is under way."""
    query = (
        f"SELECT (SELECT count(*) FROM messages WHERE judged_at IS NOT NULL) >= {number} "
        "AND NOT EXISTS (SELECT 1 FROM moves WHERE step NOT IN ('done', 'abandoned'))"
    )
    daemon.wait_until(lambda: ask(hamkeep, query), "the verdicts", timeout=60, interval=0.02)


def timed(action):
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def children(pid):
    lists = Path(f"/proc/{pid}/task").glob("*/children")
    return [int(child) for path in lists for child in _read(path).split()]


def resident_megabytes(pid):
    """Of the process and its children."""
    fields = _read(Path(f"/proc/{pid}/statm")).split()
    own = int(fields[1]) * os.sysconf("SC_PAGE_SIZE") / 2**20 if fields else 0
    return own + sum(map(resident_megabytes, children(pid)))


def cpu_seconds(pid):
    threads = Path(f"/proc/{pid}/task").glob("*/schedstat")
    return sum(int(path.read_text().split()[0]) for path in threads) / 1e9


def _read(path):
    try:
        return path.read_text()
    except OSError:  # The process has ended.
        return ""
