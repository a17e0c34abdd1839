"""Large files are not downloaded, and a message still reads as it does from a file."""

import math
import re
from base64 import b64encode
from binascii import crc32
from dataclasses import replace
from random import Random

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from hamkeep.daemon.imap.structure import Leaf, leaves_of
from hamkeep.daemon.records.folders import Copy
from hamkeep.daemon.rules.fingerprint import fingerprint
from hamkeep.daemon.session import open_session
from hamkeep.daemon.sync.gaps import find_gaps
from hamkeep.daemon.sync.poller import Scope
from hamkeep.daemon.sync.transfer import Transfer
from hamkeep.trainer.mail.message import parse
from tests.daemon.scene import Scene
from tests.trainer.attachments import UNTYPED, file, html_part, letter, part, pdf, several

KIB = 1024
RANGES = r"UID FETCH .*BODY\.PEEK\[\]<\d+\.\d+> BODY"


def photo(size, seed=0):
    return file(Random(seed).randbytes(size), "image/jpeg", f"{seed}.jpg")


def album(*sizes, seed=0):
    """With its text behind the photographs."""
    photos = [photo(size, seed + number) for number, size in enumerate(sizes)]
    return letter(several(*photos, part("Here they are at last.")), subject=f"Album {seed}")


def with_crlf(raw):
    return raw.replace(b"\n", b"\r\n")


def stored(scene, raw):
    """What the daemon has made of the message, which it must know by its fingerprint."""
    record = scene.record(raw)
    with scene.state() as state:
        return state.store.extracts.get(record.id)


@pytest.fixture
def watched(blank, start_proxy):
    proxy = start_proxy(blank.user.server)
    blank.configure({"port": proxy.port})
    return proxy


