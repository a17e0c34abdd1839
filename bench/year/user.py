"""A user with ordinary habits, who corrects only some mistakes and sometimes slips.

She keeps her own count of who her correspondents and regulars are.
"""

import re
from collections import defaultdict

from hamkeep.daemon.records.times import DAY, WEEK
from tests.daemon.letters import own_letter
from tests.support.user import DELETED, SEEN

# What she does with good mail in the inbox, and with spam there.
WITH_GOOD_MAIL = {"keep": 55, "file": 10, "file unread": 10, "delete": 15, "ignore": 10}
WITH_SPAM = {"junk": 60, "delete": 20, "ignore": 10, "keep": 5, "mark": 5}
WRITES_BACK, RESCUES = 0.03, 0.7


class Habits:
    def __init__(self, scene, random):
        self._scene = scene
        self._imap = scene.user.imap
        self._random = random
        self._uids = defaultdict(dict)
        self._written_to = set()
        self._kept_at = defaultdict(list)

    def knows(self, sender):
        dates = self._kept_at[sender]
        return sender in self._written_to or (len(dates) >= 3 and dates[-1] - dates[0] >= WEEK)

    def somebody_known(self):
        return self._random.choice(sorted(filter(self.knows, self._kept_at)))

    def kept(self, mail, days_ago=0):
        self._kept_at[mail.sender].append(self._scene.clock() - days_ago * DAY)

    def numbers_in(self, folder):
        """The UID of each message by its number."""
        self._imap.select_folder(folder)
        present, known = set(self._imap.search()), self._uids[folder, self._validity(folder)]
        if new := sorted(present - known.keys()):
            for uid, item in self._imap.fetch(new, ["BODY.PEEK[HEADER]"]).items():
                known[uid] = int(re.search(rb"X-Number: (\d+)", item[b"BODY[HEADER]"])[1])
        return {known[uid]: uid for uid in present}

    def go_through(self, week):
        inbox = self.numbers_in("INBOX")
        for mail in week:
            if mail.number in inbox:
                choices = WITH_SPAM if mail.is_spam else WITH_GOOD_MAIL
                (act,) = self._random.choices(list(choices), list(choices.values()))
                self._do(act, mail, [inbox[mail.number]])
        junk = self.numbers_in("Junk")
        for mail in week:
            if mail.number in junk and not mail.is_spam and self._random.random() < RESCUES:
                self._imap.move([junk[mail.number]], "INBOX")
                self._written_to.add(mail.sender)

    def answer_automatically(self, week):
        for mail in week:
            self._send(mail.sender, "Auto-Submitted: auto-replied")

    def open_in_junk_and_delete_another(self, code, other):
        """Both before hamkeep has seen either."""
        self._scene.deliver(code.raw, "Junk", flags=[SEEN])
        self._scene.deliver(other.raw)
        self._erase([self.numbers_in("INBOX")[other.number]])

    def slip(self):
        """Makes one, and returns its undoing."""
        user = self._scene.user
        kind = self._random.choice(["folder", "good mail", "spam"])
        if kind == "folder":
            user.rename_folder("Work", "Junk/Work")
            return lambda: user.rename_folder("Junk/Work", "Work")
        source, target = ("Work", "Junk") if kind == "good mail" else ("Junk", "Archive")
        dragged = self.numbers_in(source)
        self._imap.move(list(dragged.values()), target)

        def undo():
            now = self.numbers_in(target)
            self._imap.move([now[number] for number in dragged if number in now], source)

        return undo

    def let_provider_purge_junk(self):
        self._imap.select_folder("Junk")
        self._erase(self._imap.search(["BEFORE", self._scene.date(30 * DAY).date()]))

    def _do(self, act, mail, uids):
        if act in ("keep", "file", "mark"):
            self._imap.add_flags(uids, [SEEN, "$Junk"] if act == "mark" else [SEEN], silent=True)
        if target := {"file": "Work", "file unread": "Work", "delete": "Trash", "junk": "Junk"}.get(
            act
        ):
            self._imap.move(uids, target)
        if act in ("keep", "file") and not mail.is_spam:
            self.kept(mail)
            if self._random.random() < WRITES_BACK and self._send(mail.sender):
                self._written_to.add(mail.sender)

    def _send(self, address, *fields):
        if address.isascii() and "@" in address:
            own = self._scene.user.username
            return self._scene.deliver(own_letter(address, *fields, sender=own), "Sent")
        return None

    def _erase(self, uids):
        if uids:
            self._imap.add_flags(uids, [DELETED], silent=True)
            self._imap.expunge(uids)

    def _validity(self, folder):
        return self._imap.folder_status(folder, ["UIDVALIDITY"])[b"UIDVALIDITY"]
