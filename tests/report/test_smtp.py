import smtplib
from email.message import EmailMessage

import pytest

from hamkeep.config.errors import HamkeepError
from hamkeep.config.schema import Account, Smtp
from hamkeep.daemon.report.smtp import send
from tests.daemon.smtp_server import Postbox, smtp_server

pytestmark = pytest.mark.filterwarnings("ignore:Session.login_data")
ACCOUNT = Account(username="me@example.org", password_command="echo pässword")


@pytest.fixture
def postbox():
    return Postbox("me@example.org", "pässword")


@pytest.fixture
def start(cleanup, postbox, tmp_path):
    return lambda **options: cleanup.enter_context(smtp_server(postbox, tmp_path / "ca", **options))


@pytest.fixture
def post(tmp_path):
    def post(settings, to="me@example.org"):
        message = EmailMessage()
        message["From"], message["To"] = "me@example.org", to
        message.set_content("The week's report.")
        send(message, Smtp(**settings), ACCOUNT, tmp_path)

    return post


@pytest.mark.parametrize("options", [{}, {"security": "tls"}, {"without": ["PLAIN"]}])
def test_sends_with_the_accounts_login(start, post, postbox, options):
    post(start(**options))
    (envelope,) = postbox.received
    assert b"The week's report." in envelope.content


def test_sends_with_a_login_of_its_own(start, post, postbox):
    postbox.username, postbox.secret = "relay", "other"
    post(start() | {"username": "relay", "password_command": "echo other"})
    assert len(postbox.received) == 1


@pytest.mark.parametrize("security", ["tls", "starttls"])
def test_untrusted_server_gets_no_password(start, post, postbox, security):
    with pytest.raises(HamkeepError, match="cannot be trusted"):
        post(start(security=security) | {"ca_file": None})
    assert postbox.logins == 0


def test_wrong_password_is_tried_once(start, post, postbox):
    postbox.secret = "another"
    with pytest.raises(HamkeepError, match=r"rejected the login.*535"):
        post(start())
    assert postbox.logins == 1


def test_refusal_gives_the_servers_reason(start, post):
    with pytest.raises(HamkeepError, match="550 No such mailbox"):
        post(start(), to="nobody@example.org")


def test_waits_ten_minutes_for_a_message_to_be_confirmed(start, post, monkeypatch):
    patience, read_reply = {}, smtplib.SMTP.getreply

    def getreply(client):
        code, text = read_reply(client)
        patience[code] = client.sock.gettimeout()
        return code, text

    monkeypatch.setattr(smtplib.SMTP, "getreply", getreply)
    post(start())
    logged_in, accepted, goodbye = 235, 250, 221
    assert [patience[code] for code in (logged_in, accepted, goodbye)] == [30, 600, 30]
