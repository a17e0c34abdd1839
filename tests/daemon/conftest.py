import pytest

from tests.daemon.scene import Scene


@pytest.fixture
def scene(hamkeep, user, mail):
    """A trained account, on each server that the test is run on."""
    return Scene(hamkeep, user, mail).fill().run()


@pytest.fixture
def blank(hamkeep, dovecot_user, mail):
    """An empty account on Dovecot, which hamkeep has not seen."""
    return Scene(hamkeep, dovecot_user, mail)


@pytest.fixture
def trained(blank):
    return blank.fill().run()


@pytest.fixture
def line(trained, start_proxy):
    """A fault proxy between `trained` and its server."""
    proxy = start_proxy(trained.user.server)
    trained.configure({"port": proxy.port})
    return proxy
