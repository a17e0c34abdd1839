"""What a container brings: a uid with no home, files that cannot be changed, and no journal."""

import logging
import os
import pwd
import re
import sys

import pytest

from hamkeep.cli.console import start_logging
from hamkeep.cli.doctor.machine import check_setup
from hamkeep.config.errors import UsageError
from hamkeep.config.loading import load_config

ACCOUNT = "accounts: [{username: me@example.org, password_file: pw}]\n"


@pytest.fixture
def config_file(tmp_path, monkeypatch):
    """The config of a uid that has no $HOME and no entry in /etc/passwd."""
    names = ("HOME", "XDG_", "HAMKEEP_", "STATE_DIR", "MPLCONFIGDIR")
    environment = {key: value for key, value in os.environ.items() if not key.startswith(names)}
    monkeypatch.setattr(os, "environ", environment)
    monkeypatch.setattr(pwd, "getpwuid", {}.__getitem__)
    monkeypatch.setattr("hamkeep.config.paths.SYSTEM_CONFIG", tmp_path / "etc/config.yaml")
    path = tmp_path / "config.yaml"
    path.touch(mode=0o600)
    path.write_text(ACCOUNT + "state_dir: state\n")
    return path


def grades(config_file):
    return {each.topic: each.grade for each in check_setup(load_config(config_file), config_file)}


def test_without_a_home_it_works_or_says_what_to_name(config_file):
    assert "FAIL" not in grades(config_file).values()
    assert os.environ["MPLCONFIGDIR"].startswith(str(config_file.with_name("state")))
    with pytest.raises(UsageError, match=r"no home folder.*--config"):
        load_config(None)
    config_file.write_text(ACCOUNT)
    with pytest.raises(UsageError, match=r"no home folder.*`state_dir`"):
        load_config(config_file)


def test_an_open_password_file_fails_only_where_it_can_be_mended(config_file, monkeypatch):
    secret = config_file.with_name("pw")
    secret.touch()
    secret.chmod(0o444)
    assert grades(config_file)["permissions"] == "FAIL"
    with monkeypatch.context() as patch:
        patch.setattr(os, "geteuid", lambda: secret.stat().st_uid + 1)
        assert grades(config_file)["permissions"] == "note"
    read_only = os.statvfs_result((0,) * 8 + (os.ST_RDONLY, 255))
    monkeypatch.setattr(os, "statvfs", lambda path: read_only)
    assert grades(config_file)["permissions"] == "note"


@pytest.fixture
def logged(capfd):
    def log():
        start_logging()
        logging.getLogger("hamkeep.home").warning("two\nlines")
        logging.getLogger("hamkeep.home").debug("only if verbose")
        return capfd.readouterr().err

    handlers, level = logging.root.handlers[:], logging.root.level
    yield log
    logging.basicConfig(handlers=handlers, level=level, force=True)
    logging.getLogger("hamkeep").setLevel(logging.NOTSET)


def test_log_lines_have_a_time_and_a_level_unless_the_journal_adds_them(logged, monkeypatch):
    monkeypatch.setenv("JOURNAL_STREAM", "0:0")
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT[\d:+-]{14} WARNING home: two lines\n", logged())
    stream = os.fstat(sys.stderr.fileno())
    monkeypatch.setenv("JOURNAL_STREAM", f"{stream.st_dev}:{stream.st_ino}")
    assert logged() == "<4>home: two lines\n"
