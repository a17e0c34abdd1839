"""Kill the daemon again and again at a random step of moving: no mail may be lost or doubled.

python -m bench.kills [--server dovecot|cyrus] [--kills 200]
"""

import argparse
import random
import sys
from collections import Counter

from bench.mailbox import ask, rig, sure_spam, unique, user_with_history
from tests.support.cyrus import Cyrus
from tests.support.dovecot import Dovecot
from tests.support.proxy import FaultProxy
from tests.support.user import DELETED, appendable
from tests.support.waiting import wait_until

SERVERS = {"dovecot": Dovecot, "cyrus": Cyrus}
HISTORY = 400
# From the download of new mail to the check of the last copy.
STEPS = r"UID |SELECT"
MOST_STEPS = 22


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
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--server", choices=SERVERS, default="dovecot")
    parser.add_argument("--kills", type=int, default=200)
    options = parser.parse_args()
    chance = random.Random(1)
    with rig(SERVERS[options.server]) as (server, hamkeep), FaultProxy(server) as proxy:
        user = user_with_history(server, HISTORY)
        hamkeep.configure(user.account(port=proxy.port))
        user.deliver(b"Subject: flagged for deletion by the user\n\nText.\n", flags=[DELETED])
        hamkeep.run("run", "--once")
        spam = sure_spam(hamkeep, HISTORY)
        expected = user.snapshot()
        struck, moved = Counter(), 0
        while struck.total() < options.kills:
            proxy.heal()
            if chance.random() < 0.5:
                proxy.rewrite(rb" MOVE\b", b"")
            for raw in chance.sample(spam, 2):
                user.deliver(unique(appendable(raw)), flags=chance.choice([[], ["$Label1"]]))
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
    print(f"{options.kills} kills on {options.server}, at: {dict(struck.most_common())}")
    print(f"{moved} spams to move; {counted} moves counted; {invented} corrections invented")
    print(f"missing or changed: {lost}; doubled or left behind: {extra}")
    return bool(lost or extra or invented or counted != moved)


if __name__ == "__main__":
    sys.exit(main())
