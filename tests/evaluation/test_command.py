"""`hamkeep evaluate` as installed, on made-up mail."""

import base64
import json
from collections import Counter
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest
from imapclient import SEEN
from scipy.stats import binomtest
from selectolax.lexbor import LexborHTMLParser

from hamkeep.cli.demo.mail import MadeUpMail
from hamkeep.cli.evaluation_files import place_for_results
from hamkeep.config.families import FAMILIES
from hamkeep.trainer.evaluation.corpus import from_files
from hamkeep.trainer.evaluation.output import as_json
from hamkeep.trainer.evaluation.run import evaluate
from tests.evaluation.samples import DEFAULTS, quietly
from tests.support.command import Hamkeep

MARKUP = '<script>alert(1)</script><a href="https://trap.example">x</a>'
LOST, MISSED = 150, 161
WALK = {"start": 100, "block": 50}


def write_index(path, files):
    path.write_text("".join(f"{'spam' if spam else 'ham'} {file}\n" for spam, file in files))
    return path


def write_mail(folder, ham, spam):
    mail = MadeUpMail()
    for kind, count in (("ham", ham), ("spam", spam)):
        (folder / kind).mkdir()
        for number in range(count):
            (folder / kind / f"{number}.eml").write_bytes(getattr(mail, kind)())
    return "--ham", folder / "ham", "--spam", folder / "spam"


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """250 messages in order, of which two are labelled against their content."""
    hamkeep, mail, files = Hamkeep(tmp_path_factory.mktemp("evaluate")), MadeUpMail(), []
    for place in range(250):
        is_spam = place % 2 == 1
        raw = mail.spam() if is_spam else mail.ham()
        if place == LOST:
            raw = mail.spam(
                sender="reset@new.example", subject=f"{MARKUP} =?utf-8?q?=1B=E2=80=AE?="
            )
        elif place == MISSED:
            raw = mail.ham()
        file = hamkeep.home / f"{place}<i>.eml"
        file.write_bytes(raw)
        files.append((is_spam, str(file)))
    index = write_index(hamkeep.home / "index", files)
    result = hamkeep.run("evaluate", "--index", index, *(f"--{k}={v}" for k, v in WALK.items()))
    return SimpleNamespace(
        hamkeep=hamkeep,
        files=files,
        result=result,
        report=json.loads((hamkeep.home / "hamkeep-evaluation.json").read_text()),
        page=(hamkeep.home / "hamkeep-evaluation.html").read_text("utf-8"),
    )


@pytest.mark.parametrize(
    ("name", "places"),
    [("replay", range(100, 200)), ("cross_validation", range(200)), ("test", range(200, 250))],
)
def test_figures_agree_with_a_count_of_the_messages(run, name, places):
    figures, messages = run.report[name]["figures"], run.report[name]["messages"]
    assert sorted((m["is_spam"], m["name"]) for m in messages) == sorted(
        run.files[p] for p in places
    )
    seen = Counter((m["is_spam"], m["score"] > m["threshold"]) for m in messages)
    caught, lost, missed = seen[True, True], seen[False, True], seen[True, False]
    kept = seen[False, False]
    assert figures["true_positives"] == caught and figures["false_positives"] == lost
    assert figures["false_negatives"] == missed and figures["true_negatives"] == kept
    assert figures["f1"] == pytest.approx(2 * caught / (2 * caught + lost + missed))
    assert figures["f_beta"] == pytest.approx(5 * caught / (5 * caught + 4 * lost + missed))
    for ratio, (part, whole) in {
        "precision": (caught, caught + lost),
        "recall": (caught, caught + missed),
        "ham_loss": (lost, lost + kept),
        "accuracy": (caught + kept, len(places)),
        "all_ham_accuracy": (lost + kept, len(places)),
    }.items():
        assert figures[ratio] == part / whole
        interval = binomtest(part, whole).proportion_ci(method="wilson")
        assert figures["intervals"][ratio] == pytest.approx(list(interval))
    assert figures["reading"] in run.page


def test_a_block_of_the_replay_is_what_train_and_score_give(run):
    past = write_index(run.hamkeep.home / "past", run.files[:150])
    run.hamkeep.run("train", "--model", "model", "--index", past)
    lines = run.hamkeep.run("score", "--model", "model", *(f for _, f in run.files[150:200])).stdout
    block = [message for message in run.report["replay"]["messages"] if message["round"] == 2]
    assert [(m["name"], pytest.approx(m["score"], abs=1e-3), m["verdict"]) for m in block] == [
        (name, float(score), verdict)
        for name, score, verdict in (line.split("\t") for line in lines.splitlines())
    ]


def test_the_test_set_changes_nothing_else(run):
    other = run.files[:200] + [(not is_spam, file) for is_spam, file in run.files[:50]]
    corpus = from_files(other, in_order=True, limit=1000)
    report = json.loads(as_json(evaluate(corpus, DEFAULTS, quietly, **WALK)))
    assert [name for name in report if report[name] != run.report[name]] == ["test"]