@st.composite
def attachments(draw):
    content_type, name = draw(
        st.sampled_from(
            [
                ("image/jpeg", "a.jpg"),
                (UNTYPED, "a.zip"),
                ("application/pdf", "a.pdf"),
                ("text/plain", "a.txt"),
                ("image/png", "really.html"),
                (UNTYPED, '"=?utf-8?b?aGlkZGVuLnR4dA==?="'),
            ]
        )
    )
    size = draw(st.sampled_from([900, 64 * KIB, 120 * KIB, 200 * KIB, 500 * KIB]))
    random = Random(size := size + draw(st.integers(0, 200)))
    digits = b64encode(random.randbytes(size // 2).hex().encode() + b"!" * (size % 2)).decode()
    width = draw(st.sampled_from([76, 76, 76, 72, 64, 40, 900]))
    lines = [digits[at : at + width] for at in range(0, len(digits), width)]
    if draw(st.integers(0, 9)) == 9:
        lines[len(lines) * 3 // 4] += "\n"
    return file(b"", content_type, name) + "\n".join(lines) + "\n" * draw(st.integers(0, 3))


TEXTS = st.sampled_from(
    [part("See these."), html_part("<p>Long words" * 40), part(" \n" * 30_000 + "Far down.")]
)


def containers(children):
    kinds = st.sampled_from(["mixed", "related"])
    multiparts = st.builds(
        lambda parts, kind: several(*parts, kind=kind), st.lists(children, min_size=1), kinds
    )
    return multiparts | children.map(lambda body: part(letter(body).decode(), "message/rfc822"))


def test_any_message_reads_from_the_server_as_from_a_file(blank, watched):
    messages = []

    @settings(max_examples=40, suppress_health_check=list(HealthCheck))
    @given(st.recursive(attachments() | attachments() | TEXTS, containers, max_leaves=5))
    def collect(body):
        messages.append(letter(body, subject=f"Number {len(messages)}"))

    collect()
    blank.user.server.fill(blank.user, "INBOX", messages)
    blank.run()
    for raw in messages:
        assert stored(blank, with_crlf(raw)) == parse(raw)
    assert watched.count(RANGES) >= 10


@pytest.mark.servers("dovecot", "pymap", "cyrus", "courier", "gmail", "exchange")
def test_photographs_read_the_same_on_every_server(hamkeep, user, mail):
    scene = Scene(hamkeep, user, mail)
    raw = scene.deliver(album(400 * KIB, 300 * KIB))
    assert stored(scene.run(), raw) == parse(raw)


def test_text_behind_twelve_megabytes_is_read_for_a_hundredth_of_the_bytes(blank, watched):
    scan = file(pdf("A scan") + bytes(2048 * KIB), "application/pdf", "scan.pdf")
    raw = letter(several(photo(8000 * KIB), scan, part("The last word.")))
    blank.user.server.fill(blank.user, "INBOX", [raw])
    message = stored(blank.run(), with_crlf(raw))
    assert message == parse(raw) and message.text == "The last word."
    assert watched.bytes_to_client < len(raw) / 100


def test_a_spam_is_moved_before_a_large_message_ahead_of_it_is_fetched(trained, line):
    large, spam = trained.deliver(album(600 * KIB)), trained.deliver(trained.spam())
    with trained.state() as state, open_session(state) as session:
        session.poller.poll(Scope.WATCHED)
        while session.step():
            pass
    assert trained.user.where(spam) == ["Junk"] and trained.record(large).verdict
    commands = "\n".join(line.commands)
    assert commands.index("UID MOVE") < commands.index("BODYSTRUCTURE")


def test_a_long_download_takes_turns_with_new_mail(trained, line):
    scans = [file(bytes([number]) * 800 * KIB, "application/pdf", "a.pdf") for number in range(3)]
    large = trained.deliver(letter(several(*scans, part("Long words " * 40))))
    with trained.state() as state, open_session(state) as session:
        session.poller.poll(Scope.WATCHED)
        session.step()
        spam = trained.deliver(trained.spam())
        session.poller.poll(Scope.WATCHED)
        while session.step():
            pass
    commands = "\n".join(line.commands)
    assert commands.index("]<0.") < commands.index("UID MOVE") < commands.rindex("BODY.PEEK[]<")
    assert trained.user.where(spam) == ["Junk"] and stored(trained, large) == parse(large)
    assert line.bytes_to_client < 1.05 * len(large)


@pytest.mark.parametrize("stored_by_0_1", [False, True])
def test_a_large_message_that_a_client_rewrites_is_still_known(blank, stored_by_0_1):
    content = Random(0).randbytes(300 * KIB)
    picture = file(content, "image/jpeg", "a.jpg")
    raw = blank.deliver(letter(several(picture, boundary="before")), "Junk")
    record, message = blank.run().record(raw), parse(raw)
    if stored_by_0_1:
        files = (message.attachments[0]._replace(checksum=crc32(content)),)
        with blank.state() as state:
            state.store.extracts.put(record.id, replace(message, attachments=files))
    blank.user.delete(raw, "Junk")
    blank.deliver(letter(several(picture, boundary="after")))
    assert blank.run().record(raw).correction == "rescued"


def replace_pieces(change):
    def edit(link, line, literal):
        if literal and re.match(RANGES, link.command):
            literal = change(literal)
            line = re.sub(rb"\{\d+\}", b"{%d}" % len(literal), line)
        return line, literal

    return lambda proxy: proxy.edit(edit)


def rewrite_sizes(change):
    pattern = rb'(?<="base64" )\d+'
    return lambda proxy: proxy.rewrite(pattern, lambda size: b"%d" % change(int(size[0])))


FAULTS = {
    "refuses to list parts": lambda p: p.refuse_at(".*BODYSTRUCTURE", times=math.inf),
    "hangs up on listing parts": lambda p: p.drop_at(".*BODYSTRUCTURE", times=math.inf),
    "lists nonsense": lambda p: p.rewrite(rb"BODYSTRUCTURE .*", b"BODYSTRUCTURE (1 (2)))\r"),
    "gives decoded sizes": rewrite_sizes(lambda size: size * 57 // 78),
    "overstates sizes": rewrite_sizes(lambda size: size + 78 * 100),
    "knows no ranges": lambda p: p.refuse_at(r".*\]<", "BAD Invalid", times=math.inf),
    "hangs up on ranges": lambda p: p.drop_at(RANGES, times=math.inf),
    "cuts ranges short": replace_pieces(lambda piece: piece[:-78]),
    "sends too much": replace_pieces(lambda piece: piece * 2),
    "gives no offsets": lambda p: p.rewrite(rb"BODY\[\]<\d+>", b"BODY[]"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_server_that_cannot_leave_files_out_is_asked_for_whole_messages(blank, watched, fault):
    messages = [blank.deliver(album(300 * KIB, 200 * KIB, seed=seed)) for seed in (0, 5)]
    FAULTS[fault](watched)
    blank.run()
    assert [stored(blank, raw) for raw in messages] == list(map(parse, messages))
    assert watched.count(r"UID FETCH \S+ \(BODY\.PEEK\[\]\)") > 0


def abridged(raw, leaves, size=None, slice_bytes=10**6):
    copy = Copy._make(0 for _ in Copy._fields)._replace(size=size or len(raw))
    transfer = Transfer(copy, leaves)
    assert transfer.gaps
    while not transfer.is_over:
        request = transfer.next_request(slice_bytes)
        transfer.add(request, {each.start: raw[each.start : each.stop] for each in request})
    return transfer.result()


def leaf_of(text, content_type="image/jpeg"):
    return Leaf(content_type, "base64", len(with_crlf(text.partition("\n\n")[2].encode())))


def test_no_gap_is_left_in_what_only_the_server_takes_for_a_picture():
    page = file("<p>Click here" * 30_000, "text/html", "a.html")
    assert abridged(with_crlf(letter(several(page))), [leaf_of(page)]) is None


@pytest.mark.parametrize("slice_bytes", [1000, 10**6])
def test_the_size_of_a_message_may_be_an_estimate(slice_bytes):
    raw = with_crlf(letter(several(picture := photo(400 * KIB))))
    filled = abridged(raw, [leaf_of(picture)], 3 * len(raw), slice_bytes).filled()
    assert filled != raw
    assert (fingerprint(filled), parse(filled)) == (fingerprint(raw), parse(raw))


def test_large_files_that_differ_at_an_end_or_in_length_have_different_checksums():
    content = bytes(100 * KIB)
    contents = [content, b"x" + content[1:], content[1:] + b"x", content[1:]]
    files = parse(letter(several(*[file(each, "image/bmp", "a") for each in contents])))
    assert len({attachment.checksum for attachment in files.attachments}) == 4


ITEMS = st.sampled_from([None, 7, b"text", b"message", b"rfc822", b"base64", b"\xff"])


@given(st.recursive(ITEMS, lambda items: st.lists(items, max_size=12).map(tuple), max_leaves=40))
def test_a_senseless_list_of_parts_gives_no_gaps(structure):
    assert find_gaps(leaves_of(structure), 10**6) == []
