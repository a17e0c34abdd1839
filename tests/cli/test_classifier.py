"""`train`, `score` and `explain`, through the installed command."""

import subprocess
import sys
from io import BytesIO

import numpy as np
import pytest

from hamkeep.daemon.records.times import WEEK
from hamkeep.trainer.mail.message import parse
from hamkeep.trainer.scoring.model import Model
from tests.daemon.scene import Scene
from tests.support.user import SEEN
from tests.trainer.made_up import raws, usual_model

SPAM, HAM = raws("spam", 1)[0], raws("ham", 1)[0]


@pytest.fixture
def model(hamkeep):
    usual_model().save(hamkeep.home / "model")
    return ["--model", "model"]


def write(folder, messages):
    folder.mkdir()
    paths = [folder / f"{number:04}.eml" for number in range(len(messages))]
    for path, raw in zip(paths, messages, strict=True):
        path.write_bytes(raw)
    return paths


def rows(result):
    return [line.split("\t") for line in result.stdout.splitlines()]


def test_training_from_folders_or_an_index_gives_the_same_model(hamkeep):
    ham = write(hamkeep.home / "ham", [*raws("ham", 400), SPAM])
    spam = write(hamkeep.home / "spam", raws("spam", 150, seed=1))
    index = [f"ham {path}" for path in ham] + [f"spam {path}" for path in spam]
    (hamkeep.home / "index").write_text("\n".join(index))

    result = hamkeep.run("train", "--model", "a", "--ham", "ham", "--spam", "spam")
    assert "401 good messages and 150 spams" in result.stdout
    assert "ham/0400.eml: given as ham, reads like spam" in result.stdout
    hamkeep.run("train", "--model", "b", "--index", "index", "--max-ham-loss", "0.0001")
    usual, strict = Model.load(hamkeep.home / "a"), Model.load(hamkeep.home / "b")
    assert usual.score(parse(HAM)) == strict.score(parse(HAM))
    assert usual.threshold < strict.threshold


def test_a_missing_file_is_reported_and_the_rest_is_learned(hamkeep):
    ham, spam = (
        write(hamkeep.home / "ham", raws("ham", 50)),
        write(hamkeep.home / "spam", raws("spam", 30)),
    )
    index = ["spam gone.eml", *(f"ham {path}" for path in ham), *(f"spam {path}" for path in spam)]
    (hamkeep.home / "index").write_text("\n".join(index))
    assert "gone.eml" in hamkeep.run("train", "--model", "m", "--index", "index", status=1).stderr
    assert Model.load(hamkeep.home / "m").summary.spam == 30


def test_too_little_mail_leaves_the_old_model(hamkeep, model):
    write(hamkeep.home / "few", [HAM])
    before = (hamkeep.home / "model").read_bytes()
    result = hamkeep.run("train", *model, "--ham", "few", "--spam", "few", status=1)
    assert "at least 50 good messages and 30 spams" in result.stderr
    assert (hamkeep.home / "model").read_bytes() == before


def arrays(**named):
    archive = BytesIO()
    np.savez(archive, **named)
    return archive.getvalue()


def train_over(hamkeep, content, status):
    (hamkeep.home / "model").write_bytes(content)
    write(hamkeep.home / "ham", raws("ham", 50))
    write(hamkeep.home / "spam", raws("spam", 30))
    return hamkeep.run("train", "--model", "model", "--ham", "ham", "--spam", "spam", status=status)


@pytest.mark.parametrize(
    "content",
    [HAM, b"P", arrays(facts=[1]), arrays(results=[1])[:100]],
    ids=["mail", "a note", "other arrays", "a broken archive"],
)
def test_training_replaces_no_file_that_is_not_a_model(hamkeep, content):
    assert "not a hamkeep model" in train_over(hamkeep, content, status=2).stderr
    assert (hamkeep.home / "model").read_bytes() == content


@pytest.mark.parametrize(
    "change",
    [
        lambda raw: raw,
        lambda raw: raw[: len(raw) // 2],
        lambda raw: bytes(200) + raw[200:],
        lambda raw: b"",
        lambda raw: arrays(facts=b'{"format": 0, "features": 0}', keys=[1], weights=[1]),
    ],
    ids=["whole", "cut short", "no beginning", "empty", "another version"],
)
def test_training_replaces_an_old_or_damaged_model(hamkeep, model, change):
    train_over(hamkeep, change((hamkeep.home / "model").read_bytes()), status=0)
    assert Model.load(hamkeep.home / "model").summary.spam == 30


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        ("train --ham . --spam .", "needs --model"),
        ("train --model m --ham .", "both --ham SOURCE and --spam SOURCE"),
        ("train --model m --ham . --spam . --max-ham-loss 2", "--max-ham-loss"),
        ("score --model absent -", "Cannot read the model"),
        ("score --model m absent.eml", "no such file"),
        ("score -", "no config"),
    ],
)
def test_a_wrong_call_names_its_cause(hamkeep, call, cause):
    assert cause in hamkeep.run(*call.split(), status=2).stderr


def test_many_files_are_scored_in_order_and_one_bad_one_stops_nothing(hamkeep, model):
    paths = write(hamkeep.home / "mail", [HAM, SPAM] * 300)
    (hamkeep.home / "mail/0300-gone.eml").symlink_to("nowhere")
    result = hamkeep.run("score", *model, hamkeep.home / "mail", status=1)
    names, scores, verdicts = zip(*rows(result), strict=True)
    assert names == tuple(map(str, paths))
    assert verdicts == ("ham", "spam") * 300
    assert float(scores[-1]) == pytest.approx(usual_model().score(parse(SPAM)), abs=1e-6)
    assert "0300-gone.eml" in result.stderr


