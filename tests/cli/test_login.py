"""OAuth from end to end: a made-up provider, and Dovecot and aiosmtpd with XOAUTH2."""

import subprocess
from concurrent.futures import ThreadPoolExecutor
from email.message import EmailMessage

import pytest
import requests

from hamkeep.cli.init.access import log_in
from hamkeep.cli.init.dialogue import Dialogue
from hamkeep.cli.init.draft import Draft
from hamkeep.config.errors import HamkeepError
from hamkeep.config.loading import load_config
from hamkeep.config.oauth import flows
from hamkeep.config.oauth.endpoints import endpoints_for
from hamkeep.config.oauth.tokens import access_token, save_tokens
from hamkeep.config.schema import Account, Smtp
from hamkeep.daemon.imap.connection import LoginRejected, ServerUnavailable, connect
from hamkeep.daemon.report.smtp import send
from tests.config.web import TokenService, serve, server_context
from tests.conftest import require
from tests.daemon.smtp_server import Postbox, smtp_server
from tests.support.command import EXECUTABLE
from tests.support.dovecot import Dovecot

USERNAME = "me@example.org"


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    require(Dovecot)
    service, ca_file = TokenService(USERNAME), tmp_path_factory.mktemp("oauth") / "ca.pem"
    with (
        serve(service, server_context(ca_file)) as url,
        serve(service) as plain_url,
        Dovecot(security="tls", token_check=f"{plain_url}/check") as dovecot,
    ):
        yield service, url, ca_file, dovecot.new_user(folders=(), username=USERNAME)


@pytest.fixture
def service(world):
    world[0].__init__(USERNAME)
    return world[0]


@pytest.fixture
def configure(world, service, hamkeep, monkeypatch):
    _, url, ca_file, user = world
    for name, value in {"REQUESTS_CA_BUNDLE": str(ca_file), "no_proxy": "*"}.items():
        monkeypatch.setenv(name, value)
        hamkeep.env[name] = value

    def configure(flow, /, **more):
        start = {"device_url": f"{url}/device", "authorization_url": f"{url}/authorize"}[flow]
        oauth = {**service.CLIENT, "token_url": f"{url}/token", flow: start}
        config = load_config(hamkeep.configure(user.account(password=None, oauth=oauth | more)))
        return config.accounts[0], config.state_folder(config.accounts[0])

    return configure


@pytest.fixture
def signed_in(configure):
    def signed_in():
        account, folder = configure("device_url")
        save_tokens(flows.DeviceFlow(endpoints_for(account)).finish(), folder)
        return account, folder

    return signed_in


def test_device_flow_signs_in_and_keeps_tokens_private(configure, service, hamkeep):
    _, folder = configure("device_url")
    service.errors = ["authorization_pending"] * 2
    result = hamkeep.run("login")
    assert "WXYZ-1234" in result.stderr
    assert "the mail server accepts it" in result.stdout
    assert service.access_token not in result.stdout + result.stderr
    assert {path.stat().st_mode & 0o077 for path in [folder, *folder.iterdir()]} == {0}


@pytest.mark.parametrize("browser", ["here", "elsewhere"])
@pytest.mark.parametrize(
    ("provider", "host", "prompt"),
    [("google", "127.0.0.1", "consent"), ("microsoft", "localhost", None)],
)
def test_browser_flow_signs_in(configure, service, hamkeep, browser, provider, host, prompt):
    account, _ = configure("authorization_url", provider=provider, flow="browser")
    assert not endpoints_for(account).device_url
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    command = [EXECUTABLE, "login", "--no-browser"]
    with subprocess.Popen(command, env=hamkeep.env, text=True, **pipes) as process:
        try:
            url = next(line.strip() for line in process.stderr if line.startswith("https://"))
            back = requests.get(url, allow_redirects=False).headers["Location"]
            requests.get(back.partition("?")[0] + "?code=forged&state=forged")
            if browser == "here":
                requests.get(back)
            output, _ = process.communicate(f"{back}\n" * (browser == "elsewhere"), timeout=60)
        finally:
            process.kill()
    assert "the mail server accepts it" in output
    assert service.authorized["redirect_uri"].startswith(f"http://{host}:")
    assert service.authorized.get("prompt") == prompt


def test_init_signs_in_before_it_logs_in(configure, hamkeep):
    account, _ = configure("device_url")
    hamkeep.configure()
    draft = Draft(hamkeep.config_file)
    draft.set(**account.model_dump(exclude_unset=True))
    log_in(draft, Dialogue(interactive=False)).close(politely=True)
    draft.save()
    assert load_config(hamkeep.config_file).accounts == (account,)


