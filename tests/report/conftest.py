import pytest

from tests.report.weeks import START, Weeks


@pytest.fixture
def blank(hamkeep, dovecot_user, mail):
    """An empty account on Dovecot, an hour after a Monday's slot, which hamkeep has not seen."""
    return Weeks(hamkeep, dovecot_user, mail).at(START, hours=1)


@pytest.fixture
def trained(blank):
    return blank.fill().run()
