import pytest

from tests.support.user import DELETED


@pytest.mark.servers("courier")
def test_uids_that_courier_has_not_saved_are_not_relied_on(scene):
    """The copy of a moved spam would take the UID of mail that was delivered to Junk before."""
    user = scene.user
    bystander = scene.deliver(scene.mail.ham(), flags=[DELETED])
    user.server.deliver(user, scene.spam(), scene.junk)
    spam = scene.deliver(scene.spam())
    scene.run()
    assert (user.where(spam), user.where(bystander)) == ([scene.junk], ["INBOX"])
