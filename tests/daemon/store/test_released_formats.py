"""State that a release wrote opens whole.

format-1.tar.xz was written by commit fa9637b from made-up mail. It holds an account's state, the
Maildir that it had followed, some mail still to arrive, and what that release said of them.
"""

import json
import os
import shutil
import sqlite3
import tarfile
import time
from contextlib import closing
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pytest

from hamkeep.daemon.learning.examples import labelled
from hamkeep.daemon.report.contents import last_seven_days
from hamkeep.daemon.runtime.once import learn
from hamkeep.daemon.session import open_session
from hamkeep.daemon.store.database import FORMAT_VERSION, Database
from hamkeep.trainer.scoring.verdict import Reason
from tests.daemon.scene import Scene
from tests.support.dovecot import Dovecot


@pytest.fixture
def archive(tmp_path):
    with tarfile.open(Path(__file__).with_name("format-1.tar.xz")) as packed:
        packed.extractall(tmp_path / "released", filter="data")
    return tmp_path / "released"


@pytest.fixture
def expected(archive):
    def with_numbers(pairs):
        return {int(key) if key.isdigit() else key: value for key, value in pairs}

    return json.loads((archive / "expected.json").read_text(), object_pairs_hook=with_numbers)


@pytest.fixture
def released(archive, expected, hamkeep, start_dovecot, mail):
    server: Dovecot = start_dovecot()
    user = server.new_user([], username="released@example.org")
    shutil.copytree(archive / "maildir", server.folder / "mail" / user.username)
    owner = server.folder.stat()
    for path in [server.folder / "mail", *(server.folder / "mail").rglob("*")]:
        os.chown(path, owner.st_uid, owner.st_gid)
    shutil.copytree(archive / "state", hamkeep.state_dir / "released")
    scene = Scene(hamkeep, user, mail)
    scene.ahead = expected["now"] - time.time()
    return scene


def test_history_corrections_and_report_counts_are_unchanged(released, expected):
    with released.state() as state:
        store, messages = state.store, state.store.messages
        assert asdict(last_seven_days(state).period.confusion) == expected["report"]
        assert {r.id: r.correction for r in messages.corrected()} == expected["corrections"]
        assert [r.id for r in messages.moved()] == expected["moved"]
        reworded = {"it looks like your good mail": Reason.LOW_SCORE.words}
        reasons = {id_: reworded.get(words, words) for id_, words in expected["reasons"].items()}
        assert {r.id: r.reason_in_words for r in messages.judged()} == reasons
        assert {r.id: label.is_spam for r, label in labelled(state)} == expected["labels"]
        assert store.held_out.all() == expected["held_out"]
        texts = {r.id: len(store.extracts.get(r.id).text) for r in messages.with_extracts()}
        assert texts == expected["texts"]


@pytest.mark.parametrize("retrained", [False, True], ids=["released model", "next model"])
def test_filtering_and_trust_go_on_with_no_gap(released, archive, expected, retrained):
    before = released.user.snapshot()
    arrivals = {p.stem: released.deliver(p.read_bytes()) for p in archive.glob("arrivals/*")}
    if retrained:
        released.run()
    else:
        with released.state() as state, open_session(state) as session:
            learn(session)
            while session.step():
                pass
    assert {name: released.user.where(raw) for name, raw in arrivals.items()} == {
        "spam": ["Junk"],
        "like-junked": ["Junk"],
        "good": ["INBOX"],
        "from-correspondent": ["INBOX"],
        "from-rescued": ["INBOX"],
    }
    after = released.user.snapshot()
    assert all(after[folder][: len(held)] == held for folder, held in before.items())
    assert sorted(released.corrections()) == sorted(expected["corrections"].values())


def test_a_released_model_file_goes_on_scoring(hamkeep, archive, expected):
    output = hamkeep.run("score", "--model", archive / "state/model.npz", archive / "arrivals")
    lines = [line.split("\t") for line in output.stdout.splitlines()]
    scores = {Path(name).stem: float(score) for name, score, _ in lines}
    assert scores == pytest.approx(expected["scores"], abs=0.02)


def layout_of(path):
    with closing(sqlite3.connect(path)) as database:
        query = (
            "SELECT m.name, c.name, c.type, c.pk FROM sqlite_master m "
            "LEFT JOIN pragma_table_info(m.name) c"
        )
        return set(database.execute(query)), database.execute("PRAGMA user_version").fetchone()


def test_a_migrated_database_is_like_a_new_one(archive, tmp_path):
    migrated, new = archive / "state/state.sqlite", tmp_path / "new.sqlite"
    for path in (migrated, new):
        Database(path).close()
    assert layout_of(migrated) == layout_of(new)


def test_a_migration_that_fails_leaves_the_released_format(archive):
    path = archive / "state/state.sqlite"
    with closing(sqlite3.connect(path)) as database:
        database.execute(
            "CREATE TRIGGER fails BEFORE DELETE ON notes BEGIN SELECT raise(FAIL, 'late'); END"
        )
    before = layout_of(path)
    with pytest.raises(sqlite3.Error, match="late"):
        Database(path)
    assert layout_of(path) == before


def make_database_newer(folder):
    with closing(sqlite3.connect(folder / "state.sqlite")) as database:
        database.execute(f"PRAGMA user_version = {FORMAT_VERSION + 1}")
    return folder / "state.sqlite"


def make_model_newer(folder):
    np.savez(folder / "model.npz", facts=b'{"format": 1000, "features": 1}')
    return folder / "model.npz"


@pytest.mark.parametrize("make_newer", [make_database_newer, make_model_newer])
def test_state_of_a_later_release_is_refused_and_left_untouched(released, make_newer):
    path = make_newer(released.hamkeep.state_dir / "released")
    before = path.read_bytes()
    for command in (["run", "--once"], ["train"]):
        assert "written by a newer hamkeep" in released.hamkeep.run(*command, status=1).stderr
    assert path.read_bytes() == before
