"""A mailbox over several weeks, and its reports as a mail client sees them."""

import email
import email.policy
import itertools
import time
from datetime import UTC, datetime, timedelta

from tests.daemon.scene import Scene

# A Monday at the default time. It is long past, as Dovecot refuses dates in the future.
START = datetime(2025, 1, 6, 8, tzinfo=UTC)


class Weeks(Scene):
    def __init__(self, *parts):
        super().__init__(*parts)
        self._numbers = itertools.count(1)

    def configure(self, account=None, report=None, **settings):
        super().configure(account, report={"timezone": "UTC", **(report or {})}, **settings)

    def at(self, moment=START, **later):
        self.ahead = (moment + timedelta(**later)).timestamp() - time.time()
        return self

    def stranger(self):
        """A new sender, whom no earlier correction has made trusted."""
        return f"offers@shop{next(self._numbers)}.example"

    def own_mail(self, folder="INBOX"):
        """The bytes of what hamkeep wrote to the user."""
        stored = self.user.messages(folder).values()
        return [each.raw for each in stored if b"@hamkeep.invalid>" in each.raw]

    def subjects(self, folder="INBOX"):
        return [read(raw)["Subject"] for raw in self.own_mail(folder)]


def read(raw):
    return email.message_from_bytes(raw, policy=email.policy.default)


def text_of(raw):
    return read(raw).get_body(["plain"]).get_content().replace("\r\n", "\n")


def html_of(raw):
    return read(raw).get_body(["html"]).get_content()
