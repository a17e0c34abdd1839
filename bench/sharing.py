"""What shared spam gives a mailbox that has none, what it risks, and what it costs.

`first-day`: real mail arrives in a mailbox whose only spam is another account's.
`slips`: one person junks good mail that the other gets too.
`accounts 20 200`: one daemon serves that many accounts, without sharing and with it.
"""

import argparse
import re
import resource
import time
from statistics import median

from bench.accuracy.mailboxes import split
from bench.latency import one_delivery
from bench.mailbox import many, only, resident_megabytes, rig, sure_spam
from hamkeep.config.loading import load_config
from hamkeep.daemon.records.times import MINUTE
from hamkeep.daemon.runtime.once import run_each_once
from hamkeep.daemon.store.spam_pool import SpamPool
from hamkeep.trainer.mail.message import parse
from tests.support.corpus import present_day_mail
from tests.support.proxy import FaultProxy

NO_REPORT = {"report": {"enabled": False}}
LATER = 3000
# The names of those who collected the mail, and of their servers.
COLLECTORS = re.compile(
    rb"jmason|slashnull|netnoteinc|taint|dogma|phobos|yyyy|zzzz|\bjm\b|home(?=\.example)", re.I
)
# Ten corrections at a time do not count as a mass move, which would be believed less.
JUNKED_AT_ONCE = 10


def elsewhere(messages):
    """The same messages, delivered to another person at another provider."""
    return [COLLECTORS.sub(lambda name: name[0][::-1] + b"x", raw) for raw in messages]


def present_day(name, is_spam=False):
    return [path.read_bytes() for _, path in split(present_day_mail(name))[is_spam]]


def mailbox(server, ham, spam=()):
    user = server.new_user()
    server.fill(user, "INBOX", ham)
    server.fill(user, "Junk", spam, seen=False)
    return user


def moved(server, user, messages, run):
    """How many of these go to Junk after they are delivered, in words."""
    before = user.count("Junk")
    server.fill(user, "INBOX", elsewhere(messages), seen=False, seconds_apart=0)
    run()
    number = user.count("Junk") - before
    return f"{number} of {len(messages)} ({number / len(messages):.1%})"


def mixes():
    """The giver's good mail and spam, the taker's good mail, and the taker's later mail of each."""
    old = only(False, 0, 1500)[:500], only(True, 0, 1500)
    kept, later = only(False, 1500, LATER), (only(False, LATER), only(True, LATER))
    news, letters = present_day("mailbox"), present_day("letters")
    spam = present_day("mailbox", is_spam=True)
    return {
        "2002-small": (*old, kept[:100], *later),
        "2002": (*old, kept[:1000], *later),
        "newsletters": (letters, spam[:200], news[:200], news[200:], spam[200:]),
        "letters": (news, spam[:200], letters[:200], letters[200:], spam[200:]),
        "both": (
            *(letters[:200] + news[:100], spam[:200]),
            *(letters[200:350] + news[100:250], letters[350:] + news[250:], spam[200:]),
        ),
        "least": (news[:100], spam[:60], letters[:60], letters[60:], spam[60:]),
        "unlike-spam": (*old, news[:200], news[200:], spam),
    }


def first_day(names):
    strangers = present_day("notices") + present_day("languages")
    for name, (ham, spam, kept, later_ham, later_spam) in mixes().items():
        if names and name not in names:
            continue
        with rig() as (server, hamkeep):
            taker = mailbox(server, elsewhere(kept))
            hamkeep.configure(taker, mailbox(server, ham, spam), share_spam=True, **NO_REPORT)

            def run():
                hamkeep.run("run", "--once", timeout=600)

            run()
            print(
                f"{name}: {len(kept)} good messages, and {len(spam)} spams in another account. "
                f"Moved {moved(server, taker, later_spam, run)} spams, "
                f"{moved(server, taker, later_ham, run)} good messages and "
                f"{moved(server, taker, strangers, run)} notices from strangers",
                flush=True,
            )


