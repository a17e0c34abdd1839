"""A burst of 2,000 new messages, against a bare script that fetches them and moves the same."""

import subprocess
import sys
from statistics import median

from bench.mailbox import BIG_MAILDIR, rig, stream, timed, unique, user_with_history

BURST = 2000
ROUNDS = 3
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


def one_round():
    burst = [unique(raw) for _, raw in stream()[2000 : 2000 + BURST]]
    with rig(settings=BIG_MAILDIR) as (server, hamkeep):
        ours, theirs = user_with_history(server), user_with_history(server)
        hamkeep.configure(ours)
        hamkeep.run("run", "--once")
        first = add_burst(server, ours, burst)
        ours_took = timed(lambda: hamkeep.run("run", "--once"))
        ours.count()
        moved = set(range(first, first + BURST)) - set(ours.imap.search())
        assert add_burst(server, theirs, burst) == first
        login = [str(server.port), theirs.username, theirs.password, str(first)]
        command = [sys.executable, "-c", BARE_SCRIPT, *login, *map(str, sorted(moved))]
        bare_took = timed(lambda: subprocess.run(command, check=True))
    print(f"{len(moved)} moved: `run --once` {ours_took:.2f} s, bare script {bare_took:.2f} s")
    return ours_took / bare_took


if __name__ == "__main__":
    print(f"ratio, whole commands: {median(one_round() for _ in range(ROUNDS)):.1f}")
