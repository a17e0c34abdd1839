"""From delivery to Junk, against the time at which a bare IDLE client hears of the delivery.

`--accounts 50` serves that many in one daemon; `--retraining` keeps a training running throughout.
"""

import argparse
import select
import shutil
import time
from itertools import cycle
from statistics import median

from bench.mailbox import cpu_seconds, resident_megabytes, rig, sure_spam, unique, user_with_history
from tests.support.proxy import FaultProxy


def one_delivery(user, bare, proxy, raw):
    """Seconds until the bare client hears, and until the server has confirmed the move."""
    moved = []
    proxy.heal()
    proxy.call_at("UID MOVE", lambda: moved.append(time.perf_counter()), after=True)
    bare.select_folder("INBOX", readonly=True)
    bare.idle()
    time.sleep(0.7)  # Lets Dovecot's delayed notice of the previous move pass.
    bare.idle_check(0)
    user.deliver(unique(raw))
    start = time.perf_counter()
    select.select([bare.socket()], [], [], 10)
    heard = time.perf_counter()
    while not moved and time.perf_counter() < start + 60:
        time.sleep(0.005)
    bare.idle_done()
    return heard - start, moved[0] - start


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--deliveries", type=int, default=100)
    parser.add_argument("--accounts", type=int, default=1)
    parser.add_argument("--retraining", action="store_true")
    options = parser.parse_args()
    with rig() as (server, hamkeep), FaultProxy(server) as proxy:
        users = [user_with_history(server) for _ in range(options.accounts)]
        accounts = [user.account(port=proxy.port) for user in users]
        hamkeep.configure(accounts[0])
        hamkeep.run("run", "--once")
        spam = sure_spam(hamkeep, 2000)
        for account in accounts[1:]:
            # The same mail gives the same model; each account still reads its own folders.
            shutil.copytree(*(hamkeep.state_dir / a["name"] for a in (accounts[0], account)))
        often = {"retrain_hours": 1e-6} if options.retraining else {}
        hamkeep.configure(*accounts, **often)
        hamkeep.run("run", "--once", timeout=1800)
        daemon = hamkeep.start()
        daemon.wait_until(lambda: daemon.log.count("connected") == len(users), timeout=120)
        pairs = cycle([(user, user.connect()) for user in users])
        cpu = cpu_seconds(daemon.process.pid)
        times = [one_delivery(*next(pairs), proxy, raw) for raw in spam[: options.deliveries]]
        cpu = (cpu_seconds(daemon.process.pid) - cpu) / len(times)
        memory, trainings = resident_megabytes(daemon.process.pid), daemon.log.count("trained on")
    heard, moved = zip(*times, strict=True)
    print(f"{len(times)} deliveries, {len(users)} accounts, {trainings} trainings meanwhile")
    print(f"bare IDLE client hears: median {median(heard) * 1000:.0f} ms")
    print(f"in Junk: median {median(moved) * 1000:.0f} ms, worst {max(moved) * 1000:.0f} ms")
    print(f"behind the bare client by {(median(moved) - median(heard)) * 1000:.0f} ms")
    print(f"CPU time for each, with the poll that confirms the move: {cpu * 1000:.0f} ms")
    print(f"resident memory: {memory:.0f} MB")


if __name__ == "__main__":
    main()
