"""Weeks of mail and corrections through Dovecot, against a count that shares no product code."""

import re
from dataclasses import dataclass
from math import sqrt

import pytest
from selectolax.lexbor import LexborHTMLParser

from hamkeep.daemon.actions import take_back
from hamkeep.daemon.session import open_session
from tests.report.weeks import html_of, text_of


@dataclass
class Letter:
    """What the user knows of a message from their mail client alone."""

    raw: bytes
    week: int
    moved: bool
    is_spam: bool | None
    looked_at: bool = False
    deleted_unread: bool = False

    @property
    def in_doubt(self):
        return self.is_spam is not None and not self.looked_at


class Diary:
    def __init__(self, scene):
        self.scene, self.user = scene, scene.user
        self.letters = []

    def receive(self, week, ham, spam):
        """Returns the letters that hamkeep moved, and those that it left."""
        scene = self.scene.at(weeks=week, days=1)
        # All from strangers: a regular's unread mail would not be in doubt.
        senders = [f"person{week}-{n}@firm{week}-{n}.example" for n in range(ham)]
        raws = [scene.deliver(scene.mail.ham(sender=sender)) for sender in senders]
        raws += [scene.deliver(scene.spam(sender=scene.stranger())) for _ in range(spam)]
        scene.deliver(scene.mail.spam(), "Junk")  # the provider's catch
        in_junk = {stored.raw for stored in scene.run().user.messages("Junk").values()}
        new = [Letter(raw, week, raw in in_junk, raw in in_junk) for raw in raws]
        self.letters += new
        scene.at(weeks=week, days=2)
        return [each for each in new if each.moved], [each for each in new if not each.moved]

    def rescue(self, letter):
        self.user.move(letter.raw, "Junk", "INBOX")
        letter.is_spam, letter.looked_at = False, True

    def junk(self, letter):
        self.user.move(letter.raw, "INBOX", "Junk")
        letter.is_spam, letter.looked_at = True, True

    def open_in_junk(self, letter):
        self.user.read(letter.raw, "Junk")
        letter.looked_at = True

    def read(self, letter):
        self.user.read(letter.raw)
        letter.looked_at = True

    def delete_unread(self, letter):
        self.user.move(letter.raw, "INBOX", "Trash")
        letter.deleted_unread = True

    def undo_in_bulk(self, letters):
        records = [self.scene.record(letter.raw) for letter in letters]
        with self.scene.state() as state, open_session(state) as session:
            take_back(session, records, in_bulk=True)
        for letter in letters:
            letter.is_spam = None

    def matrix(self, week):
        cases = [(each.moved, each.is_spam) for each in self.letters if each.week == week]
        return [cases.count((moved, spam)) for moved in (True, False) for spam in (True, False)]

    def check_report(self, week):
        self.scene.run().at(weeks=week + 1, minutes=1).run().run()
        reports = self.scene.own_mail()
        assert len(reports) == week + 1
        text, page = text_of(reports[-1]), LexborHTMLParser(html_of(reports[-1]))
        for words in (text, page.body.text(separator=" ")):
            self._check_figures(week, " ".join(words.split()))
        rows = re.findall(r"^  \d+ \w{3} +(\d+) +(\d+) +(\d+) +(\d+)", text, re.MULTILINE)
        shown = [[int(n) for n in (tp, fp, fn, tn)] for tp, fn, fp, tn in rows]
        assert shown == [self.matrix(w) for w in range(week + 1) if any(self.matrix(w))]
        caught = ", ".join(str(self.matrix(w)[0]) for w in range(week - 11, week + 1))
        assert f"oldest first: {caught}." in page.css_first("img").attributes["alt"]
        return text

    def _check_figures(self, week, words):
        tp, fp, fn, tn = self.matrix(week)
        assert f"Spam Good mail Moved {tp} {fp} Left {fn} {tn} " in words
        letters = [each for each in self.letters if each.week == week]
        unchecked = sum(each.moved and each.in_doubt for each in letters)
        unread = sum(not each.moved and each.in_doubt for each in letters)
        deleted = sum(each.deleted_unread for each in letters)
        check_share(words, "Precision", tp, tp + fp, unchecked, 0)
        check_share(words, "Recall", tp, tp + fn, 0, unread)
        check_share(words, "F1", tp, tp + fp + fn, unchecked, unread, lambda x: 2 * x / (1 + x))
        assert f"nobody has checked, counted as spam: {unchecked}." in words
        assert f"counted as good: {unread}." in words
        assert ("Deleting teaches hamkeep nothing" in words) == bool(deleted)
        assert ("unverified" in words) == (10 * unchecked > tp + fp or 10 * deleted > tp + fn > 0)
        taken_back = sum(each.is_spam is None for each in letters)
        assert re.findall(r"(\d+) taken back in bulk", words) == [str(taken_back)][:taken_back]


