"""One message under several labels, and All Mail beside them."""

import pytest

from tests.support.gmail import ALL_MAIL, SPAM, STARRED, TRASH
from tests.support.user import SEEN

pytestmark = pytest.mark.servers("gmail")


def test_deleting_only_archives_and_teaches_nothing(scene):
    user, mail = scene.user, scene.mail
    unread = user.deliver_all([mail.ham() for _ in range(3)])
    scene.run()
    never_seen = scene.deliver(scene.spam())
    for raw in (*unread, never_seen):
        user.delete(raw)
        assert user.where(raw) == [ALL_MAIL]
    sent = scene.deliver(mail.ham(sender=user.username), ALL_MAIL, flags=[SEEN])
    scene.run()
    assert [scene.label(raw) for raw in (*unread, never_seen, sent)] == [None] * 5
    assert scene.corrections() == []


def test_labels_make_no_second_message(scene):
    user = scene.user
    user.create_folder("Lists")
    scene.run()
    spam, ham = user.deliver_all([scene.spam(), scene.mail.ham()])
    for raw in (spam, ham):
        user.copy(raw, "INBOX", "Lists")
    user.read(ham)
    scene.run().run()
    assert (user.where(spam), user.where(ham)) == ([SPAM], ["INBOX", "Lists"])
    assert spam not in [stored.raw for stored in user.messages(ALL_MAIL).values()]
    assert (scene.corrections(), scene.label(ham)) == ([], "ham presumed")

    user.flag(ham, "Lists")
    assert user.count(STARRED) == 1
    user.move(spam, SPAM, ALL_MAIL)
    user.move(scene.old_spam[0], SPAM, TRASH)
    assert sorted(scene.run().corrections()) == ["kept", "rescued"]
    assert scene.label(spam) == "ham confirmed"
