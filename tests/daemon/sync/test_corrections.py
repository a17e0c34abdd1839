import re

import pytest

from hamkeep.daemon.records.times import DAY, WEEK
from hamkeep.daemon.session import open_session
from hamkeep.daemon.sync.poller import Scope
from tests.support.user import ANSWERED, DELETED, SEEN, WAYS_TO_MOVE

MINUTES_NOTE = (
    "The minutes of the meeting are attached, with the budget for the garden project. "
    "Please send me your comments on the agenda before we meet again on Thursday."
)


@pytest.mark.parametrize("by", WAYS_TO_MOVE)
def test_both_corrections_hold_however_the_client_moves(scene, by):
    rescued, junked = scene.moved_spam(), scene.left_alone()
    scene.user.move(rescued, "Junk", "INBOX", by=by)
    scene.user.move(junked, "INBOX", "Junk", by=by)
    twin = scene.deliver(scene.mail.twin(junked))
    scene.run().run()
    assert scene.user.where(rescued) == ["INBOX"]
    assert scene.user.where(junked) == scene.user.where(twin) == ["Junk"]
    assert (scene.label(rescued), scene.label(junked)) == ("ham confirmed", "spam confirmed")
    assert scene.label(twin) is None


def test_the_last_thing_the_user_did_wins(trained):
    raw = trained.moved_spam()
    for source, target, label in [("Junk", "Archive", "ham"), ("Archive", "Junk", "spam")] * 2:
        trained.user.move(raw, source, target)
        assert trained.run().label(raw) == f"{label} confirmed"


def test_a_copy_is_a_correction_too(trained):
    rescued, junked = trained.moved_spam(), trained.left_alone()
    trained.user.copy(rescued, "Junk", "INBOX")
    trained.user.copy(junked, "INBOX", "Junk")
    trained.run()
    assert (trained.label(rescued), trained.label(junked)) == ("ham confirmed", "spam confirmed")
    assert sorted(trained.user.where(rescued)) == ["INBOX", "Junk"]


def test_an_append_without_the_date_counts_once_the_original_goes(trained):
    raw = trained.moved_spam()
    trained.ahead += 600
    trained.deliver(raw)
    assert trained.run().corrections() == []
    trained.user.delete(raw, "Junk")
    assert trained.run().label(raw) == "ham confirmed"
    assert trained.user.where(raw) == ["INBOX"]


def test_a_rescue_holds_when_the_client_rewrites_the_message(trained):
    raw = trained.deliver(trained.spam(headers={"Cc": "other@example.org"}))
    trained.run().user.delete(raw, "Junk")
    rewritten = trained.deliver(raw.replace(b"Cc: other@example.org", b"CC: <other@example.org>"))
    assert trained.run().user.where(rewritten) == ["INBOX"]
    assert trained.corrections() == ["rescued"]


def test_a_rescue_into_a_new_folder_counts(trained):
    raw = trained.moved_spam()
    trained.user.create_folder("Keep")
    trained.user.move(raw, "Junk", "Keep")
    assert trained.run().label(raw) == "ham confirmed"


def test_what_the_provider_junked_and_the_user_rescued_unseen_stays(scene):
    raw = scene.deliver(scene.spam(), "Junk", age=20)
    scene.user.move(raw, "Junk", "INBOX")
    assert scene.run().run().user.where(raw) == ["INBOX"]


def test_save_dates_tell_that_rescue_from_new_spam(trained):
    rescued = trained.deliver(trained.spam(), "Junk", age=20)
    trained.user.move(rescued, "Junk", "INBOX")
    spam = trained.deliver(trained.spam())
    trained.run()
    assert (trained.user.where(rescued), trained.user.where(spam)) == (["INBOX"], ["Junk"])


def test_reusing_a_rescued_message_id_earns_nothing(trained):
    headers = {"Message-ID": "<same@example.net>"}
    first = trained.deliver(trained.spam(headers=headers))
    trained.run().user.move(first, "Junk", "INBOX")
    second = trained.run().deliver(trained.spam(headers=headers, sender="win@other.example"))
    assert trained.run().user.where(second) == ["Junk"]


def test_junking_is_never_held_against_the_sender_alone(trained):
    sender = "team@example.net"
    junked = trained.left_alone(trained.mail.ham(sender=sender, body=MINUTES_NOTE))
    trained.user.move(junked, "INBOX", "Junk")
    trained.left_alone(trained.mail.ham(sender=sender))


@pytest.mark.parametrize("target", ["Trash", "Junk/Old", None])
def test_leaving_junk_is_no_rescue(trained, target):
    trained.user.create_folder("Junk/Old")
    raw = trained.moved_spam()
    if target:
        trained.user.move(raw, "Junk", target)
    trained.user.purge("Junk")
    assert trained.run().corrections() == []
    assert trained.label(trained.old_spam[0]) == "spam presumed"
    trained.ahead += WEEK
    assert trained.label(raw) == "spam own_verdict"