def wilson_end(part, whole, sign):
    p, z = part / whole, 1.96
    middle, reach = p + z * z / 2 / whole, z * sqrt(p * (1 - p) / whole + z * z / 4 / whole**2)
    return (middle + sign * reach) / (1 + z * z / whole)


def check_share(words, name, part, whole, unchecked, unread, scale=lambda share: share):
    if not whole:
        assert f"{name} n/a" in words
        return
    p = part / whole
    ends = [wilson_end(part - unchecked, whole + unread, -1), wilson_end(part, whole, 1)]
    shown = re.search(rf"{name} ([\d.]+)%\D+([\d.]+)\N{{EN DASH}}([\d.]+)%", words).groups()
    expected = [100 * scale(share) for share in (p, *ends)]
    assert [float(number) for number in shown] == pytest.approx(expected, abs=0.11)


def test_every_figure_of_five_weeks_equals_the_users_own_count(trained):
    # This user rescues plain spam, which would drive the default threshold beyond all the rest.
    trained.configure(target_precision=0.9, max_ham_loss=0.05)
    diary, user = Diary(trained), trained.user
    assert trained.own_mail() == []

    first_moved, first_left = diary.receive(0, ham=9, spam=7)
    diary.rescue(first_moved[0])
    diary.open_in_junk(first_moved[1])
    user.move(first_moved[2].raw, "Junk", "Trash")
    diary.junk(first_left[0])
    diary.junk(first_left[1])
    diary.delete_unread(first_left[2])
    diary.read(first_left[3])
    user.move(trained.old_ham[0], "INBOX", "Junk")
    user.move(trained.old_spam[0], "Junk", "INBOX")
    assert "1 GOOD MESSAGE MOVED BY MISTAKE" in diary.check_report(0)
    assert all(diary.matrix(0))

    diary.receive(1, ham=5, spam=4)
    diary.rescue(first_moved[3])
    diary.junk(first_left[4])
    text = diary.check_report(1)
    assert "unverified" in text
    assert re.search(r"13 Jan .* revised", text)

    moved, left = diary.receive(2, ham=6, spam=6)
    diary.rescue(moved[0])
    diary.junk(left[0])
    trained.run()
    diary.junk(moved[0])
    diary.rescue(left[0])
    diary.undo_in_bulk(moved[1:3])
    assert "revised" not in diary.check_report(2)

    user.purge("Junk")
    assert "No new mail" in diary.check_report(3)

    _, left = diary.receive(4, ham=4, spam=0)
    diary.junk(left[0])
    diary.check_report(4)


def test_a_dry_run_reports_what_would_have_happened(trained):
    trained.configure({"dry_run": True})
    spam = [trained.deliver(trained.spam()) for _ in range(4)]
    trained.deliver(trained.mail.ham())
    trained.run().user.move(spam[0], "INBOX", "Junk")
    trained.user.read(spam[1])
    (report,) = trained.at(weeks=1, minutes=1).run().own_mail()
    words = " ".join(text_of(report).split())
    assert "DRY RUN Of 5 new messages, hamkeep would have moved 4" in words
    assert "Would move 3 1 Left 0 1" in words
    listed = [int(number) for number in re.findall(r"#(\d+)", words.partition("BEEN MOVED")[2])]
    assert listed[0] == trained.record(spam[1]).id
    assert set(listed) == {trained.record(raw).id for raw in spam[1:]}
