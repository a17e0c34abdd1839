import re
import subprocess
from dataclasses import replace

import pytest

from hamkeep.trainer.scoring.model import Summary
from tests.daemon.smtp_server import Postbox, smtp_server
from tests.support.command import EXECUTABLE
from tests.support.waiting import wait_until
from tests.trainer import servers
from tests.trainer.made_up import usual_model
from tests.trainer.small_mail import raw_mail


def failures(hamkeep, status=1):
    return dict(re.findall(r"FAIL +(\S+) +(.*)", hamkeep.run("doctor", status=status).stdout))


def test_sound_setup_passes_and_is_left_as_it_was(hamkeep, user):
    hamkeep.configure(user.account(folders={"unsure": "Unsure"}))
    before = user.snapshot()
    topics = re.findall(r"^  \w+ +(\w+)", hamkeep.run("doctor").stdout, re.MULTILINE)
    assert " ".join(topics) == (
        "config permissions service connection TLS login capabilities folders polling moving "
        "senders report model"
    )
    assert user.snapshot() == before
    assert not hamkeep.state_dir.exists()


@pytest.mark.parametrize(
    ("layout", "senders", "expected"),
    [
        (
            servers.own_relay,
            4,
            r"ok +senders .* 4 of .*\n.* gate.relay.example",
        ),
        (servers.rspamd, 1, "note +senders .* only 0 of .* where a sender could write them"),
        (lambda origin, *_: [servers.hop(origin)], 4, "note +senders .* Ask the server's admin"),
    ],
)
def test_it_says_whether_authentication_can_be_read(hamkeep, user, layout, senders, expected):
    hamkeep.configure(user.account())
    for number in range(senders):
        user.deliver(servers.good_mail(layout, number, make=raw_mail))
    assert re.search(expected, hamkeep.run("doctor").stdout)


def test_broken_config_is_reported(hamkeep):
    hamkeep.configure(keep_dais=1)
    assert "did you mean `keep_days`" in hamkeep.run("doctor", status=2).stdout


def test_each_account_gets_its_own_fault_and_remedy(hamkeep, start_dovecot):
    user = start_dovecot(security="tls").new_user()
    hamkeep.configure(
        user.account(name="a", password="wrong"),
        user.account(name="b", ca_file=None),
        user.account(name="c", folders={"junk": "Jnuk"}),
        user.account(name="d", password=None, password_file="missing"),
    )
    hamkeep.config_file.with_name("a.password").chmod(0o644)
    output = hamkeep.run("doctor", status=1).stdout
    for expected in [
        "permissions .*chmod",
        "login .*app password",
        "TLS .*ca_file",
        "folders .*Did you mean 'Junk'",
        "login .*Cannot read the password file",
    ]:
        assert re.search(f"FAIL +{expected}", output)
    assert "5 checks failed" in output


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("INBOX owner lrwsi", "may not delete mail from or expunge INBOX"),
        ("Junk owner lrwste", "may not add mail to Junk"),
        ("INBOX owner lr", "read-only"),
    ],
)
def test_missing_right_to_move_is_found(hamkeep, start_dovecot, rule, expected):
    server = start_dovecot()
    user = server.new_user(folders=["Junk"])
    server.rights = rule
    server.restart()
    hamkeep.configure(user)
    assert expected in failures(hamkeep)["moving"]


def test_full_mailbox_and_damaged_model_are_found(hamkeep, start_dovecot, mail):
    user = start_dovecot(quota="messages=1").new_user()
    user.deliver(mail.ham())
    hamkeep.configure(user.account(name="home"))
    hamkeep.run("run", "--once")
    (hamkeep.state_dir / "home/model.npz").write_text("not a model")
    found = failures(hamkeep)
    assert "mailbox is full" in found["moving"]
    assert "hamkeep train" in found["model"]


def test_smtp_login_is_tried_without_sending(hamkeep, dovecot_user, tmp_path):
    postbox = Postbox(dovecot_user.username, "another")
    with smtp_server(postbox, tmp_path / "ca") as settings:
        hamkeep.configure(dovecot_user, report={"smtp": settings})
        assert "rejected the login" in failures(hamkeep)["report"]
    assert postbox.received == []


