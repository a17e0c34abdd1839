import math
import re
import subprocess
import sys
from email.policy import SMTP

import pytest

from hamkeep.config.errors import HamkeepError
from hamkeep.config.loading import load_config
from hamkeep.daemon.account import open_account
from hamkeep.daemon.report.delivery import send_now
from hamkeep.daemon.runtime.supervisor import Supervisor
from tests.daemon.letters import CODE, letter, own_letter
from tests.report.weeks import read, text_of
from tests.support.waiting import wait_until


@pytest.fixture
def line(blank, start_proxy):
    proxy = start_proxy(blank.user.server)
    blank.configure({"port": proxy.port})
    return proxy


def lasting(scene):
    with scene.state() as state:
        return [incident.kind for incident in state.store.incidents.all_lasting()]


def test_a_refused_report_is_retried_and_filtering_goes_on(trained, line):
    line.refuse_at("APPEND", "NO [OVERQUOTA] Full", times=math.inf)
    spam = trained.at(weeks=1, hours=1).deliver(trained.spam())
    with pytest.raises(HamkeepError, match=r"report failed.*Full"):
        trained.run()
    assert trained.user.where(spam) == ["Junk"]
    line.heal()
    (report,) = trained.run().run().own_mail()
    assert "could not be delivered at first" in text_of(report)
    assert lasting(trained) == []


@pytest.mark.parametrize("arrived", [False, True])
def test_a_connection_lost_during_the_append_gives_one_report(blank, line, arrived):
    blank.run().at(weeks=1, hours=1)
    line.drop_at("APPEND", after=arrived)
    with pytest.raises(HamkeepError, match="report failed"):
        blank.run()
    assert len(blank.own_mail()) == arrived
    for raw in blank.own_mail():
        blank.user.move(raw, "INBOX", "Trash")
    blank.run().run()
    assert len(blank.own_mail() + blank.own_mail("Trash")) == 1
    assert lasting(blank) == []


def test_the_resident_daemon_sends_a_notice_even_with_reports_off(blank):
    blank.configure(report={"enabled": False}, poll_seconds=0.1)
    blank.run().at(weeks=1, hours=1)
    with blank.state() as state:
        state.store.incidents.begin("brake", "moving has stopped: run `hamkeep train`", 1)
    with Supervisor(blank.config, clock=blank.clock):
        wait_until(blank.own_mail, "the notice")
    (notice,) = blank.run().own_mail()
    assert read(notice)["Subject"] == "hamkeep notice: The brake stopped the moving"
    assert "run `hamkeep train`" in text_of(notice)


def test_the_resident_daemon_loads_nothing_heavy_for_reports():
    heavy = {"jinja2", "matplotlib"}
    code = f"import sys, hamkeep.daemon.runtime.supervisor; print(*{heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-P", "-c", code]).strip() == b""


def test_a_digest_lists_the_days_moves(trained):
    trained.configure(report={"daily_digest": True})
    spam = trained.run().moved_spam()
    (digest,) = trained.at(days=1, hours=1).run().at(days=2, hours=1).run().own_mail()
    assert read(digest)["Subject"] == "hamkeep digest: 1 message moved to Junk"
    assert f"#{trained.record(spam).id} " in text_of(digest)


def test_rescues_and_impostors_show_before_there_is_a_model(blank):
    friend, bank = "ann@friend.example", "codes@northbank.example"
    blank.configure(report={"daily_digest": True})
    blank.deliver(own_letter(friend), "Sent")
    blank.keep([letter(friend), *(letter(bank, CODE, name="Northbank") for _ in range(8))])
    blank.run().at(hours=2)
    rescued = blank.deliver(letter(friend), "Junk")
    doubtful = blank.deliver(letter(friend, checks="none"), "Junk")
    impostor = blank.deliver(letter("codes@northbank-login.example", CODE, name="Northbank"))
    digest, report = blank.run().at(days=1, hours=1).run().at(weeks=1, hours=1).run().own_mail()
    in_order = [str(blank.record(raw).id) for raw in (doubtful, impostor, rescued)]
    for raw in (digest, report):
        assert re.findall(r"#(\d+)", text_of(raw)) == in_order
    assert read(digest)["Subject"].endswith(
        "1 message rescued from Junk, 1 message in Junk that may be good"
    )
    words = " ".join(text_of(report).split())
    assert "hamkeep moved 1. hamkeep rescued 1 that another filter had put in Junk." in words
    assert "Moved 1 0 Left 0 0" in words


def test_a_report_is_neither_moved_nor_learned_but_a_forgery_is(trained):
    trained.configure(block=trained.user.username)  # all that is judged is then moved
    (report,) = trained.at(weeks=1, hours=1).run().own_mail()
    forgery = read(report)
    forgery.get_body(["html"]).set_content("<p>Cheap pills</p>", subtype="html")
    forgery = trained.deliver(forgery.as_bytes())
    trained.user.read(report)
    trained.run()
    assert (trained.user.where(report), trained.user.where(forgery)) == (["INBOX"], ["Junk"])
    assert trained.label(report) is None
    trained.user.move(report, "INBOX", "Junk")
    assert trained.run().label(report) is None


def test_a_report_that_comes_back_by_smtp_is_known_though_rewritten(trained, postbox):
    trained.configure(report={"smtp": postbox.settings}, block=trained.user.username)
    assert trained.at(weeks=1, hours=1).run().run().own_mail() == []
    (envelope,) = postbox.received
    assert envelope.rcpt_tos == [trained.user.username]
    relayed = read(envelope.content)
    for kind in ("plain", "html"):
        part = relayed.get_body([kind])
        part.set_content(part.get_content(), subtype=kind, cte="base64")
    hop = b"Received: from mx.example.org by mail.example.org; Mon, 13 Jan 2025 09:00:00 +0000\r\n"
    raw = trained.deliver(hop + relayed.as_bytes(policy=SMTP), flags=[r"\Seen"])
    assert trained.run().user.where(raw) == ["INBOX"]
    assert trained.label(raw) is None


def test_smtp_is_verified_retried_and_goes_to_any_address(blank, postbox):
    settings = {"to": "admin@example.org", "smtp": postbox.settings}
    untrusted = {key: value for key, value in postbox.settings.items() if key != "ca_file"}
    blank.configure(report=settings | {"smtp": untrusted})
    with pytest.raises(HamkeepError, match="certificate"):
        blank.run().at(weeks=1, hours=1).run()
    assert postbox.logins == 0
    blank.configure(report=settings)
    blank.run().run()
    assert [envelope.rcpt_tos for envelope in postbox.received] == [["admin@example.org"]]


def test_an_account_knows_the_report_of_another_that_is_sent_to_it(blank, postbox):
    home = blank.user.account()
    work = home | {"name": "work"}
    report = {"to": blank.user.username, "smtp": postbox.settings}
    blank.config = load_config(blank.hamkeep.configure(home, work, report=report))
    with open_account(blank.config, blank.config.accounts[1]) as state:
        send_now(state)
    raw = blank.run().deliver(postbox.received[0].content)
    assert read(raw)["Subject"].startswith("hamkeep weekly report for work: ")
    assert blank.run().record(raw).origin == "own"
