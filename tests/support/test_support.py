"""The other tests can only be trusted if these helpers do what they say."""

from datetime import UTC, datetime

import pytest
from imapclient import IMAPClient
from imapclient.exceptions import IMAPClientAbortError, IMAPClientError

from hamkeep.config.loading import load_config
from hamkeep.daemon.imap.connection import connect
from tests.support.user import FLAGGED, SEEN, WAYS_TO_MOVE, Stored

DATE = datetime(2026, 3, 1, 12, tzinfo=UTC)


@pytest.fixture
def client(user, proxy):
    client = IMAPClient(proxy.host, proxy.port, ssl=False, timeout=10)
    client.login(user.username, user.password)
    yield client
    client.shutdown()


@pytest.mark.parametrize("way", WAYS_TO_MOVE)
def test_a_move_keeps_bytes_flags_and_date(user, mail, way):
    raw = user.deliver(mail.ham(), flags=[FLAGGED], date=DATE)
    user.move(raw, "INBOX", "Junk", by=way)
    assert user.where(raw) == ["Junk"]
    assert user.snapshot()["Junk"] == [Stored(raw, {FLAGGED}, DATE)]


@pytest.mark.servers("dovecot", "pymap")
@pytest.mark.parametrize("folder", ["INBOX", "Junk"])
def test_a_new_uidvalidity_reuses_uids_and_keeps_the_mail(user, client, mail, folder):
    user.create_folder(f"{folder}/Below")
    first, _ = user.deliver_all([mail.ham(), mail.ham()], folder, flags=[SEEN])
    first_uid = min(user.messages(folder))
    user.delete(first, folder)
    client.select_folder(folder)
    client.idle()
    validity, before = user.uidvalidity(folder), user.snapshot()
    user.change_uidvalidity(folder)
    assert user.uidvalidity(folder) != validity
    assert list(user.messages(folder)) == [first_uid]
    assert user.snapshot() == before


@pytest.mark.parametrize("security", ["tls", "starttls"])
def test_mail_written_to_disk_outlasts_a_restart(start_dovecot, mail, security):
    server = start_dovecot(security=security, prefix="INBOX.")
    user = server.new_user()
    messages = [mail.spam() for _ in range(12)]
    server.fill(user, "INBOX.Junk", messages, newest=DATE)
    server.restart()
    held = user.snapshot()["INBOX.Junk"]
    assert [stored.raw for stored in held] == messages
    assert held[-1] == Stored(messages[-1], {SEEN}, DATE)
    assert user.imap.find_special_folder(rb"\Junk") == "INBOX.Junk"


def test_dovecot_can_be_limited(start_dovecot, mail):
    user = start_dovecot(capabilities="IMAP4rev1", special_use={}, quota="messages=1").new_user()
    assert not user.imap.has_capability("MOVE")
    assert not any(rb"\Junk" in flags for flags, _, _ in user.imap.list_folders())
    user.delete(user.deliver(mail.ham()))
    user.deliver(mail.ham())
    with pytest.raises(IMAPClientError, match="OVERQUOTA"):
        user.deliver(mail.ham())


@pytest.mark.parametrize("after", [False, True])
@pytest.mark.parametrize(
    ("fault", "error"), [("drop_at", IMAPClientAbortError), ("refuse_at", IMAPClientError)]
)
def test_a_fault_strikes_before_or_after_the_server_acts(user, proxy, client, fault, error, after):
    getattr(proxy, fault)("CREATE", nth=2, after=after)
    client.create_folder("First")
    with pytest.raises(error):
        client.create_folder("Second")
    assert ("Second" in user.folders()) == after


def test_a_silent_connection_times_out(proxy, client):
    proxy.silence_at("NOOP")
    client.socket().settimeout(0.1)
    with pytest.raises(TimeoutError):
        client.noop()


def test_the_proxy_edits_and_counts_the_protocol_but_not_the_mail(proxy, client, mail):
    raw = mail.ham(body="a1 LOGIN 1 EXISTS")
    proxy.rewrite(rb"1 EXISTS", b"7 EXISTS")
    proxy.inject_at("NOOP", "* 9 EXISTS")
    proxy.call_at("APPEND", proxy.reset_counts)
    client.append("INBOX", raw)
    assert client.select_folder("INBOX")[b"EXISTS"] == 7
    [fetched] = client.fetch(client.search(), ["BODY.PEEK[]"]).values()
    assert fetched[b"BODY[]"] == raw
    assert (9, b"EXISTS") in client.noop()[1]
    assert (proxy.logins, proxy.count("UID FETCH"), proxy.peak_connections) == (0, 1, 1)
    assert min(proxy.bytes_to_client, proxy.bytes_to_server) > len(raw)


@pytest.mark.parametrize("security", ["none", "tls", "starttls"])
def test_the_written_config_logs_in(start_dovecot, hamkeep, security):
    [account] = load_config(hamkeep.configure(start_dovecot(security=security).new_user())).accounts
    with connect(account, hamkeep.state_dir) as client:
        assert client.folder_exists("Junk")
