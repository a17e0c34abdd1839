import io
import mailbox
import sys
from pathlib import Path

import pytest

from hamkeep.config.errors import UsageError
from hamkeep.trainer.mail.limits import MAX_FILE_BYTES
from hamkeep.trainer.mail.message import parse
from hamkeep.trainer.mail.sources import UnreadableFile, read_index, read_source
from tests.trainer.small_mail import raw_mail

SEPARATOR = b"From sales@shop.example Mon Jan  1 10:00:00 2024\n"


def texts(source, **options):
    return [parse(raw).text for _, raw in read_source(source, **options)]


def test_a_folder_is_read_in_order_of_name_without_hidden_files(tmp_path):
    (tmp_path / "sub").mkdir()
    for name in ("b.eml", "a.EML", "sub/c", ".DS_Store"):
        (tmp_path / name).write_bytes(raw_mail(name))
    assert texts(tmp_path) == ["a.EML", "b.eml", "sub/c"]


def test_a_maildir_gives_its_own_mail_only(tmp_path):
    maildir = mailbox.Maildir(tmp_path / "mail")
    maildir.add(raw_mail("inbox"))
    maildir.add_folder("Junk").add(raw_mail("junk"))
    for name in ("tmp/half-written", "dovecot-uidlist"):
        (tmp_path / "mail" / name).write_text("x")
    assert texts(tmp_path / "mail") == ["inbox"]


@pytest.mark.parametrize(("start", "line_end"), [(b"", b"\n"), (b"\xef\xbb\xbf\r\n", b"\r\n")])
def test_an_mbox_is_split_at_its_separators_only(tmp_path, start, line_end):
    bodies = ["one\n\nFrom here on, no separator", "two\n" * 30_000 + "end", "three"]
    content = b"".join(SEPARATOR + raw_mail(body) + b"\n\n" for body in bodies)
    path = tmp_path / "mbox"
    path.write_bytes(start + content.replace(b"\n", line_end))
    assert texts(path) == bodies
    assert [name for name, _ in read_source(path)] == [f"{path}:{n}" for n in (1, 2, 3)]


def test_an_mbox_gives_back_the_text_that_was_stored(tmp_path):
    box = mailbox.mbox(tmp_path / "mbox")
    box.add(raw_mail("one\nFrom 9 to 10:30 we meet"))
    box.close()
    assert texts(tmp_path / "mbox") == ["one\nFrom 9 to 10:30 we meet"]


def test_one_message_with_a_from_line_keeps_the_name_of_its_file(tmp_path):
    path = tmp_path / "one.eml"
    path.write_bytes(SEPARATOR + raw_mail("a\n\nFrom 9 to 10:30 we meet"))
    assert [name for name, _ in read_source(path)] == [str(path)]


def test_a_dash_is_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(raw_mail("piped"))))
    assert texts("-") == ["piped"]


@pytest.mark.parametrize("start", [b"", SEPARATOR])
def test_only_the_start_of_a_huge_message_is_held(tmp_path, start):
    (tmp_path / "huge").write_bytes(start + raw_mail("x" * (MAX_FILE_BYTES + 99)))
    assert [len(raw) for _, raw in read_source(tmp_path)] == [MAX_FILE_BYTES]


def test_an_unreadable_file_is_reported_and_the_rest_are_read(tmp_path):
    (tmp_path / "a.eml").symlink_to("gone")
    (tmp_path / "b.eml").write_bytes(raw_mail("fine"))
    errors = []
    assert texts(tmp_path, on_error=errors.append) == ["fine"]
    assert ["a.eml" in str(error) for error in errors] == [True]
    with pytest.raises(UnreadableFile, match="No such file"):
        texts(tmp_path / "a.eml")


def test_a_missing_source_is_named(tmp_path):
    with pytest.raises(UsageError, match="nowhere: no such file"):
        texts(tmp_path / "nowhere")


def test_an_index_is_read_as_people_save_it(tmp_path):
    index = tmp_path / "index"
    index.write_bytes(b'\xef\xbb\xbfSPAM\ta b.eml \r\n\r\n# note\r\n Ham  "/mail/c"\r\nham d\\e')
    assert read_index(index) == [
        (True, tmp_path / "a b.eml"),
        (False, Path("/mail/c")),
        (False, tmp_path / "d/e"),
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"ham a\nmaybe b\n", "line 2"),
        (b"spam\n", "line 1"),
        (b"ham a\0b\n", "line 1"),
        (b"\n", "no messages"),
        ("ham a".encode("utf-16"), "UTF-8"),
    ],
)
def test_a_bad_index_is_refused_with_the_cause(tmp_path, content, cause):
    (tmp_path / "index").write_bytes(content)
    with pytest.raises(UsageError, match=cause):
        read_index(tmp_path / "index")
