"""A mailbox with a history, and the real daemon's passes over it on a clock that tests can move."""

import json
import pickle
import time
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import cache, partial

from hamkeep.config.loading import load_config
from hamkeep.daemon.account import open_account
from hamkeep.daemon.learning.examples import labelled
from hamkeep.daemon.records.times import DAY
from hamkeep.daemon.rules.fingerprint import fingerprint
from hamkeep.daemon.runtime.once import run_once
from hamkeep.trainer.mail.message import parse
from tests.support.user import SEEN

HAM, SPAM = 60, 40


@cache
def _history(pickled_mail, ham, spam):
    """Most tests begin with the same messages. Also returns their writer as it is afterwards."""
    mail = pickle.loads(pickled_mail)
    return [mail.ham() for _ in range(ham)], [mail.spam() for _ in range(spam)], pickle.dumps(mail)


class Scene:
    def __init__(self, hamkeep, user, mail):
        self.hamkeep = hamkeep
        self.user = user
        self.mail = mail
        self.junk = user.server.name_of("Junk")
        self.ahead = 0
        self.configure()

    def configure(self, account=None, **settings):
        # Or a test that moves the clock past Monday would find a report in the inbox.
        settings.setdefault("report", {"enabled": False})
        path = self.hamkeep.configure(self.user.account(**account or {}), **settings)
        self.config = load_config(path)

    def clock(self):
        return time.time() + self.ahead

    def date(self, seconds_ago=0):
        return datetime.fromtimestamp(self.clock() - seconds_ago, UTC)

    def fill(self, ham=HAM, spam=SPAM):
        deliver_all = partial(self.user.deliver_all, date=self.date())
        hams, spams, mail_after = _history(pickle.dumps(self.mail), ham, spam)
        vars(self.mail).update(vars(pickle.loads(mail_after)))
        self.old_ham = deliver_all(hams, flags=[SEEN])
        self.old_spam = deliver_all(spams, self.junk)
        return self

    def deliver(self, raw, folder="INBOX", *, flags=(), age=0):
        return self.user.deliver(raw, folder, flags=flags, date=self.date(age))

    def run(self, **options):
        """One pass, as by `hamkeep run --once`, without the cost of starting Python."""
        run_once(self.config, self.config.accounts[0], clock=self.clock, **options)
        return self

    def spam(self, edit=bytes, **fixed):
        """Made-up spam that the model, if any, is sure of: accuracy is tested elsewhere."""
        with self.state() as state:
            model = state.usable_model()
        candidates = (edit(self.mail.spam(**fixed)) for _ in range(200))
        return next(r for r in candidates if not model or model.score(parse(r)) > model.threshold)

    def moved_spam(self):
        """A spam that hamkeep has moved."""
        raw = self.deliver(self.spam())
        self.run()
        assert self.user.where(raw) == [self.junk]
        return raw

    def left_alone(self, raw=None):
        """A message that hamkeep has judged and left."""
        raw = self.deliver(raw or self.mail.ham())
        self.run()
        assert self.user.where(raw) == ["INBOX"]
        return raw

    def keep(self, messages):
        """Mail that the user read over the last weeks, and kept."""
        return [
            self.deliver(raw, flags=[SEEN], age=(number + 3) * DAY)
            for number, raw in enumerate(messages)
        ]

    def junk_by_hand(self, raw):
        """A message that hamkeep has seen in the inbox, and that the user then drags to Junk."""
        raw = self.deliver(raw, age=3 * DAY)
        self.run().user.move(raw, "INBOX", self.junk)
        self.run()
        return raw

    def drag_all(self, source, target):
        self.user.imap.select_folder(source)
        self.user.imap.move(self.user.imap.search(), target)
        return self.run()

    def reasons(self, *messages, flags=()):
        """Deliver them, and give the reason for each one's verdict."""
        delivered = [self.deliver(raw, flags=flags) for raw in messages]
        self.run()
        return [self.record(raw).reason for raw in delivered]

    def what_was_learned(self):
        """Every label, and what each message adds to its sender's history."""
        with self.state() as state:
            labels = {record.id: label for record, label in labelled(state)}
            records = state.store.messages.with_extracts()
        return {record.id: (labels.get(record.id), record.fate) for record in records}

    @contextmanager
    def state(self):
        with open_account(self.config, self.config.accounts[0], self.clock) as state:
            yield state

    def record(self, raw):
        with self.state() as state:
            return state.store.messages.with_fingerprint(fingerprint(raw))

    def label(self, raw):
        """Such as "spam confirmed"; None if the message is not taught."""
        with self.state() as state:
            labels = {record.fingerprint: label for record, label in labelled(state)}
        label = labels.get(fingerprint(raw))
        return label and f"{'spam' if label.is_spam else 'ham'} {label.source.value}"

    def corrections(self):
        with self.state() as state:
            return [record.correction for record in state.store.messages.corrected()]

    def status(self):
        return json.loads(self.hamkeep.run("status", "--json", status=None).stdout)["accounts"][0]