def test_the_worst_mistakes_are_the_planted_ones_with_their_causes(run):
    (lost,) = run.report["mistakes"]["first_time_ham_lost"]["worst"]
    missed = run.report["mistakes"]["spam_missed"]["worst"][0]
    assert (lost["name"], missed["name"]) == (run.files[LOST][1], run.files[MISSED][1])
    assert min(clue["points"] for clue in lost["clues"]) > 0
    assert max(clue["points"] for clue in missed["clues"]) < 0


def test_strangers_are_tried_and_called_made_up(run):
    strangers = run.report["strangers"]
    tried = {kind: moved["among"] for kind, moved in strangers["moved"].items()}
    assert tried == {"letters": 100, "languages": 100, "notices": 50}
    assert "made-up" in strangers["reading"]
    assert strangers["reading"] in run.page
    assert strangers["reading"] in " ".join(run.result.stdout.split())


@pytest.mark.parametrize("option", ["--html", "--json"])
def test_another_programs_file_is_left_alone(hamkeep, option):
    other = hamkeep.home / "mine"
    other.write_text(content := '{"format": 1, "notes": "<title>hamkeep</title>"}')
    assert "left alone" in hamkeep.run("evaluate", option, other, status=2).stderr
    assert other.read_text() == content


def test_an_earlier_evaluation_or_an_empty_file_may_be_replaced(run):
    (run.hamkeep.home / "empty").touch()
    for name in ("hamkeep-evaluation.html", "hamkeep-evaluation.json", "empty"):
        path = run.hamkeep.home / name
        assert place_for_results(path, "--html") == path.resolve()


def test_every_variant_is_tried(run):
    report = run.report
    assert [trial["name"] for trial in report["families"]["without"]] == list(FAMILIES)
    assert {100, 50_000} <= set(report["vocabulary"]["values"])
    models = {trial["name"]: trial["error_rate"] for trial in report["models"]["rankings"][-1]}
    assert models.keys() == {"svm", "logistic", "naive_bayes", "tree", "network"}
    assert max(models.values()) < 0.35  # Guessing gives 0.5.
    assert [trial["messages"] for trial in report["learning"]["validation"]] == [
        10,
        20,
        40,
        80,
        160,
    ]


def test_the_page_is_self_contained_and_a_strangers_text_stays_text(run):
    page = LexborHTMLParser(run.page)
    assert MARKUP in page.body.text()
    assert not page.css("script, a, i, link, iframe, [href]")
    assert not set("\x1b\u202e") & set(run.page + run.result.stdout)
    sources = [node.attributes["src"].split(",") for node in page.css("[src]")]
    assert [kind for kind, _ in sources] == ["data:image/svg+xml;base64"] * 8
    assert all(b"<path" in base64.b64decode(data) for _, data in sources)


def test_the_files_are_private_and_progress_goes_to_stderr(run):
    written = run.hamkeep.home.glob("hamkeep-evaluation.*")
    assert [file.stat().st_mode & 0o777 for file in written] == [0o600, 0o600]
    assert "Replaying" in run.result.stderr and "Replaying" not in run.result.stdout
    assert run.report["replay"]["figures"]["reading"] in " ".join(run.result.stdout.split())


def test_an_account_whose_spam_is_all_recent(hamkeep, dovecot_user, mail):
    last_month = datetime.now(UTC) - timedelta(days=30)
    dovecot_user.deliver_all([mail.ham() for _ in range(80)], flags=[SEEN], date=last_month)
    dovecot_user.deliver_all([mail.spam() for _ in range(50)], "Junk")
    hamkeep.configure(dovecot_user)
    hamkeep.run("run", "--once")

    options = "--block=99", "--no-test-set", "--json=my.json", "--html=my.html"
    summary = " ".join(hamkeep.run("evaluate", *options).stdout.split())

    assert "80 good messages and 50 spams" in summary and "partly presumed" in summary
    assert "Good mail moved n/a" in summary
    report = json.loads((hamkeep.home / "my.json").read_text())
    replay = report["replay"]
    assert [message["is_spam"] for message in replay["messages"]] == [True] * 20
    assert replay["figures"]["ham_loss"] is replay["curves"] is report["test"] is None
    assert "partly presumed" in (hamkeep.home / "my.html").read_text("utf-8")


def test_sources_without_an_order_are_shuffled_the_same_way_each_time(run):
    by_label = sorted(run.files)
    first, again = (from_files(by_label, in_order=False, limit=100) for _ in range(2))
    assert first == again
    assert (first.order, len(first.entries)) == ("shuffled", 100)
    assert {entry.example.is_spam for entry in first.entries[:20]} == {True, False}


def test_too_little_mail_gets_a_message_and_no_files(hamkeep):
    result = hamkeep.run("evaluate", *write_mail(hamkeep.home, ham=50, spam=30), status=1)
    assert "at least 79 good messages and 48 spams, but has 50 and 30" in result.stderr
    assert not list(hamkeep.home.glob("hamkeep-*"))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--html", "absent/page.html"], "folder is missing"),
        (["--json", "."], "not an ordinary file"),
        (["--json", "same", "--html", "./same"], "different files"),
        (["--index", "index", "--account", "home"], "not both"),
        (["--ham", "."], "both --ham"),
    ],
)
def test_a_wrong_call_is_refused_at_once(hamkeep, arguments, cause):
    assert cause in hamkeep.run("evaluate", *arguments, status=2).stderr
