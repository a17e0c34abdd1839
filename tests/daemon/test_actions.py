import re

import pytest

from hamkeep.cli.undo import parse_since
from hamkeep.config.errors import UsageError
from hamkeep.daemon.records.times import WEEK
from tests.support.user import SEEN


def test_undo_returns_the_last_move_unchanged_and_for_good(scene):
    earlier, last = scene.moved_spam(), scene.moved_spam()
    in_junk = scene.user.snapshot()["Junk"][-1]
    assert f"#{scene.record(last).id} " in scene.hamkeep.run("undo").stdout
    scene.run()
    assert scene.user.snapshot()["INBOX"][-1] == in_junk
    assert (scene.user.where(earlier), scene.user.where(last)) == (["Junk"], ["INBOX"])
    assert scene.label(last) == "ham confirmed"


def test_undo_by_number_returns_to_the_folder_it_came_from(blank):
    blank.user.create_folder("Lists")
    blank.configure({"folders": {"filter": ["Lists"]}})
    raw = blank.fill().run().deliver(blank.spam(), "Lists")
    number = blank.run().record(raw).id
    blank.hamkeep.run("undo", number, "--dry-run")
    assert blank.user.where(raw) == ["Junk"]
    blank.hamkeep.run("undo", number)
    assert blank.run().user.where(raw) == ["Lists"]
    assert "not in Junk" in blank.hamkeep.run("undo", number, status=1).stderr


def test_undo_clears_the_read_mark_that_hamkeep_set(trained):
    trained.configure({"mark_spam_read": True})
    raw = trained.moved_spam()
    trained.hamkeep.run("undo")
    assert trained.user.snapshot()["INBOX"][-1][:2] == (raw, set())


def test_one_damaged_account_blocks_no_command_for_the_others(blank, dovecot):
    blank.hamkeep.configure(dovecot.new_user().account(name="broken"), blank.user)
    (folder := blank.hamkeep.state_dir / "broken").mkdir(parents=True)
    (folder / "state.sqlite").write_bytes(b"not a database" * 500)
    result = blank.hamkeep.run("pause", status=1)
    assert "is damaged" in result.stderr
    assert f"{blank.config.accounts[0].name}: paused" in result.stdout


def test_a_bulk_undo_teaches_nothing(trained):
    moved = [trained.moved_spam() for _ in range(3)]
    assert "Returned 3 messages" in trained.hamkeep.run("undo", "--since", "1h").stdout
    trained.user.read(moved[0])
    trained.ahead += 2 * WEEK
    trained.run()
    assert [trained.user.where(raw) for raw in moved] == [["INBOX"]] * 3
    assert [trained.label(raw) for raw in moved] == [None] * 3
    assert trained.user.count("Junk") == len(trained.old_spam)


@pytest.mark.parametrize(
    ("text", "expected"), [("90m", 4600), ("2 H", 2800), ("1970-01-01T01:00+00:00", 3600)]
)
def test_times_for_undo(text, expected):
    assert parse_since(text, now=10_000) == expected


def test_an_unreadable_time_is_named():
    with pytest.raises(UsageError, match="'lately'"):
        parse_since("lately", now=0)


def test_preview_finds_spam_in_the_history_and_moves_it_only_on_request(blank):
    blank.fill(ham=100, spam=80)
    spam = [blank.deliver(blank.spam(), flags=flags) for flags in ([], [], [SEEN])]
    shown = blank.hamkeep.run("preview").stdout
    assert set(re.findall(r"  #(\d+) ", shown)) == {str(blank.record(raw).id) for raw in spam}
    assert blank.user.count() == 103
    blank.hamkeep.run("preview", "--apply")
    assert [blank.user.where(raw) for raw in spam] == [["Junk"]] * 3
    assert blank.user.count() == 100
    assert blank.run().corrections() == []
    listed = blank.hamkeep.json("report")["accounts"][0]["least_sure"]
    assert [str(entry["id"]) for entry in listed] == re.findall(r"  #(\d+) ", shown)
    assert shown.count("you have read it") == 1


def test_pause_stops_the_moving_and_not_the_learning(trained):
    good = trained.left_alone()
    trained.hamkeep.run("pause")
    spam = trained.left_alone(trained.spam())
    trained.user.move(good, "INBOX", "Junk")
    assert trained.run().label(good) == "spam confirmed"
    assert trained.status()["mode"] == "paused"
    trained.hamkeep.run("resume")
    assert trained.run().user.where(spam) == ["Junk"]


def test_status_shows_moves_and_corrections_as_plain_text(trained):
    subject = "=?utf-8?q?WIN=1B[2J=E2=80=AEnow?="
    raw = trained.deliver(trained.spam(subject=subject))
    trained.run().user.move(raw, "Junk", "INBOX")
    shown = trained.run().hamkeep.run("status", status=1).stdout
    assert re.search(r"not running\n  Mode: +filtering", shown)
    assert re.search(r'Last corrections:\n.*"WIN \[2Jwon".*rescued by you', shown)


def test_forget_removes_the_state_and_leaves_the_mail(trained):
    before = trained.user.snapshot()
    name = trained.config.accounts[0].name
    (bystander := trained.hamkeep.state_dir / name / "saved.mbox").touch()
    trained.hamkeep.run("forget", name)
    assert list(trained.hamkeep.state_dir.glob("*/*")) == [bystander]
    assert trained.user.snapshot() == before