def test_device_flow_slows_down_when_told_and_stops_when_declined(configure, service, monkeypatch):
    account, _ = configure("device_url")
    service.errors, waits = ["slow_down", "access_denied"], []
    monkeypatch.setattr(flows.time, "sleep", waits.append)
    with pytest.raises(HamkeepError, match="access_denied"):
        flows.DeviceFlow(endpoints_for(account)).finish()
    assert waits == [0, 5]


def test_device_flow_outlasts_a_short_outage_but_not_a_long_one(configure, service, monkeypatch):
    account, _ = configure("device_url")
    service.errors, waits = ["temporarily_unavailable"] * 2, []
    monkeypatch.setattr(flows.time, "sleep", waits.append)
    assert flows.DeviceFlow(endpoints_for(account)).finish().access_token == service.access_token
    assert waits == [0, 5, 10]
    service.errors = ["temporarily_unavailable"] * 10
    with pytest.raises(HamkeepError, match="Try again later"):
        flows.DeviceFlow(endpoints_for(account)).finish()


def test_a_flow_that_the_provider_lacks_is_named(configure, hamkeep):
    configure("device_url", flow="browser")
    assert "add `oauth.authorization_url`" in hamkeep.run("login", status=2).stderr


def test_init_checks_the_flow_before_it_connects(hamkeep):
    call = ["init", "--host", "127.0.0.1", "--username", "me", "--oauth-flow"]
    assert "goes with --client-id" in hamkeep.run(*call, "browser", status=2).stderr
    assert "'browser'" in hamkeep.run(*call, "other", "--client-id", "x", status=2).stderr


@pytest.mark.parametrize("rotates", [True, False])
def test_token_is_renewed_again_and_again(signed_in, service, rotates):
    service.lifetime, service.rotates = 10, rotates
    account, folder = signed_in()
    for _ in range(2):
        connect(account, folder).logout()
    assert service.issued == 3


def test_renewals_at_the_same_time_share_one_token(signed_in, service):
    service.lifetime = 10
    account, folder = signed_in()
    service.lifetime = 3600
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(access_token, [account] * 4, [folder] * 4)) == {"access-2"}


def test_withdrawn_access_token_is_replaced(signed_in, service):
    account, folder = signed_in()
    service.access_token = None
    connect(account, folder).logout()
    assert service.issued == 2


def test_outage_is_told_from_a_sign_in_that_has_ended(signed_in, service):
    service.lifetime = 10
    account, folder = signed_in()
    service.errors, service.refresh_token = ["temporarily_unavailable"], None
    with pytest.raises(ServerUnavailable, match="Try again later"):
        connect(account, folder)
    with pytest.raises(LoginRejected, match=r"invalid_grant.*hamkeep login"):
        connect(account, folder)


def test_missing_or_damaged_tokens_ask_for_a_sign_in(configure):
    account, folder = configure("device_url")
    with pytest.raises(LoginRejected, match=r"not signed in.*hamkeep login"):
        connect(account, folder)
    folder.mkdir(parents=True)
    (folder / "oauth.json").write_text("{")
    with pytest.raises(LoginRejected, match=r"damaged.*hamkeep login"):
        connect(account, folder)


@pytest.mark.filterwarnings("ignore:Session.login_data")
def test_smtp_takes_the_token(signed_in, service, tmp_path):
    account, folder = signed_in()
    postbox, message = Postbox(USERNAME, service.access_token), EmailMessage()
    message["From"] = message["To"] = USERNAME
    with smtp_server(postbox, tmp_path / "smtp-ca") as settings:
        send(message, Smtp(**settings), account, folder)
        postbox.secret = "another"
        with pytest.raises(HamkeepError, match="rejected the login"):
            send(message, Smtp(**settings), account, folder)
    assert len(postbox.received) == 1


def test_provider_decides_the_flow():
    google = endpoints_for(Account(username="me@gmail.com", oauth={"client_id": "x"}))
    microsoft = endpoints_for(
        Account(username=USERNAME, host="outlook.office365.com", oauth={"client_id": "x"})
    )
    assert google.authorization_url and not google.device_url
    assert microsoft.device_url.endswith("/common/oauth2/v2.0/devicecode")
    assert microsoft.authorization_url.endswith("/common/oauth2/v2.0/authorize")