def test_a_rescue_by_way_of_trash_counts(trained):
    raw = trained.moved_spam()
    trained.user.move(raw, "Junk", "Trash")
    trained.run().ahead += DAY
    trained.user.move(raw, "Trash", "INBOX")
    assert trained.run().label(raw) == "ham confirmed"


def test_what_the_user_does_in_the_inbox_gives_the_labels(scene):
    unread, read, filed, answered, trashed = (scene.left_alone() for _ in range(5))
    scene.user.read(read)
    scene.user.move(filed, "INBOX", "Archive")
    scene.user.flag(answered, flag=ANSWERED)
    scene.user.read(trashed)
    scene.user.move(trashed, "INBOX", "Trash")
    scene.run()
    assert [scene.label(raw) for raw in (unread, read, filed, answered, trashed)] == [
        None,
        "ham presumed",
        "ham presumed",
        "ham confirmed",
        None,
    ]


def test_trash_teaches_only_on_request(trained):
    trained.configure({"learn_from_trash": True})
    unread, read = trained.left_alone(trained.mail.hammy_spam()), trained.left_alone()
    trained.user.read(read)
    for raw in (unread, read):
        trained.user.move(raw, "INBOX", "Trash")
    trained.run()
    assert (trained.label(unread), trained.label(read)) == ("spam presumed", "ham presumed")


def test_unread_mail_of_a_sender_who_is_read_becomes_ham_after_a_week(trained):
    for _ in range(3):
        trained.deliver(trained.mail.ham(sender="club@example.net"), flags=[SEEN])
    known = trained.left_alone(trained.mail.ham(sender="club@example.net"))
    stranger = trained.left_alone(trained.mail.ham(sender="stranger@elsewhere.example"))
    assert trained.label(known) is None
    trained.ahead += WEEK
    assert (trained.label(known), trained.label(stranger)) == ("ham presumed", None)


def test_another_filter_never_overrides_a_rescue(trained):
    raw = trained.moved_spam()
    trained.user.move(raw, "Junk", "INBOX")
    trained.run().ahead += 600
    trained.deliver(raw, "Junk")
    assert trained.run().label(raw) == "ham confirmed"


def test_a_client_filter_confirms_nothing(trained):
    raw = trained.deliver(trained.mail.hammy_spam())
    trained.user.copy(raw, "INBOX", "Junk")
    trained.user.flag(raw, flag=DELETED)
    assert trained.run().label(raw) == "spam presumed"


def test_sent_mail_and_drafts_are_not_taught_and_a_honeypot_is(blank):
    blank.user.create_folder("Trap")
    blank.configure({"folders": {"honeypots": ["Trap"]}})
    raws = [blank.deliver(blank.mail.ham(), f, flags=[SEEN]) for f in ("Sent", "Drafts", "Trap")]
    blank.run()
    assert [blank.label(raw) for raw in raws] == [None, None, "spam confirmed"]


def test_a_correspondent_is_trusted_until_junked_and_the_own_address_never(trained):
    me, friend = trained.user.username, "friend@example.net"
    trained.deliver(trained.mail.ham(sender=me, headers={"To": f"{friend}, {me}"}), "Sent", age=60)
    genuine = trained.deliver(trained.mail.ham(sender=friend))
    from_me = trained.deliver(trained.mail.ham(sender=me))
    trained.run()
    assert "trust" in trained.record(genuine).reason
    assert "trust" not in trained.record(from_me).reason
    trained.user.move(genuine, "INBOX", "Junk")
    later = trained.deliver(trained.mail.ham(sender=friend))
    assert "trust" not in trained.run().record(later).reason


def test_a_forged_correspondent_is_not_trusted(trained):
    friend = "friend@example.net"
    trained.deliver(trained.mail.ham(headers={"To": friend}), "Sent")
    forged = trained.mail.ham(sender=friend).replace(b"=pass", b"=fail")
    forged = trained.deliver(forged)
    assert "trust" not in trained.run().record(forged).reason


def test_a_rescued_sender_is_trusted(trained):
    raw = trained.deliver(trained.mail.spammy_ham(), "Junk")
    trained.run().user.move(raw, "Junk", "INBOX")
    again = trained.left_alone(trained.mail.spammy_ham())
    assert "trust" in trained.record(again).reason


def test_a_mass_move_does_not_teach_that_good_mail_is_spam(trained):
    trained.user.imap.select_folder("INBOX")
    trained.user.imap.move(trained.user.imap.search(), "Junk")
    trained.ahead += DAY
    trained.run()
    assert {trained.label(raw) for raw in trained.old_ham} == {"ham presumed"}
    trained.left_alone(trained.mail.twin(trained.old_ham[0]))
    trained.moved_spam()