def test_a_large_mbox_is_scored_in_order_as_each_message_would_be_alone(hamkeep, model):
    messages = [raw for pair in zip(raws("ham", 5), raws("spam", 5), strict=True) for raw in pair]
    mbox = b"".join(b"From MAILER-DAEMON\n%b\n" % raw for raw in messages)
    (hamkeep.home / "mbox").write_bytes(mbox * 150)
    (hamkeep.home / "empty").touch()
    result = hamkeep.run("score", *model, "empty", "mbox", status=1)
    assert "empty" in result.stderr
    names, scores, _ = zip(*rows(result), strict=True)
    assert list(names) == [f"mbox:{number}" for number in range(1, 1501)]
    alone = [usual_model().score(parse(raw + b"\n")) for raw in messages]
    assert list(map(float, scores)) == pytest.approx(alone * 150, abs=1e-5)


def test_a_name_cannot_forge_a_line(hamkeep, model):
    (hamkeep.home / "a\t9\tham\nb\x1b[2J").write_bytes(SPAM)
    ((name, _, verdict),) = rows(hamkeep.run("score", *model, "a\t9\tham\nb\x1b[2J"))
    assert (name, verdict) == ("a 9 ham b [2J", "spam")


def test_an_empty_file_or_one_that_is_no_mail_is_reported_and_not_scored(hamkeep, model):
    write(hamkeep.home / "mail", [b"", SPAM, b"Shopping list\n"])
    result = hamkeep.run("score", *model, "--exit-status", "mail", status=1)
    assert [row[0] for row in rows(result)] == ["mail/0001.eml"]
    assert "0000.eml: it is empty" in result.stderr
    assert "0002.eml: it is not mail" in result.stderr


@pytest.mark.parametrize(("raw", "status"), [(SPAM, 0), (HAM, 3)], ids=["spam", "ham"])
def test_the_exit_status_is_zero_for_spam_alone(hamkeep, model, raw, status):
    result = hamkeep.run("score", *model, "--exit-status", "-", input=raw.decode(), status=status)
    assert rows(result)[0][0] == "-"


def test_scoring_loads_nothing_heavy(hamkeep, model):
    script = "from hamkeep.cli.main import main; main()"
    command = [sys.executable, "-X", "importtime", "-c", script, "score", *model, "-"]
    result = subprocess.run(command, cwd=hamkeep.home, input=SPAM, capture_output=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in result.stderr.decode().splitlines()}
    assert "numpy" in loaded
    assert not loaded & {"hamkeep.config.schema", "rich", "scipy", "sklearn", "spellchecker"}


def test_explain_shows_both_sides_and_no_control_characters(hamkeep, model):
    raw = SPAM.replace(b"Subject: ", b"Subject: =?utf-8?q?=1B[2J?= ")
    shown = hamkeep.run("explain", *model, "-", input=raw.decode()).stdout
    for part in (
        "Verdict:    spam",
        "Threshold:",
        "evidence for spam",
        "evidence for good",
        "words",
    ):
        assert part in shown
    assert "\x1b" not in shown


def test_a_subject_that_the_terminal_cannot_show_is_no_failure(hamkeep, model):
    hamkeep.env["PYTHONIOENCODING"] = "ascii"
    raw = SPAM.replace(b"Subject: ", b"Subject: =?utf-8?q?9=E2=82=AC?= ")
    assert "9?" in hamkeep.run("explain", *model, "-", input=raw.decode()).stdout


def test_without_a_model_file_the_commands_work_on_the_account(hamkeep, dovecot_user, mail):
    scene = Scene(hamkeep, dovecot_user, mail).fill().run()
    moved = scene.moved_spam()
    shown = hamkeep.run("explain", scene.record(moved).id).stdout
    assert "On arrival: spam" in shown
    assert parse(moved).subject in shown

    scene.configure(block=[parse(HAM).sender])
    assert rows(hamkeep.run("score", "-", input=HAM.decode()))[0][2] == "spam"
    assert "block list" in hamkeep.run("explain", "-", input=HAM.decode()).stdout

    with scene.state() as state:
        scene.configure(max_ham_loss=0.0001)
        assert "trained on" in hamkeep.run("train").stdout
        assert Model.load(state.store.models.path).summary.max_ham_loss == 0.0001
        assert "restored" in hamkeep.run("train", "--restore").stdout
        assert Model.load(state.store.models.path).summary.max_ham_loss == 0.001


def test_explain_says_where_a_label_came_from(hamkeep, dovecot_user, mail):
    scene = Scene(hamkeep, dovecot_user, mail).fill()
    unread = scene.deliver(mail.ham(sender=parse(scene.old_ham[0]).sender), age=2 * WEEK)
    scene.deliver(mail.ham(sender=parse(unread).sender), flags=[SEEN])
    rescued, moved = scene.run().moved_spam(), scene.moved_spam()
    scene.user.move(rescued, "Junk", "INBOX")
    scene.run()
    labels = {
        scene.old_ham[0]: "ham, presumed: read and kept",
        scene.old_spam[0]: "spam, presumed: put in Junk by another filter",
        unread: "ham, presumed: unread, from a sender you read",
        rescued: "ham, confirmed: rescued by you",
        moved: "none for now, so it is not learned",
    }
    for raw, label in labels.items():
        assert f"Label:      {label}\n" in hamkeep.run("explain", scene.record(raw).id).stdout
    (hamkeep.home / "saved.eml").write_bytes(rescued)
    assert labels[rescued] in hamkeep.run("explain", "saved.eml").stdout
