import bz2
import gzip
import io
import lzma
import tarfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hamkeep.trainer.mail.file_formats import NotMail, messages_in
from hamkeep.trainer.mail.message import parse
from hamkeep.trainer.mail.sources import read_source
from tests.trainer.small_mail import raw_mail

BODIES = ["one", "two\n\nFrom the top", "three"]
RAWS = [raw_mail(body, "Received: by mx.example.org") + b"\n" for body in BODIES]
PROPERTIES = b'<?xml version="1.0"?>\n<plist version="1.0"><dict></dict></plist>\n'
LINE_ENDS = [b"\n", b"\r\n", b"\r"]


def read(content):
    return [parse(raw) for raw in messages_in(io.BytesIO(content))]


def mbox(separator=b"From - Mon Jan 04 10:00:00 2027", raws=RAWS):
    return b"".join(b"%b\n%b\n" % (separator, raw) for raw in raws)


def emlx(raw):
    return b"%-10d\n%b%b" % (len(raw), raw, PROPERTIES)


@pytest.mark.parametrize("line_end", LINE_ENDS)
@pytest.mark.parametrize(
    "separator",
    [
        b"From ",
        b"From - Mon Jan 04 10:00:00 2027",
        b"From - Mon, 04 Jan 2027 10:00:00 GMT",
        b"From 1234567890@xxx Mon Jan 04 10:00:00 +0000 2027",
        b"From sales at shop.example  Mon Jan  4 10:00:00 2027",
        b"From sales@shop.example",
    ],
)
def test_each_programs_mbox_gives_the_clean_messages(separator, line_end):
    assert read(mbox(separator).replace(b"\n", line_end)) == list(map(parse, RAWS))


@pytest.mark.parametrize(
    "lines",
    [
        "From Monday the hall is ours, and on Fri 8 10:30 we meet there.\nNote: bring keys",
        "From Paris\nTo: London",
        "From \nthe team",
        "From sales@shop.example Mon Jan  4 10:00:00 2027\nis what the log says",
    ],
)
def test_a_sentence_that_starts_with_from_is_no_separator(lines):
    (message,) = read(mbox(raws=[raw_mail(f"Hello\n\n{lines}")]))
    assert message.text == f"Hello\n\n{lines}"


def test_a_separator_is_found_wherever_a_read_ends():
    for length in [*range(64_430, 64_500, 3), *range(65_430, 65_500, 3)]:
        assert len(read(mbox(raws=[raw_mail("x" * length), *RAWS]))) == 4


def test_escaped_lines_lose_one_mark():
    (message,) = read(mbox(raws=[raw_mail("a\n>From b\n>>From c")]))
    assert message.text == "a\nFrom b\n>From c"


@pytest.mark.parametrize(
    ("fields", "count"),
    [
        (b"X-Mozilla-Status: 0009\n", 3),
        (b"X-Account-Key: a\nX-UIDL: 7\nX-Mozilla-Status: 100c\n", 3),
        (b"X-Mozilla-Status: 0001\nX-Mozilla-Status2: 00200000\n", 3),
        (b"X-Mozilla-Status: 0007\nX-Mozilla-Status2: 00000008\n", 4),
        (b"Received: by mx.example.org\nX-Mozilla-Status: 0008\n", 4),  # The sender wrote this.
    ],
)
def test_what_thunderbird_has_deleted_is_left_out(fields, count):
    assert len(read(mbox(raws=[fields + RAWS[0], *RAWS]))) == count


@pytest.mark.parametrize("line_end", LINE_ENDS)
def test_an_emlx_file_gives_the_clean_message(line_end):
    raw = raw_mail("<?xml is no end\n")
    assert read(emlx(raw).replace(b"\n", line_end)) == [parse(raw)]


@pytest.mark.parametrize("module", [gzip, bz2, lzma])
def test_compressed_files_give_the_clean_messages_unless_cut_short(module):
    assert read(module.compress(RAWS[0])) == [parse(RAWS[0])]
    assert read(module.compress(mbox())) == list(map(parse, RAWS))
    with pytest.raises(NotMail, match="cut short"):
        read(module.compress(RAWS[0])[:-20])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"\xef\xbb\xbf \r\n", "empty"),
        (gzip.compress(b""), "empty"),
        (b"Shopping: milk\n\nFrom: the corner shop\n", "not mail"),
        (b"From the desk of the editor\n\nHello\n", "not mail"),
        (b'// <!-- <mdb:mork:z v="1.4"/> -->\n', "not mail"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 300, "not mail"),
        (RAWS[0].decode().encode("utf-16"), "UTF-16"),
        (b"\x28\xb5\x2f\xfd\x00", "Zstandard"),
        (b"Dovecot-LZ4\x0d\x2a\x9b\xc5", "LZ4"),
        (b"CRYPTED\x03\x07\x02", "encrypted"),
        (gzip.compress(tarfile.TarInfo("a.eml").tobuf() + RAWS[0]), "tar archive"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_not_mail_is_refused_with_the_cause(content, cause):
    with pytest.raises(NotMail, match=cause):
        read(content)


@pytest.mark.parametrize(
    "files",
    [
        {"Inbox": mbox(), "Inbox.msf": b"//", "Trash": b"", "Trash.msf": b"", "popstate.dat": b"#"},
        {"A": b"", "A.msf": b"", "A.sbd/B": mbox(), "A.sbd/B.mozmsgs/1.wdseml": RAWS[0]},
        {**{f"Inbox/cur/{n}.eml": raw for n, raw in enumerate(RAWS)}, "Inbox/tmp/9": b"x"},
        {"In.mbox/mbox": mbox(), "In.mbox/table_of_contents": b"\0", "In.mbox/Info.plist": b"<"},
        {
            **{f"Data/Messages/{n}.emlx": emlx(raw) for n, raw in enumerate(RAWS)},
            "Data/Attachments/1/2/photo.jpg": b"\xff\xd8",
        },
    ],
)
def test_the_folders_of_thunderbird_and_apple_mail_give_their_mail_alone(tmp_path, files):
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content)
    found = read_source(tmp_path, on_error=pytest.fail)
    assert [parse(raw).text for _, raw in found] == BODIES


PIECES = (b"From ", b"\n", b"\r", b"From: a", b"X-Mozilla-Status: ", b"8", b"<?xml", b"\x1f\x8b")


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from((*PIECES, b"BZh", b"\xfd7zXZ\0")) | st.binary(max_size=4)))
def test_any_file_gives_messages_or_a_reason(pieces):
    content = b"".join(pieces)
    try:
        assert sum(map(len, messages_in(io.BytesIO(content)))) <= len(content)
    except NotMail as reason:
        assert str(reason).startswith("it ")