def test_clearing_out_the_inbox_does_not_take_the_ham_away(trained):
    trained.user.delete(trained.old_ham[0])
    trained.run().user.purge("INBOX")
    labels = [trained.run().label(trained.old_ham[0]), *map(trained.label, trained.old_ham[1:])]
    assert labels == [None] + ["ham presumed"] * (len(trained.old_ham) - 1)


def test_junking_mail_that_hamkeep_has_not_seen_counts_where_that_shows(trained):
    old = trained.deliver(trained.mail.ham(), "Junk", age=90 * DAY)
    read = trained.deliver(trained.mail.spam(), flags=[SEEN])
    trained.user.move(read, "INBOX", "Junk")
    by_provider = trained.deliver(trained.mail.spam(), "Junk")
    trained.run()
    assert trained.label(old) == "spam confirmed"
    assert trained.label(read) == trained.label(by_provider) == "spam presumed"


def test_a_reply_filed_beside_the_question_is_neither_judged_nor_taught(trained):
    raw = trained.spam(sender=trained.user.username)
    reply = trained.deliver(raw[raw.index(b"From: ") :], flags=[SEEN])
    assert (trained.run().user.where(reply), trained.label(reply)) == (["INBOX"], None)


def test_a_copy_from_before_the_move_is_no_rescue(trained):
    """As a server-side rule makes, or a user who files a backup before junking."""
    junked = trained.left_alone()
    with trained.state() as state, open_session(state) as session:
        session.catch_up(Scope.ALL)
        spam = trained.deliver(trained.spam())
        for raw in (spam, junked):
            trained.user.copy(raw, "INBOX", "Archive")
        trained.user.move(junked, "INBOX", "Junk")
        session.catch_up(Scope.WATCHED)
        while session.step():
            pass
    assert trained.run().corrections() == ["junked"]
    assert sorted(trained.user.where(spam)) == ["Archive", "Junk"]


def test_a_rewritten_rescue_holds_though_the_original_goes_later(trained):
    raw = trained.moved_spam()
    rewritten = trained.deliver(re.sub(rb"Received: .*\n(\s.*\n)*", b"", raw, count=1))
    trained.run().user.delete(raw, "Junk")
    assert trained.run().user.where(rewritten) == ["INBOX"]
    assert trained.corrections() == ["rescued"]


@pytest.mark.parametrize("line", [b"Received: by imap.example.org", b"Delivered-To: b@example.org"])
def test_the_same_message_delivered_again_is_new_mail(trained, line):
    again = trained.deliver(line + b"\r\n" + trained.moved_spam())
    assert trained.run().user.where(again) == ["Junk"]
    assert trained.corrections() == []


def test_emptying_junk_between_looks_spares_no_new_spam(scene):
    for _ in range(3):
        scene.deliver(scene.spam(), "Junk")
    scene.user.purge("Junk")
    scene.moved_spam()


def test_a_rescue_holds_while_the_inbox_is_renumbered(trained):
    raw = trained.moved_spam()
    trained.user.move(raw, "Junk", "INBOX")
    trained.user.change_uidvalidity()
    assert trained.run().label(raw) == "ham confirmed"


def test_flagging_again_counts_again(trained):
    raw = trained.left_alone()
    for act in (trained.user.flag, trained.user.unflag):
        act(raw)
        trained.run()
    trained.user.move(raw, "INBOX", "Junk")
    trained.run().user.flag(raw, "Junk")
    assert trained.run().label(raw) == "ham confirmed"


def test_mail_restored_from_trash_is_not_new(blank):
    raw = blank.fill().deliver(blank.mail.spam(), "Trash")
    blank.run().user.move(raw, "Trash", "INBOX")
    assert blank.run().record(raw).judged_at is None


def test_a_running_daemon_catches_the_twin_of_old_mail_that_is_junked(trained):
    old = trained.mail.ham(body=MINUTES_NOTE)
    with trained.state() as state, open_session(state) as session:
        for raw, folder, age in [
            (trained.mail.ham(), "INBOX", 0),
            (old, "Junk", 90 * DAY),
            (trained.mail.twin(old), "INBOX", 0),
        ]:
            last = trained.deliver(raw, folder, age=age)
            session.catch_up(Scope.ALL)
            while session.step():
                pass
    assert trained.user.where(last) == ["Junk"]


def test_a_reply_to_the_users_own_mail_is_trusted_whoever_sends_it(trained):
    question = {"To": "desk@example.net", "Message-ID": "<question@example.org>"}
    trained.deliver(trained.mail.ham(headers=question), "Sent")
    reply = trained.mail.spammy_ham(headers={"In-Reply-To": question["Message-ID"]})
    assert trained.record(trained.left_alone(reply)).reason == "reply"
