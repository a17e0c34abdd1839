import re
import socket
import threading
from email import message_from_bytes
from itertools import combinations

import pytest
from imapclient import IMAPClient
from imapclient.exceptions import LoginError

from hamkeep.cli.demo.mail import MadeUpMail
from hamkeep.cli.demo.server import EmbeddedServer


def mixture(mail, each):
    return [write() for write in (mail.ham, mail.spam) for _ in range(each)]


def text_of(raw):
    parts = message_from_bytes(raw).walk()
    return next(part for part in parts if not part.is_multipart()).get_payload()


def test_the_server_checks_passwords():
    with EmbeddedServer() as server, IMAPClient(server.host, server.port, ssl=False) as client:
        server.add_user("me@example.org", "right")
        with pytest.raises(LoginError):
            client.login("me@example.org", "wrong")
        client.login("me@example.org", "right")
        assert client.select_folder("INBOX")[b"EXISTS"] == 0


def test_the_server_leaves_nothing_behind_even_with_a_client_idling(caplog):
    threads = set(threading.enumerate())
    with EmbeddedServer() as server:
        server.add_user("me@example.org", "right")
        client = IMAPClient(server.host, server.port, ssl=False)
        client.login("me@example.org", "right")
        client.select_folder("INBOX")
        client.idle()
    client.shutdown()
    assert set(threading.enumerate()) <= threads
    assert not caplog.records
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection((server.host, server.port))


def test_the_seed_decides_the_mail():
    assert mixture(MadeUpMail(1), 10) == mixture(MadeUpMail(1), 10)
    assert not set(mixture(MadeUpMail(1), 10)) & set(mixture(MadeUpMail(2), 10))


def test_mail_is_well_formed_and_names_only_reserved_domains(mail):
    for raw in [*mixture(mail, 100), mail.spammy_ham(), mail.hammy_spam()]:
        assert not message_from_bytes(raw).defects
        assert not re.search(rb"[{}|#]|\$[a-z]|(?<!\r)\n", raw)
        for domain in re.findall(rb"(?:@|https://)([\w.-]+)", raw):
            assert re.search(rb"\.example$|^example\.(org|com|net)$", domain)


def test_no_two_bodies_share_half_their_phrases(mail):
    def phrases(raw):
        words = re.findall("[a-z]+", text_of(raw).lower())
        return set(zip(words, words[1:], words[2:], strict=False))

    for one, other in combinations(map(phrases, mixture(mail, 150)), 2):
        assert len(one & other) < len(one | other) / 2


def test_a_twin_keeps_the_body_under_a_new_subject_and_id(mail):
    original = mail.spam()
    twin = mail.twin(original)
    assert text_of(twin) == text_of(original)
    for header in ("Subject", "Message-ID"):
        assert message_from_bytes(twin)[header] != message_from_bytes(original)[header]
