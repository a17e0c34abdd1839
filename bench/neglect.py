"""Real mail through the daemon's passes, for users who never correct anything."""

import time
from datetime import UTC, datetime

from bench.mailbox import only, rig, stream
from hamkeep.config.loading import load_config
from hamkeep.daemon.account import open_account
from hamkeep.daemon.records.times import WEEK
from hamkeep.daemon.runtime.once import run_once
from hamkeep.trainer.mail.message import parse
from tests.support.user import SEEN

HISTORY, PROBES = 1000, 1500
WEEKS = 26


class Account:
    def __init__(self, server, hamkeep):
        self.user = server.new_user()
        self.config = load_config(hamkeep.configure(self.user, report={"enabled": False}))
        # Dovecot takes no date in the future.
        self.now = time.time() - (WEEKS + 2) * WEEK

    def deliver(self, raw, folder="INBOX", flags=()):
        return self.user.deliver(
            raw, folder, flags=flags, date=datetime.fromtimestamp(self.now, UTC)
        )

    def run(self):
        run_once(self.config, self.config.accounts[0], clock=lambda: self.now)

    def begin(self, ham, junked, unread_spam=()):
        for raw in ham:
            self.deliver(raw, flags=[SEEN])
        for raw in junked:
            self.deliver(raw, "Junk")
        for raw in unread_spam:
            self.deliver(raw)
        self.run()

    def filter(self, messages):
        """Deliver, and read the good mail that stays. Returns the figures in words."""
        new = [(is_spam, self.deliver(raw)) for is_spam, raw in messages]
        self.run()
        inbox = {stored.raw: uid for uid, stored in self.user.messages().items()}
        self.user.imap.select_folder("INBOX")
        self.user.imap.add_flags([inbox[r] for spam, r in new if not spam and r in inbox], [SEEN])
        return figures([(is_spam, raw not in inbox) for is_spam, raw in new])

    def probe(self):
        """The current model on the last messages of the stream, which are never delivered."""
        with open_account(self.config, self.config.accounts[0]) as state:
            model = state.required_model()
        labels, raws = zip(*stream()[-PROBES:], strict=True)
        moved = [score > model.threshold for score in model.score_all(map(parse, raws))]
        return f"threshold {model.threshold:.2f}; {figures(list(zip(labels, moved, strict=True)))}"


def figures(outcomes):
    spam = [moved for is_spam, moved in outcomes if is_spam]
    ham = [moved for is_spam, moved in outcomes if not is_spam]
    return f"{sum(spam)} of {len(spam)} spams and {sum(ham)} of {len(ham)} good messages moved"


def inbox_half_unread_spam(account):
    spam = only(True, 0, 3000)
    account.begin(only(False, 0, 3000)[:600], spam[600:], unread_spam=spam[:600])
    account.now += 2 * WEEK
    account.run()
    print(f"inbox half unread spam: {account.filter(stream()[3000:4000])}")


def half_a_year_uncorrected(account):
    account.begin(only(False, 0, HISTORY), only(True, 0, HISTORY))
    print(f"at the start:   {account.probe()}")
    a_week = (len(stream()) - HISTORY - PROBES) // WEEKS
    for week in range(1, WEEKS + 1):
        account.now += WEEK
        start = HISTORY + (week - 1) * a_week
        account.filter(stream()[start : start + a_week])
        if week % 13 == 0:
            print(f"after {week} weeks: {account.probe()}")


if __name__ == "__main__":
    for trial in (inbox_half_unread_spam, half_a_year_uncorrected):
        with rig() as parts:
            trial(Account(*parts))
