import os
from contextlib import ExitStack
from functools import cache

import pytest
from hypothesis import HealthCheck, settings

from hamkeep.cli.demo.mail import MadeUpMail
from tests.support.command import Hamkeep
from tests.support.courier import Courier
from tests.support.cyrus import Cyrus
from tests.support.dovecot import Dovecot
from tests.support.exchange import Exchange
from tests.support.gmail import Gmail
from tests.support.proxy import FaultProxy
from tests.support.servers import Pymap
from tests.support.short_cuts import keep_servers_in_memory, share_trainings, skip_fsync

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=50,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


SERVERS = {
    "dovecot": Dovecot,
    "pymap": Pymap,
    "cyrus": Cyrus,
    "courier": Courier,
    "gmail": Gmail,
    "exchange": Exchange,
}


def pytest_addoption(parser):
    parser.addoption(
        "--all-servers",
        action="store_true",
        help="also test on Courier, and on Cyrus and pymap all that is usually tested on Dovecot",
    )
    parser.addoption(
        "--no-short-cuts",
        action="store_true",
        help="start a new interpreter for each command, repeat each training, and use the disk",
    )


def pytest_configure():
    # As the command does. The processes that run the tests inherit it.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def pytest_generate_tests(metafunc):
    if "server" in metafunc.fixturenames:
        everywhere = metafunc.config.getoption("all_servers")
        names = ["dovecot"] + ["pymap", "cyrus"] * everywhere
        if marker := metafunc.definition.get_closest_marker("servers"):
            # Courier waits more than a second at each login.
            names = marker.args or [name for name in SERVERS if everywhere or name != "courier"]
        metafunc.parametrize("server", names, indirect=True)


def require(kind):
    if reason := kind.why_unavailable():
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)


@pytest.fixture(scope="session", autouse=True)
def short_cuts(request):
    with pytest.MonkeyPatch.context() as patch:
        if not request.config.getoption("no_short_cuts"):
            share_trainings(patch)
            keep_servers_in_memory(patch)
            skip_fsync(patch)
        yield


@pytest.fixture(scope="session")
def shared_server():
    """Gives the server of that name, which is started at first use and shared between tests."""
    with ExitStack() as stack:

        @cache
        def start(name):
            require(SERVERS[name])
            return stack.enter_context(SERVERS[name]())

        yield start


@pytest.fixture(scope="session")
def dovecot(shared_server):
    """A test that changes a server's settings uses `start_dovecot` instead."""
    return shared_server("dovecot")


@pytest.fixture(scope="session")
def pymap(shared_server):
    return shared_server("pymap")


@pytest.fixture
def cleanup():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def start_dovecot(cleanup):
    """Starts a Dovecot for this test alone, with the options of `Dovecot`."""
    require(Dovecot)
    return lambda **options: cleanup.enter_context(Dovecot(**options))


@pytest.fixture
def server(request, shared_server):
    """Runs the test on Dovecot, or on the servers that `pytest.mark.servers` names."""
    server = shared_server(request.param)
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
def hamkeep(tmp_path, request):
    may_fork = not request.config.getoption("no_short_cuts")
    with Hamkeep(tmp_path / "home", may_fork=may_fork) as command:
        yield command


@pytest.fixture
def mail():
    return MadeUpMail()