def slips():
    """The worst case: every newsletter that the taker reads is spam to the giver."""
    news, letters = present_day("mailbox"), present_day("letters")
    spam = present_day("mailbox", is_spam=True)
    read, disliked, fresh = news[:150], news[150:300], news[300:]
    junked = {"newsletters": fresh, "letters": letters[350:], "notices": present_day("notices")}
    with rig() as (server, hamkeep):
        giver = mailbox(server, letters[:200], spam[:200] + disliked)
        taker = mailbox(server, elsewhere(read + letters[200:350]))
        accounts = taker.account(name="taker"), giver.account(name="giver")
        config = load_config(hamkeep.configure(*accounts, share_spam=True, **NO_REPORT))
        ahead = 0

        def run():
            assert run_each_once(config, clock=lambda: time.time() + ahead) == 0

        run()
        for messages in junked.values():
            for start in range(0, len(messages), JUNKED_AT_ONCE):
                some = giver.deliver_all(messages[start : start + JUNKED_AT_ONCE])
                run()
                for raw in some:
                    if giver.where(raw) == ["INBOX"]:
                        giver.move(raw, "INBOX", "Junk")
                ahead += 3 * MINUTE
                run()
        hamkeep.run("train", "--account", "giver")
        run()
        hamkeep.run("train", "--account", "taker")
        pool = SpamPool(config.state_dir)
        shared = {each.text for each, _ in pool.messages([*pool.rows_of("giver", "spam").values()])}
        for kind, messages in junked.items():
            in_pool = sum(parse(raw).text in shared for raw in messages)
            print(
                f"{kind} that the giver junked: {in_pool} in the pool, "
                f"and {moved(server, taker, messages, run)} moved for the taker"
            )
        print(f"spam: {moved(server, taker, spam[200:], run)} moved for the taker")


def cpu_of(hamkeep, *arguments):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    hamkeep.run(*arguments, timeout=3600)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def many_accounts(number, deliveries, ham_each=60, spam_each=40, trained=3):
    ham = many(only(False, 0, LATER), number * ham_each)
    spam = many(only(True, 0, LATER), number * spam_each)
    with rig() as (server, hamkeep), FaultProxy(server) as proxy:
        users = [
            mailbox(server, ham[n * ham_each :][:ham_each], spam[n * spam_each :][:spam_each])
            for n in range(number)
        ]
        accounts = [user.account(port=proxy.port) for user in users]
        first, bare = accounts[0]["name"], users[0].connect()
        for share in (False, True):
            hamkeep.configure(*accounts, share_spam=share, **NO_REPORT)
            all_trained = cpu_of(hamkeep, "run", "--once")
            # So that there are votes to compare new mail with.
            for user, raw in zip(users if share else (), many(spam, number), strict=False):
                user.move(user.deliver(raw), "INBOX", "Junk")
            names = [account["name"] for account in accounts[:trained]]
            training = median(cpu_of(hamkeep, "train", "--account", name) for name in names)
            to_move = sure_spam(hamkeep, LATER, first)[:deliveries]
            daemon = hamkeep.start()
            daemon.wait_until(lambda d=daemon: d.log.count(": connected") == number, timeout=600)
            times = [one_delivery(users[0], bare, proxy, raw) for raw in to_move]
            behind = median(in_junk - heard for heard, in_junk in times)
            print(
                f"{number} accounts, sharing {'on' if share else 'off'}: "
                f"{all_trained:.0f} CPU-s to read and train all, {training:.2f} for one `train`, "
                f"{behind * 1000:.0f} ms behind a bare client, "
                f"{resident_megabytes(daemon.process.pid):.0f} MB resident, "
                f"{daemon.log.count('trained on')} trainings meanwhile",
                flush=True,
            )
            daemon.stop()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    trials = parser.add_subparsers(dest="trial", required=True)
    trials.add_parser("first-day").add_argument("mixes", nargs="*")
    trials.add_parser("slips")
    trials.add_parser("accounts").add_argument("numbers", type=int, nargs="+")
    options = parser.parse_args()
    if options.trial == "first-day":
        first_day(options.mixes)
    elif options.trial == "slips":
        slips()
    else:
        for number in options.numbers:
            many_accounts(number, deliveries=30)


if __name__ == "__main__":
    main()
