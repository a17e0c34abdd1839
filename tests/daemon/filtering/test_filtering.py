from datetime import timedelta

import pytest

from hamkeep.config.errors import HamkeepError
from hamkeep.daemon.records.times import DAY
from tests.daemon.scene import Scene
from tests.support.user import ANSWERED, DELETED, FLAGGED, SEEN


def test_first_start_learns_and_changes_nothing(hamkeep, user, mail):
    scene = Scene(hamkeep, user, mail).fill()
    scene.deliver(scene.spam())
    before = user.snapshot()
    result = hamkeep.run("run", "--once")
    assert "trained on 60 good messages and 40 spams" in result.stderr
    assert user.snapshot() == before


def test_new_spam_is_moved_with_its_bytes_date_and_flags(scene):
    spam = scene.deliver(scene.spam(), flags=["$Label1"], age=600)
    ham = scene.deliver(scene.mail.ham())
    *_, spam_before, ham_before = scene.user.snapshot()["INBOX"]
    after = scene.run().user.snapshot()
    assert (spam_before.raw, ham_before.raw) == (spam, ham)
    assert after["Junk"][-1] == spam_before
    assert after["INBOX"][-1] == ham_before
    assert scene.user.where(spam) == ["Junk"]
    assert scene.corrections() == []


def test_too_little_mail_moves_nothing_and_says_what_is_missing(blank):
    blank.fill(ham=49, spam=0)
    log = blank.hamkeep.run("run", "--once").stderr
    early = blank.left_alone(blank.spam())
    assert "1 more good message (" in log
    assert "30 more spams (" in blank.status()["waiting_for"]
    blank.fill(ham=1, spam=30).run()
    blank.moved_spam()
    assert blank.user.where(early) == ["INBOX"]


def test_dry_run_records_the_verdict_and_a_real_run_acts_on_it(trained):
    unread, read = (trained.deliver(trained.spam()) for _ in range(2))
    before = trained.user.snapshot()
    assert "would move" in trained.hamkeep.run("run", "--once", "--dry-run").stderr
    assert trained.user.snapshot() == before
    assert trained.record(unread).verdict == "spam"
    trained.user.read(read)
    trained.run()
    assert trained.user.where(unread) == ["Junk"]
    assert trained.user.where(read) == ["INBOX"]


@pytest.mark.parametrize("flag", [FLAGGED, ANSWERED, DELETED])
def test_mail_that_the_user_has_acted_on_stays(trained, flag):
    spam = trained.deliver(trained.spam(), flags=[flag])
    assert trained.run().user.where(spam) == ["INBOX"]


def test_imported_old_mail_is_not_new_but_a_long_absence_does_not_age_mail(trained):
    imported = trained.deliver(trained.spam(), age=30 * DAY)
    waiting = trained.deliver(trained.spam())
    trained.ahead += timedelta(days=20).total_seconds()
    trained.run()
    assert trained.user.where(imported) == ["INBOX"]
    assert trained.user.where(waiting) == ["Junk"]


def test_only_folders_named_for_it_are_filtered(blank):
    for name in ("Lists", "Shop"):
        blank.user.create_folder(name)
    blank.configure({"folders": {"filter": ["lists"]}})
    blank.fill().run()
    listed, shop = (blank.deliver(blank.spam(), name) for name in ("Lists", "Shop"))
    blank.run()
    assert (blank.user.where(listed), blank.user.where(shop)) == (["Junk"], ["Shop"])


def test_first_start_reads_only_the_newest_and_resumes(blank, start_proxy):
    proxy = start_proxy(blank.user.server)
    blank.configure({"port": proxy.port}, history_messages=55)
    blank.fill()
    # The server goes away in the middle of the download.
    proxy.drop_at(r"UID FETCH .*BODY\.PEEK\[\]", nth=2)
    proxy.drop_at("LIST", nth=2)
    with pytest.raises(HamkeepError, match="lost the connection"):
        blank.run()
    assert blank.record(blank.old_ham[-1])
    proxy.reset_counts()
    blank.run()
    assert proxy.count(r"UID FETCH .*BODY\.PEEK\[\]") <= len(blank.old_spam)
    assert [blank.record(raw) is not None for raw in blank.old_ham] == [False] * 5 + [True] * 55
    assert blank.status()["model"]["spam"] == 40


def test_spam_can_be_marked_read_without_counting_as_checked(trained):
    trained.configure({"mark_spam_read": True})
    spam = trained.moved_spam()
    assert SEEN in trained.user.snapshot()["Junk"][-1].flags
    assert trained.run().record(spam).checked_at is None


def test_lists_overrule_the_score_and_the_most_specific_entry_wins(trained):
    trained.configure(allow=["Desk@Shop.example", "friends.example"], block=["shop.example"])
    mail, signed = trained.mail, trained.mail.ham
    body = "Claim your prize now, winner! Cheap pills, free money, click here."
    allowed = trained.deliver(signed(sender="desk@shop.example", body=body))
    blocked = trained.deliver(mail.ham(sender="news@mail.shop.example"))
    lookalike = trained.deliver(mail.ham(sender="news@workshop.example"))
    trained.run()
    assert trained.record(allowed).reason == "allowed"
    assert trained.user.where(blocked) == ["Junk"]
    assert trained.user.where(lookalike) == ["INBOX"]


def test_a_honeypot_account_teaches_the_others_and_is_not_filtered(blank, dovecot):
    trap = dovecot.new_user()
    trap.deliver_all(blank.spam() for _ in range(12))
    blank.fill()
    blank.hamkeep.configure(blank.user, trap.account(honeypot=True))
    log = blank.hamkeep.run("run", "--once").stderr
    assert "trained on 60 good messages and 40 spams, and 12 outside messages" in log
    assert trap.count() == 12
