"""Kill the daemon 200 times at a random step of moving, and see that no mail is lost or doubled."""

import random
import sys
from collections import Counter

from bench.mailbox import ask, rig, sure_spam, unique, user_with_history
from tests.support.proxy import FaultProxy
from tests.support.user import DELETED
from tests.support.waiting import wait_until

KILLS = 200
HISTORY = 400
# From the download of new mail to the check of the last copy.
STEPS = r"UID |SELECT"
MOST_STEPS = 14


def kill_once(hamkeep, proxy, chance):
    """Returns the command that the kill fell on, or None if the pass ended before that step."""
    started, struck = [], []

    def strike():
        struck.append(" ".join(proxy.commands[-1].split()[:2]).partition(' "')[0])
        started[0].kill()

    nth, after = chance.randint(3, MOST_STEPS), chance.random() < 0.5
    proxy.call_at(STEPS, strike, nth=nth, after=after, drop=True)
    started.append(hamkeep.start("--once"))
    wait_until(lambda: not started[0].is_running, "the pass to end")
    return struck[0] if struck else None


def main():
    chance = random.Random(1)
    with rig() as (server, hamkeep), FaultProxy(server) as proxy:
        user = user_with_history(server, HISTORY)
        hamkeep.configure(user.account(port=proxy.port))
        user.deliver(b"Subject: flagged for deletion by the user\n\nText.\n", flags=[DELETED])
        hamkeep.run("run", "--once")
        spam = sure_spam(hamkeep, HISTORY)
        expected = user.snapshot()
        struck, moved = Counter(), 0
        while struck.total() < KILLS:
            proxy.heal()
            if chance.random() < 0.5:
                proxy.rewrite(rb" MOVE\b", b"")
            for raw in chance.sample(spam, 2):
                user.deliver(unique(raw), flags=chance.choice([[], ["$Label1"]]))
                expected["Junk"].append(list(user.messages().values())[-1])
                moved += 1
            if command := kill_once(hamkeep, proxy, chance):
                struck[command] += 1
        proxy.heal()
        hamkeep.run("run", "--once")
        found = user.snapshot()
        lost = sum((Counter(expected[f]) - Counter(found[f])).total() for f in found)
        extra = sum((Counter(found[f]) - Counter(expected[f])).total() for f in found)
        counted = ask(hamkeep, "SELECT count(*) FROM moves WHERE step = 'done'")
        invented = ask(hamkeep, "SELECT count(correction) FROM messages")
    print(f"{KILLS} kills, at: {dict(struck.most_common())}")
    print(f"{moved} spams to move; {counted} moves counted; {invented} corrections invented")
    print(f"missing or changed: {lost}; doubled or left behind: {extra}")
    return bool(lost or extra or invented or counted != moved)


if __name__ == "__main__":
    sys.exit(main())