def test_the_way_of_the_keepers_summary_is_tried(hamkeep, dovecot_user, tmp_path):
    report = {"enabled": False, "summary_to": dovecot_user.username}
    hamkeep.configure(dovecot_user, report=report)
    assert re.search("ok +summary +will be put in the inbox", hamkeep.run("doctor").stdout)
    with smtp_server(Postbox(dovecot_user.username, "another"), tmp_path / "ca") as settings:
        hamkeep.configure(dovecot_user, report=report | {"smtp": settings})
        assert "rejected the login" in failures(hamkeep)["summary"]


@pytest.mark.servers("cyrus")
def test_the_commands_of_a_real_poll_are_tried(hamkeep, user, proxy, mail):
    user.deliver_all([mail.ham(), mail.ham()])
    hamkeep.configure(user.account(port=proxy.port))
    proxy.refuse_at("IDLE")
    assert "IDLE does not work here" in hamkeep.run("doctor").stdout
    assert proxy.count("UID SEARCH .*MODSEQ") == 2
    proxy.refuse_at(r"UID FETCH .*BODY\.PEEK\[\]", times=99)
    assert "new mail would not be judged" in failures(hamkeep)["polling"]


def test_the_trace_shows_the_dialogue_and_nothing_private(hamkeep, dovecot, start_proxy, mail):
    user = dovecot.new_user(
        ["Junk", "Divorce lawyer"], username="zelda@home.example", password="4711"
    )
    user.deliver(mail.ham(subject="Biopsy", body="Oncology"), flags=["mortgage"])
    proxy, path = start_proxy(dovecot), hamkeep.home / "trace"
    proxy.inject_at("LOGIN", "* OK Hello zelda, <zelda@home.example> with 4711 from 192.0.2.7")
    proxy.refuse_at("IDLE", "NO [LIMIT] Try again later", times=2)
    hamkeep.configure(user.account(port=proxy.port))
    for _ in range(2):
        hamkeep.run("doctor", "--trace", path)
    trace = path.read_text()
    assert not re.search(
        r"zelda|example|\b4711|192\.0|Divorce|lawyer|Biopsy|Oncology|mortgage", trace
    )
    for expected in ('EXAMINE "INBOX"', "* 1 EXISTS", "BODY.PEEK[]", "NO [LIMIT] Try again later"):
        assert expected in trace
    config = hamkeep.config_file.read_text()
    assert "not a trace" in hamkeep.run("doctor", "--trace", hamkeep.config_file, status=2).stderr
    assert hamkeep.config_file.read_text() == config


@pytest.mark.parametrize(("lost", "falls_short"), [(1, False), (9, True)])
def test_one_held_out_message_is_not_falling_short(hamkeep, dovecot_user, lost, falls_short):
    hamkeep.configure(dovecot_user.account(name="home"))
    hamkeep.run("run", "--once")
    summary = Summary(150, 100, 0.97, 0.9, lost / 150, 0.99, 0.001, targets_met=False)
    replace(usual_model(), summary=summary).save(hamkeep.state_dir / "home/model.npz")
    assert ("short of the targets" in hamkeep.run("doctor").stdout) == falls_short


def test_forget_removes_the_mail_that_a_killed_doctor_left(
    hamkeep, dovecot_user, start_proxy, mail
):
    dovecot_user.deliver(mail.ham())
    proxy = start_proxy(dovecot_user.server)
    hamkeep.configure(dovecot_user.account(name="home", port=proxy.port))
    hamkeep.state_dir.mkdir()
    silence = proxy.silence_at("IDLE")
    with subprocess.Popen([EXECUTABLE, "doctor"], env=hamkeep.env) as doctor:
        wait_until(lambda: silence.fired)
        doctor.kill()
    assert list(hamkeep.state_dir.rglob("state.sqlite"))
    hamkeep.run("forget", "home")
    assert list(hamkeep.state_dir.iterdir()) == []
