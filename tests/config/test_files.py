import os
import signal
import subprocess
import sys

import pytest

from hamkeep.config.errors import HamkeepError
from hamkeep.config.files import write_file

KILLED_WHILE_WRITING = """
import os, pathlib, signal, sys
from hamkeep.config.files import write_file
os.fsync = lambda _: os.kill(os.getpid(), signal.SIGKILL)
write_file(pathlib.Path(sys.argv[1]), "private")
"""


def kill_while_writing(path):
    result = subprocess.run([sys.executable, "-P", "-c", KILLED_WHILE_WRITING, path])
    assert result.returncode == -signal.SIGKILL


def test_forget_removes_what_a_kill_left_half_written(hamkeep):
    hamkeep.configure({"name": "home", "username": "me", "host": "127.0.0.1", "password": "x"})
    folder = hamkeep.state_dir / "home"
    for name in ("model.npz", "previous-model.npz", "oauth.json"):
        kill_while_writing(folder / name)
    assert [path.read_text() for path in folder.iterdir()] == ["private"] * 3
    write_file(folder / ".writing-a1b2c3d4/oauth.json", "private")
    hamkeep.run("forget", "home")
    assert not folder.exists()


def test_a_later_write_removes_an_abandoned_draft_and_spares_a_young_one(tmp_path):
    path = tmp_path / "my [model]"
    write_file(path, "first")
    kill_while_writing(path)
    (draft,) = set(tmp_path.iterdir()) - {path}
    assert (path.read_text(), draft.stat().st_mode & 0o077) == ("first", 0)
    write_file(path, "second")
    assert draft.exists()
    os.utime(draft, (0, 0))
    write_file(path, "third")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["third"]


def test_a_failed_write_leaves_nothing(tmp_path):
    (tmp_path / "taken").mkdir()
    with pytest.raises(HamkeepError, match="Cannot write"):
        write_file(tmp_path / "taken", "private")
    assert list(tmp_path.iterdir()) == [tmp_path / "taken"]


def test_a_name_of_the_greatest_length_can_be_written(tmp_path):
    write_file(path := tmp_path / ("x" * 255), "text", 0o640)
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("text", 0o640)
