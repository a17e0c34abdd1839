"""A mass move counts only where the model agrees, and moving the mail back undoes it."""

import pytest

from hamkeep.daemon.records.times import DAY
from tests.daemon.letters import CODE, letter
from tests.support.user import SEEN


@pytest.fixture
def working(blank):
    """A trained account with 60 unread messages that the user filed in Work."""
    blank.user.create_folder("Work")
    blank.work = [blank.deliver(blank.mail.ham(), age=5 * DAY) for _ in range(60)]
    blank.run().drag_all("INBOX", "Work")
    blank.fill().ahead += DAY
    return blank.run()


def moves_no_good_mail(scene):
    scene.ahead += DAY
    good = [scene.mail.twin(raw) for raw in scene.work[:10]] + [scene.mail.ham() for _ in range(20)]
    before = scene.user.count("Junk")
    scene.run().reasons(*good)
    return scene.user.count("Junk") == before


def test_dragging_a_folder_below_junk_and_back_leaves_all_as_before(working):
    before = working.what_was_learned()
    working.user.rename_folder("Work", "Junk/Work")
    assert working.run().what_was_learned() == before
    working.user.rename_folder("Junk/Work", "Work")
    assert working.run().what_was_learned() == before
    assert working.corrections() == []
    filed = working.deliver(working.mail.ham(), "Work", flags=[SEEN])
    assert working.run().label(filed) == "ham presumed"
    assert moves_no_good_mail(working)


def test_old_mail_that_comes_with_its_folder_is_not_learned_as_spam(trained):
    trained.configure({"folders": {"ignore": ["Old"]}})
    trained.user.create_folder("Old")
    old = trained.deliver(trained.mail.ham(), "Old", flags=[SEEN], age=400 * DAY)
    trained.user.create_folder("Other")
    trained.run().user.rename_folder("Old", "Junk/Old")
    trained.user.delete_folder("Other")
    assert trained.run().label(old) is None


def test_unread_good_mail_dragged_to_junk_by_mistake_teaches_nothing(working):
    before = working.what_was_learned()
    assert working.drag_all("Work", "Junk").what_was_learned() == before
    assert moves_no_good_mail(working)


def test_a_dozen_kept_messages_are_a_mass_too_and_the_sender_stays_a_regular(trained):
    trained.user.create_folder("Bank")
    for number in range(12):
        raw = letter("codes@bank.example", CODE)
        trained.deliver(raw, "Bank", flags=[SEEN], age=(number + 3) * DAY)
    trained.ahead += DAY
    trained.run().drag_all("Bank", "Junk")
    assert trained.reasons(letter("codes@bank.example", CODE)) == ["regular"]


def test_spam_dragged_out_of_junk_by_mistake_earns_no_trust(blank):
    blank.fill(spam=60).run().drag_all("Junk", "Archive").user.purge("Archive")
    blank.ahead += DAY
    repeats = blank.run().reasons(*map(blank.mail.twin, blank.old_spam))
    assert "trusted" not in repeats
    assert repeats.count("high_score") > 50


@pytest.mark.parametrize(("source", "target"), [("Work", "Junk/Slip"), ("Junk", "Slip")])
def test_a_mass_move_and_its_undoing_leave_all_as_before(working, source, target):
    for _ in range(20):
        working.deliver(working.mail.spam(), "Junk")
    working.junk_by_hand(working.mail.hammy_spam())
    working.user.create_folder(target)
    working.ahead += 600
    before = working.run().what_was_learned()
    working.drag_all(source, target).ahead += 600
    assert working.drag_all(target, source).what_was_learned() == before
    assert working.corrections() == ["junked"]


def test_a_mass_of_real_spam_is_learned_even_before_there_is_a_model(blank):
    blank.fill(spam=4)
    for _ in range(96):
        blank.deliver(blank.mail.spam(), "Trash", age=9 * DAY)
    waiting_for = blank.run().status()["waiting_for"]
    assert (
        "26 more spams (Trash holds 96 messages: move the spam from Trash to Junk)" in waiting_for
    )
    assert "from Trash to Junk" in blank.hamkeep.run("train", status=1).stderr
    assert blank.drag_all("Trash", "Junk").status()["model"]["spam"] == 100


def test_a_few_dozen_assorted_messages_can_be_a_slip_too(trained):
    trained.user.create_folder("Work")
    trained.work = [trained.deliver(trained.mail.ham(), "Work") for _ in range(20)]
    before = trained.run().what_was_learned()
    assert trained.drag_all("Work", "Junk").what_was_learned() == before
    assert moves_no_good_mail(trained)


def test_a_few_dozen_spams_dragged_out_of_junk_earn_no_trust(trained):
    repeats = trained.drag_all("Junk", "Archive").reasons(*map(trained.mail.twin, trained.old_spam))
    assert "trusted" not in repeats


def test_a_dozen_of_one_campaign_are_junked_on_purpose(trained):
    trained.user.create_folder("Filed")
    for number in range(12):
        trained.deliver(letter(f"a@shop{number}.example"), "Filed")
    trained.run().drag_all("Filed", "Junk")
    assert trained.reasons(letter("a@shop.example")) == ["near_duplicate"]


def test_a_first_model_that_a_slip_taught_goes_when_the_slip_is_undone(blank):
    blank.user.create_folder("Work")
    for _ in range(60):
        blank.deliver(letter("codes@bank.example", CODE), "Work")
    blank.fill(spam=0).run().drag_all("Work", "Junk")
    assert blank.reasons(letter("a@new.example")) != ["no_model"]
    blank.ahead += DAY
    blank.drag_all("Junk", "Work")
    assert blank.reasons(letter("codes@bank.example", CODE)) == ["no_model"]


def test_a_folder_dragged_below_sent_makes_no_correspondents(blank):
    blank.user.create_folder("Work")
    blank.deliver(letter("a@one.example", fields=["Cc: b@two.example"]), "Work")
    blank.run().user.rename_folder("Work", "Sent/Work")
    assert blank.run().reasons(letter("b@two.example")) == ["no_model"]
