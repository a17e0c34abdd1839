"""One odd reply or message stops nothing, and what is announced is judged or reported."""

import math
import re

import pytest

from hamkeep.daemon.account import daemon_lock
from hamkeep.daemon.records.times import DAY, HOUR, MINUTE
from hamkeep.daemon.report.status import read_status
from hamkeep.daemon.runtime.supervisor import Supervisor
from hamkeep.daemon.session import Session, open_session
from hamkeep.daemon.sync.poller import Scope
from tests.support.waiting import wait_until

ALWAYS = math.inf
DESCRIPTION = rb"\A\* \d+ FETCH \(UID %d FLAGS.*INTERNALDATE.*\r\n"


def problems(scene):
    with scene.state() as state:
        return {problem.kind: problem.text for problem in read_status(state).problems}


def newest_uid(scene, folder="INBOX"):
    return max(scene.user.messages(folder))


def filters_and_learns(scene, what):
    spam, ham = scene.user.deliver_all([scene.spam(), scene.mail.ham()])
    assert scene.run().user.where(spam) == ["Junk"], what
    scene.user.move(spam, "Junk", "INBOX")
    scene.user.read(ham)
    scene.run()
    assert (scene.label(spam), scene.label(ham)) == ("ham confirmed", "ham presumed"), what
    assert scene.record(spam).moved_at and problems(scene) == {}, what


ODD_REPLIES = {
    "two spaces": (rb"\A\* (\d+) ", rb"*  \1  "),
    "lower case": (rb"EXISTS|FETCH|SEARCH|UIDNEXT|FLAGS| OK ", lambda match: match[0].lower()),
    "no text after OK": (rb"\A([A-P]+\d+ OK) .*\r", rb"\1\r"),
    "a bare line feed": (rb"\r\n", b"\n"),
    "a line that is no reply": (rb"\A[A-P]+\d+ OK \[READ", rb"[COPYUID 62 1 1]\r\n\g<0>"),
    "text that ends like a literal": (rb"(\* OK \[UIDNEXT \d+\]).*\r", rb"\1 {5}\r"),
    "news without a UID": (rb"\A\* \d+ FETCH", rb"* 61 FETCH (FLAGS (\\Deleted))\r\n\g<0>"),
    "an unreadable FETCH": (rb"\A\* \d+ FETCH", rb'* 1 FETCH (UID 1 ("\r\n\g<0>'),
    "an unreadable LIST": (rb"\A\* LIST.*INBOX", rb"* LIST (\r\n\g<0>"),
    "a keyword with a bracket": (rb"FLAGS \(", rb"FLAGS (todo[1 "),
    "no date": (rb'INTERNALDATE "[^"]*"', b'INTERNALDATE "00-Jan-0000 00:00:00 +0000"'),
    "a date of 1970": (rb'INTERNALDATE "[^"]*"', b'INTERNALDATE "01-Jan-1970 00:00:00 +0000"'),
    "a MODSEQ that stands still": (rb"HIGHESTMODSEQ \d+", b"HIGHESTMODSEQ 1"),
}
REFUSED_EXTENSIONS = ("ENABLE", "NAMESPACE", "STATUS", ".*MODSEQ", ".*SAVEDATE", "UID MOVE")


def test_odd_replies_stop_nothing(trained, line):
    for what, (pattern, replacement) in ODD_REPLIES.items():
        line.heal()
        line.rewrite(pattern, replacement)
        filters_and_learns(trained.run() if "MODSEQ" in what else trained, what)


def test_extensions_that_are_offered_and_refused_are_done_without(trained, line):
    for command in REFUSED_EXTENSIONS:
        line.heal()
        refusal = line.refuse_at(command, "BAD Unknown command", times=ALWAYS)
        filters_and_learns(trained, command)
        assert refusal.fired, command


def test_a_server_with_only_imap4rev2(trained, line):
    line.rewrite(rb"CAPABILITY IMAP4rev1 [^\]\r]*", b"CAPABILITY IMAP4rev2")
    line.rewrite(
        rb"\A\* SEARCH ?([\d ]*)",
        lambda found: b'* ESEARCH (TAG "a") UID' + re.sub(b"^,", b" ALL ", _commas(found[1])),
    )
    filters_and_learns(trained, "IMAP4rev2")
    assert line.count("UID MOVE") == 1


def _commas(numbers):
    return b"".join(b"," + number for number in numbers.split())


def test_a_server_that_hangs_up_on_idle_is_polled(trained, line, monkeypatch):
    monkeypatch.setattr("hamkeep.daemon.runtime.worker.retry_delay", lambda *_: 0)
    monkeypatch.setattr("hamkeep.daemon.runtime.worker._WAIT_WITHOUT_IDLE", 0.1)
    line.drop_at("IDLE", times=ALWAYS)
    with Supervisor(trained.config):
        wait_until(lambda: line.logins == 4)
        spam = trained.deliver(trained.spam())
        wait_until(lambda: trained.user.where(spam) == ["Junk"])
    assert (line.logins, line.count("IDLE")) == (4, 3)


