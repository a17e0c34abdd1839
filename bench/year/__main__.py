"""A simulated year on Dovecot, with a user who has bad habits and a provider that junks good mail.

The user, the provider and the authentication results are made up. Even seeds set
`learn_from_trash`. Run: python -m bench.year [SEED...], at a few minutes a seed.
"""

import logging
import sys
from collections import Counter
from random import Random

from bench.mailbox import rig
from bench.year.mail import OLD_POST, Post
from bench.year.user import Habits
from hamkeep.daemon.records.times import DAY, HOUR, WEEK
from tests.daemon.letters import own_letter
from tests.daemon.scene import Scene
from tests.support.user import SEEN, USUAL_FOLDERS

SEEDS = (1, 2, 3, 4, 5)
WEEKS, MONTH = 52, 4
HISTORY_GOOD, HISTORY_SPAM = 450, 200
GOOD_A_WEEK, SPAM_A_WEEK = 55, 28
PROVIDER_JUNKS_GOOD, PROVIDER_JUNKS_SPAM = 0.05, 0.25
# The chance of each in a week.
SLIP, ABSENCE, UNSEEN_ACTS, TRICK = 0.1, 0.06, 0.1, 0.3


class Year:
    def __init__(self, server, hamkeep, seed):
        self.random = Random(seed)
        self.scene = Scene(hamkeep, server.new_user([*USUAL_FOLDERS, "Work"]), None)
        self.scene.configure({"learn_from_trash": seed % 2 == 0})
        self.scene.ahead = -(WEEKS + 1) * WEEK  # Dovecot takes no date in the future.
        self.post = Post(seed, self.scene.user.username)
        self.user = Habits(self.scene, self.random)
        self.counts = Counter()
        self.caught_by_week = []

    def lay_history(self):
        post, deliver = self.post, self.scene.deliver
        good = [post.good() for _ in range(HISTORY_GOOD)] + [post.bank_code() for _ in range(8)]
        self.random.shuffle(good)
        for number, mail in enumerate(good):
            days_ago = 90 * (1 - number / len(good))
            deliver(mail.raw, "INBOX" if number % 5 else "Work", flags=[SEEN], age=days_ago * DAY)
            self.user.kept(mail, days_ago)
        for _ in range(HISTORY_SPAM):
            deliver(post.spam().raw, "Junk", age=self.random.uniform(1, 30) * DAY)
        old_post = own_letter("talk@lists.example", f"Message-ID: {OLD_POST}")
        deliver(old_post, "Sent", age=900 * DAY)
        self.scene.run()

    def weeks_mail(self):
        post = self.post
        week = [post.good() for _ in range(GOOD_A_WEEK)] + [post.bank_code()]
        week += [post.spam() for _ in range(SPAM_A_WEEK)]
        tricks = (
            post.copy_of_bank_code,
            post.spam_in_own_address,
            post.spam_citing_old_post,
            post.pestering,
            lambda: post.forgery(self.user.somebody_known()),
        )
        week += [trick() for trick in tricks if self.random.random() < TRICK]
        return self.random.sample(week, len(week))

    def live_a_week(self):
        week, junked_by_provider = self.weeks_mail(), set()
        for mail in week:
            chance = PROVIDER_JUNKS_SPAM if mail.is_spam else PROVIDER_JUNKS_GOOD
            if self.random.random() < chance:
                junked_by_provider.add(mail)
            self.scene.deliver(mail.raw, "Junk" if mail in junked_by_provider else "INBOX")
        if self.random.random() < ABSENCE:
            self.user.answer_automatically(week)
        self.pass_after(0)
        self.count(week, junked_by_provider)
        self.user.go_through(week)
        self.pass_after(HOUR)
        if self.random.random() < UNSEEN_ACTS:
            self.user.open_in_junk_and_delete_another(self.post.bank_code(), self.post.good())
            self.pass_after(0)
        if self.random.random() < SLIP:
            undo = self.user.slip()
            self.pass_after(HOUR)
            self.pass_after(DAY)
            undo()
            self.pass_after(0)
            self.counts["slips"] += 1
            self.scene.ahead -= DAY + HOUR
        self.user.let_provider_purge_junk()
        self.scene.ahead += WEEK - HOUR - 1

    def pass_after(self, seconds):
        self.scene.ahead += seconds
        self.scene.run()

    def count(self, week, junked_by_provider):
        in_junk, caught = self.user.numbers_in("Junk"), []
        for mail in week:
            is_in_junk = mail.number in in_junk
            is_known = not mail.is_spam and self.user.knows(mail.sender)
            if mail.is_spam and mail in junked_by_provider:
                kinds, happened = ["spam rescued"], not is_in_junk
            elif mail.is_spam:
                kinds, happened = ["spam moved"], is_in_junk
                caught.append(is_in_junk)
            elif mail in junked_by_provider:
                kinds = ["known senders' mail rescued"] * (is_known and mail.authenticates)
                happened = not is_in_junk
            else:
                kinds = ["good mail moved"] + ["known senders' mail moved"] * is_known
                happened = is_in_junk
            for kind in kinds:
                self.counts[kind, "of"] += 1
                self.counts[kind] += happened
        self.caught_by_week.append(caught)

    def recall(self, weeks):
        caught = [each for week in self.caught_by_week[weeks] for each in week]
        return f"{sum(caught) / len(caught):.0%} of {len(caught)}"


def describe(counts):
    kinds = sorted(key[0] for key in counts if isinstance(key, tuple))
    return "; ".join(f"{kind} {counts[kind]:,} of {counts[kind, 'of']:,}" for kind in kinds)


def main(seeds):
    logging.disable(logging.WARNING)
    total = Counter()
    for seed in seeds:
        with rig() as (server, hamkeep):
            year = Year(server, hamkeep, seed)
            year.lay_history()
            for _ in range(WEEKS):
                year.live_a_week()
        total += year.counts
        print(
            f"seed {seed}, {year.counts['slips']} slips: {describe(year.counts)}; recall in the "
            f"first month {year.recall(slice(MONTH))}, "
            f"in the last {year.recall(slice(-MONTH, None))}",
            flush=True,
        )
    print(f"in all: {describe(total)}")


if __name__ == "__main__":
    main([int(seed) for seed in sys.argv[1:]] or SEEDS)
