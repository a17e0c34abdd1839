from hypothesis import given
from hypothesis import strategies as st

from hamkeep.daemon.rules.fingerprint import fingerprint, header_digest, identify

HEADER = b"Received: by mx.example.org\r\nFrom: desk@example.net\r\nSubject: Two\r\n lines\r\n"
MESSAGE = HEADER + b"\r\nSome text.\r\n"


def test_stored_fingerprints_stay_valid():
    assert fingerprint(MESSAGE).hex() == (
        "ddefc9a32de116cf5a367d6b236b396f0c27beb27b68e6aa55099fc986a3e4eb"
    )
    assert identify(MESSAGE).postmarks == "6d9ca934"


def test_what_clients_do_to_a_message_changes_nothing():
    saved = b"X-Mozilla-Status: 0001\n" + MESSAGE.replace(b"\r\n", b"\n").replace(b"Two\n", b"Two")
    assert fingerprint(saved.replace(b"From:", b"FROM:") + b"\n") == fingerprint(MESSAGE)


@given(st.binary(max_size=200))
def test_the_header_alone_gives_the_start_and_the_body_the_rest(body):
    other = fingerprint(MESSAGE + b"x" + body)
    assert other.startswith(header_digest(HEADER + b"\r\n"))
    assert other != fingerprint(MESSAGE)


@given(
    st.lists(st.sampled_from([b"From:", b"received:", b"\r", b"\n", b" ", b"\xff", b"\0", b"a"]))
)
def test_any_bytes_have_a_fingerprint(pieces):
    raw = b"".join(pieces)
    assert fingerprint(raw).startswith(header_digest(raw))
    assert identify(raw).postmarks.isascii()
