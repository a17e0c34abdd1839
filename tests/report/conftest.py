import pytest

from tests.daemon.smtp_server import Postbox, smtp_server
from tests.report.weeks import START, Weeks


@pytest.fixture
def blank(hamkeep, dovecot_user, mail):
    """An empty account on Dovecot, an hour after a Monday's slot, which hamkeep has not seen."""
    return Weeks(hamkeep, dovecot_user, mail).at(START, hours=1)


@pytest.fixture
def trained(blank):
    return blank.fill().run()


@pytest.fixture
def postbox(blank, cleanup, tmp_path):
    box = Postbox(blank.user.username, blank.user.password)
    box.settings = cleanup.enter_context(smtp_server(box, tmp_path / "ca.pem"))
    return box
