import pytest

from hamkeep.config import credentials
from hamkeep.config.errors import HamkeepError, UsageError
from hamkeep.config.schema import Login
from hamkeep.config.secrets import read_password


@pytest.mark.parametrize("password", ["012345", "no", " pä ss#\u2028word "])
@pytest.mark.parametrize("saved", ["{}", "{}\n", "{}\r\n", "{}\r", "\ufeff{}\r\n", "\n{}\n \n"])
def test_password_file_is_read_as_people_save_it(tmp_path, saved, password):
    (tmp_path / "pw").write_bytes(saved.format(password).encode())
    assert read_password(Login(password_file=tmp_path / "pw")) == password


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (None, "No such file"),
        (b"\n", "is empty"),
        (b"me\nhunter2\n", "several lines"),
        ("hunter2".encode("utf-16-le"), "UTF-8"),
        (b"hunter2\xe4", "UTF-8"),
    ],
)
def test_unusable_password_file_is_explained_and_not_quoted(tmp_path, content, expected):
    if content:
        (tmp_path / "pw").write_bytes(content)
    with pytest.raises(UsageError, match=expected) as raised:
        read_password(Login(password_file=tmp_path / "pw"))
    assert "hunter2" not in str(raised.value).replace(str(tmp_path), "")


def test_command_gives_its_first_line():
    assert read_password(Login(password_command="printf 'pä\\nurl: x\\n' | cat")) == "pä"


@pytest.mark.parametrize(
    ("command", "expected"),
    [("echo hunter2; echo hunter2 >&2; exit 3", "status 3"), ("true", "printed nothing")],
)
def test_failed_command_is_not_quoted(capfd, command, expected):
    with pytest.raises(HamkeepError, match=expected) as raised:
        read_password(Login(password_command=command))
    assert "hunter2" not in str(raised.value) + capfd.readouterr().err


def test_systemd_credentials_are_used(tmp_path, monkeypatch):
    hidden = tmp_path / "not-there"
    (tmp_path / "home").write_text("named\n")
    (tmp_path / credentials.name_for(hidden)).write_text("copied\n")
    monkeypatch.setenv("CREDENTIALS_DIRECTORY", str(tmp_path))
    assert read_password(Login(password_credential="home")) == "named"
    assert read_password(Login(password_file=hidden)) == "copied"
    with pytest.raises(UsageError, match="LoadCredential="):
        read_password(Login(password_credential="no-such-credential"))