@pytest.mark.parametrize("reply", ["search", "description", "refusal", "count"])
def test_mail_that_is_announced_and_not_shown_is_reported_and_then_judged(trained, line, reply):
    late = trained.deliver(trained.spam())
    uid = newest_uid(trained)
    if reply == "refusal":
        line.refuse_at(rf"UID FETCH (\S*,)?{uid}\b", times=ALWAYS)
    elif reply == "description":
        line.rewrite(DESCRIPTION % uid, b"")
    else:
        line.rewrite(rb"(\* SEARCH.*) %d\b" % uid, rb"\1")
    if reply == "count":
        line.rewrite(rb"\* 6(\d) EXISTS", lambda found: b"* 6%d EXISTS" % (int(found[1]) - 1))
    other = trained.deliver(trained.spam())
    assert (trained.run().user.where(late), trained.user.where(other)) == (["INBOX"], ["Junk"])
    trained.ahead += 10 * MINUTE
    if reply != "count":
        assert "announced mail that it does not show" in problems(trained.run())["unjudged"]
        trained.ahead += 2 * HOUR
        trained.run()
    line.heal()
    assert (trained.run().user.where(late), problems(trained)) == (["Junk"], {})


def test_a_gap_that_stays_empty_is_forgotten(trained):
    trained.user.delete(trained.deliver(trained.mail.ham()))
    for seconds, is_awaited in ((0, True), (2 * HOUR, False)):
        trained.ahead += seconds
        with trained.run().state() as state:
            assert bool(state.store.metadata.late_mail) == is_awaited
        assert problems(trained) == {}


def test_a_copy_that_shows_late_in_junk_is_no_correction(trained, line):
    line.rewrite(rb" MOVE\b", b"")
    line.rewrite(rb"(\* SEARCH.*) %d\b" % (newest_uid(trained, "Junk") + 1), rb"\1", times=1)
    spam = trained.deliver(trained.spam())
    assert trained.run().run().user.where(spam) == ["Junk"]
    assert trained.record(spam).moved_at and trained.corrections() == []


@pytest.mark.parametrize("content", [b'""', b"NIL", b'"Received: fr"', b"{9}\r\nlonger than said"])
def test_a_download_that_is_not_the_message_is_repeated(trained, line, content):
    spam, spoilt = trained.deliver(trained.spam()), []

    def spoil(_link, reply, literal):
        if b"BODY[]" not in reply or spoilt:
            return reply, literal
        spoilt.append(reply)
        return re.sub(rb"\{\d+\}\r\n", b"", reply), content

    line.edit(spoil)
    assert (trained.run().user.where(spam), len(spoilt)) == (["Junk"], 1)


@pytest.mark.parametrize("fault", ["refuse_at", "drop_at"])
def test_an_unreadable_message_stops_no_other_and_is_reported(trained, line, fault, caplog):
    bad = trained.deliver(trained.spam())
    getattr(line, fault)(rf"UID FETCH {newest_uid(trained)}\b.*BODY", times=ALWAYS)
    spam = trained.deliver(trained.spam())
    trained.run().run()
    assert (trained.user.where(bad), trained.user.where(spam)) == (["INBOX"], ["Junk"])
    assert list(problems(trained)) == ["unjudged"]
    assert (caplog.text.count("cannot read message"), "lost the" in caplog.text) == (1, False)
    line.heal()
    assert (trained.run().user.where(bad), problems(trained)) == (["Junk"], {})


def test_a_server_that_keeps_saying_later_gets_a_pause(blank, start_proxy, monkeypatch):
    proxy, pauses = start_proxy(blank.user.server), []
    blank.fill().configure({"port": proxy.port})
    refusal = proxy.refuse_at("UID FETCH .*BODY", "NO [UNAVAILABLE] Busy", times=ALWAYS)
    monkeypatch.setattr("time.sleep", lambda seconds: pauses.append(seconds) or proxy.heal())
    blank.run()
    assert (pauses, refusal.fired) == ([MINUTE], 15)


def test_a_filtered_folder_that_is_refused_is_reported(trained, line):
    trained.configure({"port": line.port, "folders": {"filter": ["Archive"]}})
    line.refuse_at('(STATUS|EXAMINE) "Archive"', times=ALWAYS)
    assert "not filtered" in trained.hamkeep.run("run", "--once", status=1).stderr
    assert list(problems(trained)) == ["folder_refused"]
    line.heal()
    assert problems(trained.run()) == {}


def test_a_refused_folder_does_not_count_as_polled(trained, line):
    """Or an older copy that is found there later would pass for a rescue."""
    line.refuse_at('(STATUS|EXAMINE) "Archive"', times=ALWAYS)
    trained.ahead += HOUR
    with trained.run().state() as state:
        folders = state.store.folders.all()
    assert folders["INBOX"].polled_at - folders["Archive"].polled_at >= HOUR


def test_status_says_why_the_daemon_judges_nothing(trained, monkeypatch):
    def fail(_session):
        raise KeyError("secret")

    monkeypatch.setattr(Session, "step", fail)
    trained.deliver(trained.spam())
    with Supervisor(trained.config):
        text = wait_until(lambda: problems(trained).get("fault"))
    assert "KeyError" in text and "secret" not in text
    monkeypatch.undo()
    assert problems(trained.run()) == {}

    with trained.state() as state, daemon_lock(state.folder):
        trained.ahead += DAY
        assert "held up" in problems(trained)["unjudged"]


def test_mail_that_waits_for_a_damaged_model_is_reported(trained):
    with trained.state() as state:
        state.store.models.path.write_bytes(b"ruined")
    trained.deliver(trained.mail.spam())
    with trained.state() as state, open_session(state) as session:
        session.catch_up(Scope.ALL)
        while session.step():
            pass
    assert "hamkeep train" in problems(trained)["unjudged"]
    assert problems(trained.run()) == {}
