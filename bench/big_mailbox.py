"""The first start on 200,000 messages, and what a poll costs there against one on 2,000."""

import time
from statistics import median

from bench.mailbox import BIG_MAILDIR, cpu_seconds, many, only, resident_megabytes, rig
from tests.support.proxy import FaultProxy

POLL_SECONDS = 0.5
ROUNDS = 9


def fill(server, size):
    user = server.new_user()
    server.fill(user, "INBOX", many(only(False, 0, 5000), size * 9 // 10))
    server.fill(user, "Junk", many(only(True, 0, 5000), size // 10), seen=False)
    return user


def first_start(hamkeep, user):
    start, daemon, peak = time.perf_counter(), hamkeep.start(), 0
    junk, spam, filtering_after = user.count("Junk"), iter(many(only(True, 5000), 999)), None

    def is_done():
        nonlocal peak, filtering_after
        peak = max(peak, resident_megabytes(daemon.process.pid))
        if not filtering_after and "trained on" in daemon.log:
            user.deliver(next(spam))
            if user.count("Junk") > junk:
                filtering_after = time.perf_counter() - start
        return filtering_after and "trained on" in daemon.log.partition("has read the mail")[2]

    daemon.wait_until(is_done, timeout=900, interval=0.1)
    print(f"  first spam moved after {filtering_after:.0f} s; peak memory {peak:.0f} MB")
    daemon.stop()


def measure(proxy, daemon, change):
    """Commands, bytes, seconds and hamkeep's CPU seconds, from a poll's LIST to the next IDLE."""
    marks = []

    def mark():
        volume, cpu = proxy.bytes_to_client + proxy.bytes_to_server, cpu_seconds(daemon.process.pid)
        marks.append((len(proxy.commands), volume, time.perf_counter(), cpu))

    def begin():
        change()  # Made while the poll is held, so that this very poll finds it.
        mark()
        proxy.call_at("IDLE", mark)

    proxy.call_at("LIST", begin)
    daemon.wait_until(lambda: len(marks) == 2, timeout=120)
    time.sleep(1)
    return [end - start for start, end in zip(*marks, strict=True)]


def junk_a_recent_message(user):
    last = user.imap.select_folder("INBOX")[b"UIDNEXT"]
    user.imap.move(user.imap.search(["UID", f"{last - 60}:{last}"])[:1], "Junk")


def polls(hamkeep, user, proxy):
    daemon = hamkeep.start()
    daemon.wait_for_log("connected", timeout=120)
    changes = {"nothing": lambda: None, "a correction": lambda: junk_a_recent_message(user)}
    for name, change in changes.items():
        proxy.reset_counts()
        rounds = [measure(proxy, daemon, change) for _ in range(ROUNDS)]
        commands, volume, seconds, cpu = map(median, zip(*rounds, strict=True))
        bodies = proxy.count(r".*BODY\.PEEK\[\]")
        print(
            f"    finds {name}: {commands} commands, {volume} bytes, {seconds * 1000:.0f} ms "
            f"({cpu * 1000:.0f} ms in hamkeep), {bodies} bodies"
        )
    assert daemon.log.count("junked by you") == ROUNDS, daemon.log
    daemon.stop()


def main():
    for size in (2000, 200_000):
        print(f"{size:,} messages")
        with rig(settings=BIG_MAILDIR) as (server, hamkeep), FaultProxy(server) as proxy:
            user = fill(server, size)
            hamkeep.configure(user)
            first_start(hamkeep, user)
            hamkeep.run("run", "--once")
            hamkeep.configure(user.account(port=proxy.port), poll_seconds=POLL_SECONDS)
            print("  a poll with CONDSTORE")
            polls(hamkeep, user, proxy)
            proxy.rewrite(rb" CONDSTORE\b", b"")
            print("  a poll without")
            polls(hamkeep, user, proxy)


if __name__ == "__main__":
    main()
