"""Commands that serve every account, where one of them is not ready."""

import pytest

from tests.daemon.scene import Scene


@pytest.fixture
def trained(hamkeep, dovecot_user, mail):
    return Scene(hamkeep, dovecot_user, mail).fill().run()


@pytest.mark.parametrize(
    ("command", "outcome"), [("train", "old: trained on"), ("preview", "old: 0 messages")]
)
def test_an_account_that_is_still_learning_fails_only_on_its_own(
    hamkeep, dovecot, dovecot_user, mail, command, outcome
):
    Scene(hamkeep, dovecot_user, mail).fill()
    hamkeep.configure(dovecot.new_user().account(name="new"), dovecot_user.account(name="old"))
    hamkeep.run("run", "--once")
    shown = hamkeep.run(command).stdout
    assert outcome in shown
    assert "new: still learning" in shown
    if command == "train":
        table = [line.split() for line in hamkeep.run("status", status=1).stdout.splitlines()[:3]]
        assert [(row[0], row[3]) for row in table[1:]] == [
            ("new", "learning"),
            ("old", "filtering"),
        ]
    assert "50 more good messages" in hamkeep.run(command, "--account", "new", status=1).stderr


def test_undo_goes_on_past_an_account_that_cannot_log_in(hamkeep, dovecot, trained, mail):
    other = Scene(hamkeep, dovecot.new_user(), mail).fill().run()
    stuck, returning = other.moved_spam(), trained.moved_spam()
    hamkeep.configure(other.user.account(password=None, password_file="gone"), trained.user)
    assert "password file" in hamkeep.run("undo", "--since", "1h", status=1).stderr
    assert (other.user.where(stuck), trained.user.where(returning)) == (["Junk"], ["INBOX"])
