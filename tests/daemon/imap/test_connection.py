import logging
import socket

import pytest
from imapclient import SocketTimeout

from hamkeep.config.schema import Account
from hamkeep.daemon.imap import connection
from hamkeep.daemon.imap.connection import LoginRejected, ServerUnavailable, connect


@pytest.fixture
def log_in(tmp_path):
    def log_in(user, **settings):
        keys = user.account(**settings)
        (tmp_path / "pw").write_text(keys.pop("password"), encoding="utf-8")
        return connect(Account(**keys, password_file=tmp_path / "pw"), tmp_path)

    return log_in


@pytest.fixture
def dovecot_proxy(dovecot, start_proxy):
    return start_proxy(dovecot)


def test_logs_in_and_says_who_it_is(user, proxy, log_in, caplog):
    caplog.set_level(logging.DEBUG)
    with log_in(user, port=proxy.port) as client:
        assert client.select_folder("INBOX")[b"EXISTS"] == 0
        assert (client.normalise_times, client.socket().gettimeout()) == (False, 60)
        assert proxy.count(r'ID \("name" "hamkeep"') == client.has_capability("ID")
    assert not [r for r in caplog.records if r.name.startswith("imapclient")]


@pytest.mark.parametrize("password", ["pässwörd✓", ' "a\\b" {3}', "012345"])
def test_any_password_can_log_in(dovecot, dovecot_user, log_in, password):
    username = f"other-{dovecot_user.username}"
    dovecot.add_user(username, password)
    with log_in(dovecot_user, username=username, password=password) as client:
        assert client.folder_exists("INBOX")


@pytest.mark.parametrize("security", ["tls", "starttls"])
def test_certificate_is_verified(start_dovecot, log_in, security):
    user = start_dovecot(security=security).new_user(folders=())
    with log_in(user) as client:
        assert client.socket().getpeercert()
    with pytest.raises(ServerUnavailable, match=r"cannot be trusted.*`ca_file`"):
        log_in(user, ca_file=None)


@pytest.mark.parametrize(
    ("security", "expected"), [("starttls", "does not offer STARTTLS"), ("tls", "No TLS")]
)
def test_password_is_not_sent_without_encryption(
    dovecot_user, dovecot_proxy, log_in, security, expected
):
    with pytest.raises(ServerUnavailable, match=expected):
        log_in(dovecot_user, port=dovecot_proxy.port, security=security)
    assert dovecot_proxy.logins == 0


def test_wrong_password_is_tried_once(user, proxy, log_in):
    with pytest.raises(LoginRejected, match=r"rejected the login.*app password"):
        log_in(user, port=proxy.port, password="wrong")
    assert proxy.logins == 1


def test_stray_space_in_a_rejected_password_is_pointed_out(dovecot_user, log_in):
    with pytest.raises(LoginRejected, match="begins or ends with a space"):
        log_in(dovecot_user, password=dovecot_user.password + " ")


def test_password_that_the_server_repeats_is_hidden(dovecot_user, dovecot_proxy, log_in):
    dovecot_proxy.refuse_at("LOGIN", r'NO bad: "hunter\"2" ' + "\x1b[2J")
    with pytest.raises(LoginRejected) as raised:
        log_in(dovecot_user, port=dovecot_proxy.port, password='hunter"2')
    assert "hunter" not in str(raised.value)
    assert str(raised.value).isprintable()


def test_too_many_connections_is_no_wrong_password(start_dovecot, log_in):
    user = start_dovecot(settings="mail_max_userip_connections = 1").new_user(folders=())
    with log_in(user), pytest.raises(ServerUnavailable, match="Maximum number of connections"):
        log_in(user)


@pytest.mark.parametrize("fault", ["drop_at", "silence_at"])
@pytest.mark.parametrize("command", ["LOGIN", "ID"])
def test_lost_connection_is_no_wrong_password(
    dovecot_user, dovecot_proxy, log_in, monkeypatch, fault, command
):
    monkeypatch.setattr(connection, "TIMEOUT", SocketTimeout(connect=15, read=0.3))
    getattr(dovecot_proxy, fault)(command)
    with pytest.raises(ServerUnavailable):
        log_in(dovecot_user, port=dovecot_proxy.port)


def test_refused_id_does_no_harm(dovecot_user, dovecot_proxy, log_in):
    refusal = dovecot_proxy.refuse_at("ID")
    with log_in(dovecot_user, port=dovecot_proxy.port) as client:
        assert client.folder_exists("INBOX")
    assert refusal.fired


def test_closed_port_is_named(dovecot_user, log_in):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        port = unused.getsockname()[1]
        with pytest.raises(ServerUnavailable, match=f"{port}: Connection refused"):
            log_in(dovecot_user, port=port)


def test_missing_ca_file_is_a_fault_of_the_config(dovecot_user, log_in, tmp_path):
    with pytest.raises(LoginRejected, match="Cannot use the ca_file") as raised:
        log_in(dovecot_user, ca_file=tmp_path / "none.pem")
    assert raised.value.exit_status == 2
