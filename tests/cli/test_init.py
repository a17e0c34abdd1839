"""Every run names its host, or is given a `Discovery` of its own, so that none asks DNS."""

import os
import pty
import re
import select
import subprocess

import pytest
import yaml

from hamkeep.cli.init.dialogue import Dialogue
from hamkeep.cli.init.draft import Draft
from hamkeep.cli.init.server import choose_server
from hamkeep.config.errors import UsageError
from tests.config.test_discovery import AUTOCONFIG, SRV, autoconfig, world
from tests.support.command import EXECUTABLE


class Terminal:
    def __init__(self, hamkeep, cleanup, *arguments):
        self._keyboard, device = pty.openpty()
        cleanup.callback(os.close, self._keyboard)
        streams = dict.fromkeys(["stdin", "stdout", "stderr"], device)
        command = [EXECUTABLE, *map(str, arguments)]
        self.process = subprocess.Popen(command, env=hamkeep.env, start_new_session=True, **streams)
        cleanup.callback(self.process.kill)
        os.close(device)
        self.screen, self._read_to = "", 0

    def answer(self, question, text=""):
        while question not in self.screen[self._read_to :] or not self.screen.endswith(": "):
            assert select.select([self._keyboard], [], [], 60)[0], self.screen
            try:
                self.screen += os.read(self._keyboard, 65536).decode(errors="replace")
            except OSError:
                pytest.fail(f"ended before {question!r}:\n{self.screen}")
        self._read_to = len(self.screen)
        os.write(self._keyboard, f"{text}\n".encode())


def options(user):
    server = user.server
    place = ["--host", server.host, "--port", server.port, "--security", server.security]
    return ["init", "--address", user.username, *place]


def accounts(hamkeep):
    return yaml.safe_load(hamkeep.config_file.read_text())["accounts"]


def test_newcomer_gets_past_every_stumble(hamkeep, start_dovecot, cleanup):
    server = start_dovecot(security="tls", prefix="INBOX.", special_use={})
    user = server.new_user(folders=["Sent"])
    terminal = Terminal(hamkeep, cleanup, "init", "--host", server.host, "--port", server.port)
    terminal.answer("Mail address", "me@")
    terminal.answer("The address must be", user.username)
    terminal.answer("cannot be trusted", server.ca_file)
    assert "Password" not in terminal.screen
    terminal.answer("Password", "wrong")
    terminal.answer("rejected the login")
    terminal.answer("Password", user.password)
    terminal.answer("Folder for spam")
    terminal.answer("Create it?", "y")
    terminal.answer("Go live?", "y")
    assert terminal.process.wait(60) == 0

    assert user.password not in terminal.screen
    assert "waits for 50 more good messages" in terminal.screen
    assert "INBOX.Junk" in user.folders()
    assert accounts(hamkeep)[0]["dry_run"] is False
    written = list(hamkeep.config_file.parent.iterdir())
    assert [path.stat().st_mode & 0o777 for path in written] == [0o600, 0o600]
    hamkeep.run("doctor")


def test_an_interrupted_run_leaves_no_mail_behind(hamkeep, dovecot_user, mail, cleanup):
    dovecot_user.deliver(mail.ham())
    terminal = Terminal(hamkeep, cleanup, *options(dovecot_user))
    terminal.answer("Password", dovecot_user.password)
    terminal.answer("Go live?", "\x04")
    assert terminal.process.wait(60) == 1
    assert [path for path in hamkeep.home.rglob("*") if path.is_file()] == []


def test_unattended_run_shows_a_trial_and_touches_no_mail(hamkeep, dovecot, dovecot_user, mail):
    user = dovecot_user
    dovecot.fill(user, "INBOX", [mail.ham() for _ in range(120)])
    dovecot.fill(user, "Junk", [mail.spam() for _ in range(60)])
    user.deliver(mail.spam(subject="Still in the inbox"))
    before = user.snapshot()
    output = hamkeep.run(*options(user), "--password-stdin", input=f"{user.password}\r\n").stdout
    assert int(re.search(r"caught (\d+) of 60 spams", output)[1]) > 45
    assert "moved 0 of 120 good messages" in output
    assert re.search(r"moved 1 of 1 unread inbox message:\n.*Still in the inbox", output)
    assert user.snapshot() == before
    assert accounts(hamkeep)[0]["dry_run"] is True


def test_account_is_added_once_to_an_existing_config(hamkeep, dovecot, dovecot_user):
    hamkeep.configure(dovecot.new_user(folders=()), keep_days=9)
    before = "# mine\n" + hamkeep.config_file.read_text()
    hamkeep.config_file.write_text(before)
    (hamkeep.home / "pw").write_text(dovecot_user.password)
    command = [*options(dovecot_user), "--password-file", "pw", "--live"]
    hamkeep.run(*command)
    after = hamkeep.config_file.read_text()
    assert set(before.splitlines()) < set(after.splitlines())
    assert accounts(hamkeep)[1]["password_file"] == str(hamkeep.home / "pw")
    assert "has this account already" in hamkeep.run(*command, status=2).stderr
    assert hamkeep.config_file.read_text() == after


@pytest.mark.parametrize(
    ("more", "status", "expected"),
    [
        (["--password-stdin"], 1, "rejected the login"),
        (["--password-stdin", "--security", "tls"], 1, "Check --port and --security"),
        (["--password-stdin", "--port", "x"], 2, "The port must be a whole number"),
        ([], 2, "give --password-file"),
    ],
)
def test_failed_run_says_why_and_leaves_no_file(hamkeep, dovecot_user, more, status, expected):
    result = hamkeep.run(*options(dovecot_user), *more, input="wrong\n", status=status)
    assert expected in result.stderr
    assert not [path for path in hamkeep.home.rglob("*") if path.is_file()]


@pytest.fixture
def draft(tmp_path):
    draft = Draft(tmp_path / "config.yaml")
    draft.set(username="me@example.org")
    return draft


def test_host_from_dns_alone_is_not_used_unseen(draft):
    with pytest.raises(UsageError, match=r"--host a\.example --port 994"):
        choose_server(draft, Dialogue(interactive=False), "me@example.org", world(records=SRV))


def test_discovered_server_is_shown_and_taken(draft, start_dovecot, capsys):
    server = start_dovecot(security="starttls")
    draft.set(ca_file=server.ca_file)
    seen = world({AUTOCONFIG: autoconfig((server.host, server.port, "STARTTLS"))})
    choose_server(draft, Dialogue(interactive=False), "me@example.org", seen)
    assert f"Found {server.host}:{server.port}, from the domain's auto" in capsys.readouterr().err
    account = draft.account
    assert (account.username, account.port, account.security) == ("me", server.port, "starttls")
