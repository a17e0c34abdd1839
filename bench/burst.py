"""A burst of 2,000 new messages, against a bare script that fetches them and moves the same."""

import math
import os
import subprocess
import sys
import time
from statistics import median

from bench.mailbox import BIG_MAILDIR, rig, stream, timed, unique, user_with_history
from tests.support.command import EXECUTABLE
from tests.support.proxy import FaultProxy

BURST = 2000
ROUNDS = 3
ROUND_TRIP_SECONDS = 0.03
BARE_SCRIPT = """
import sys
from imapclient import IMAPClient
port, username, password, first, *spam = sys.argv[1:]
with IMAPClient("127.0.0.1", int(port), ssl=False) as client:
    client.login(username, password)
    client.select_folder("INBOX")
    client.fetch(client.search(["UID", f"{first}:*"]), ["BODY.PEEK[]"])
    client.move([int(uid) for uid in spam], "Junk")
"""


def add_burst(server, user, messages):
    """Returns the UID of its first message."""
    first = user.imap.select_folder("INBOX", readonly=True)[b"UIDNEXT"]
    server.fill(user, "INBOX", messages, seen=False, seconds_apart=0)
    return first


def one_round(delay):
    """With `delay`, each command takes that much longer, as it would to a distant server."""
    burst = [unique(raw) for _, raw in stream()[2000 : 2000 + BURST]]
    with rig(settings=BIG_MAILDIR) as (server, hamkeep), FaultProxy(server) as proxy:
        ours, theirs = user_with_history(server), user_with_history(server)
        port = proxy.port if delay else server.port
        hamkeep.configure(ours.account(port=port))
        hamkeep.run("run", "--once")
        proxy.call_at("", lambda: time.sleep(delay), times=math.inf)
        first = add_burst(server, ours, burst)
        ours_took = timed(lambda: hamkeep.run("run", "--once"))
        ours.count()
        moved = set(range(first, first + BURST)) - set(ours.imap.search())
        assert add_burst(server, theirs, burst) == first
        login = [str(port), theirs.username, theirs.password, str(first)]
        command = [sys.executable, "-c", BARE_SCRIPT, *login, *map(str, sorted(moved))]
        bare_took = timed(lambda: subprocess.run(command, check=True))
        scoring_took = time_to_score(hamkeep, burst)
    print(
        f"  {len(moved)} moved: `run --once` {ours_took:.2f} s, bare script {bare_took:.2f} s, "
        f"`score` on one core {scoring_took:.2f} s"
    )
    return ours_took / bare_took, scoring_took / bare_took


def time_to_score(hamkeep, messages):
    """With no server and no state: what no saving in the daemon can go below."""
    folder = hamkeep.home / "burst"
    folder.mkdir()
    for number, raw in enumerate(messages):
        (folder / f"{number}.eml").write_bytes(raw)
    model = next(hamkeep.state_dir.glob("*/model.npz"))
    core = str(min(os.sched_getaffinity(0)))
    command = ["taskset", "-c", core, EXECUTABLE, "score", "--model", model, folder]
    return timed(lambda: subprocess.run(command, check=True, capture_output=True))


def main():
    for delay in (0, ROUND_TRIP_SECONDS):
        print(f"{delay * 1000:.0f} ms added to each command")
        ours, scoring = map(median, zip(*[one_round(delay) for _ in range(ROUNDS)], strict=True))
        print(f"  against the bare script: `run --once` {ours:.1f}, `score` alone {scoring:.1f}")


if __name__ == "__main__":
    main()
