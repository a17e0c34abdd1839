import os
from contextlib import ExitStack

import pytest
from hypothesis import HealthCheck, settings

from hamkeep.cli.demo.mail import MadeUpMail
from tests.support.command import Hamkeep
from tests.support.dovecot import Dovecot, why_unavailable
from tests.support.proxy import FaultProxy
from tests.support.servers import Pymap

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=50,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


def require_dovecot():
    if reason := why_unavailable():
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)


@pytest.fixture(scope="session")
def dovecot():
    """Shared between tests: one that stops or changes a server uses `start_dovecot`."""
    require_dovecot()
    with Dovecot() as server:
        yield server


@pytest.fixture(scope="session")
def pymap():
    with Pymap() as server:
        yield server


@pytest.fixture
def cleanup():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def start_dovecot(cleanup):
    """Starts a Dovecot for this test alone, with the options of `Dovecot`."""
    require_dovecot()
    return lambda **options: cleanup.enter_context(Dovecot(**options))


@pytest.fixture(params=["dovecot", "pymap"])
def server(request):
    """Runs the test once on each server."""
    server = request.getfixturevalue(request.param)
    yield server
    server.disconnect_users()


@pytest.fixture
def user(server):
    return server.new_user()


@pytest.fixture
def dovecot_user(dovecot):
    yield dovecot.new_user()
    dovecot.disconnect_users()


@pytest.fixture
def start_proxy(cleanup):
    """Puts a `FaultProxy` in front of the given server."""
    return lambda server: cleanup.enter_context(FaultProxy(server))


@pytest.fixture
def proxy(server, start_proxy):
    return start_proxy(server)


@pytest.fixture
def hamkeep(tmp_path):
    with Hamkeep(tmp_path / "home") as command:
        yield command


@pytest.fixture
def mail():
    return MadeUpMail()
