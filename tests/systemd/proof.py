"""The story that `scripts/prove-systemd` plays, as root, inside its throwaway container."""

import json
import pwd
import shutil
import subprocess
import sys
from pathlib import Path

from hamkeep.cli.demo.mail import MadeUpMail
from tests.support.dovecot import Dovecot
from tests.support.waiting import wait_until

PATIENCE = {"timeout": 120, "interval": 0.5}
CONFIG = Path("/etc/hamkeep/config.yaml")
STATE = Path("/var/lib/hamkeep")


def run(*command, status=0, input=None):
    result = subprocess.run(command, input=input, capture_output=True, text=True, cwd="/")
    assert status in (None, result.returncode), f"{command}:\n{result.stdout}{result.stderr}"
    return result.stdout.strip()


def passed(what):
    print(f"ok  {what}")


class Owner:
    """Somebody with a mailbox and a hamkeep of their own."""

    def __init__(self, name, server):
        entry = pwd.getpwnam(name)
        self.home = Path(entry.pw_dir)
        self.scope = "--system" if name == "root" else "--user"
        self._as_user = ["runuser", "-u", name, "--", "env"]
        self._as_user += [f"XDG_RUNTIME_DIR=/run/user/{entry.pw_uid}"]
        self.mailbox = server.new_user()
        self.mail = MadeUpMail(recipient=self.mailbox.username)

    def run(self, *command, **options):
        return run(*self._as_user, *command, **options)

    def hamkeep(self, *arguments, **options):
        return self.run(self.home / "venv/bin/hamkeep", *arguments, **options)

    def systemctl(self, *arguments):
        return self.run("systemctl", self.scope, *arguments, "hamkeep")

    def unit(self, name):
        return self.systemctl("show", "--value", "-p", name)

    def init(self, name="home"):
        server = self.mailbox.server
        ca_file = shutil.copy(server.ca_file, self.home)
        self.hamkeep(
            *("init", "--live", "--name", name, "--address", self.mailbox.username),
            *("--host", server.host, "--port", str(server.port), "--ca-file", ca_file),
            "--password-stdin",
            input=self.mailbox.password,
        )

    def fill(self):
        self.mailbox.deliver_all([self.mail.ham() for _ in range(150)], "Archive")
        self.mailbox.deliver_all([self.mail.spam() for _ in range(80)], "Junk")

    def await_model(self):
        def summary():
            return json.loads(self.hamkeep("status", "--json", status=None))["accounts"][0]["model"]

        wait_until(summary, "a model", **PATIENCE)

    def see_spam_moved(self):
        """Returns one that was moved. So small a model lets the odd spam through."""
        ham = self.mailbox.deliver(self.mail.ham())
        spams = self.mailbox.deliver_all([self.mail.spam() for _ in range(5)])
        moved = wait_until(
            lambda: [spam for spam in spams if self.mailbox.where(spam) == ["Junk"]], **PATIENCE
        )
        assert self.mailbox.where(ham) == ["INBOX"]
        return moved[0]


def prove_system_service(server):
    root = Owner("root", server)
    root.init()
    print(root.hamkeep("service", "install"))
    assert (root.unit("ActiveState"), root.unit("UID")) == ("active", str(STATE.stat().st_uid))
    assert root.unit("UID") != "0"
    run("systemd-analyze", "security", "--threshold=15", "hamkeep.service")
    passed(run("systemd-analyze", "security", "hamkeep.service").splitlines()[-1])

    root.fill()
    root.await_model()
    passed("the service trains its first model under the hardening")
    spam = root.see_spam_moved()
    passed("it filters")
    wait_until(lambda: root.unit("StatusText") == "1 of 1 account connected", **PATIENCE)
    fed_at = root.unit("WatchdogTimestampMonotonic")
    wait_until(lambda: root.unit("WatchdogTimestampMonotonic") != fed_at, **PATIENCE)
    passed("it reports its status and feeds the watchdog")

    prove_commands(root, spam)
    prove_reload(root)

    root.systemctl("kill", "--signal=KILL")
    wait_until(lambda: root.unit("NRestarts") == "1", "a restart", **PATIENCE)
    root.see_spam_moved()
    passed("after a kill it is restarted and filters")
    root.systemctl("stop")
    assert (root.unit("Result"), root.unit("ExecMainStatus")) == ("success", "0")
    assert root.mailbox.password not in run("journalctl", "-u", "hamkeep")
    passed("it stops cleanly, with no password in the journal")

    root.hamkeep("service", "uninstall")
    assert root.unit("LoadState") == "not-found"
    passed("it is uninstalled")


def prove_commands(root, spam):
    root.hamkeep("undo", "--since", "1d", "--yes")
    assert root.mailbox.where(spam) == ["INBOX"]
    print(root.hamkeep("doctor"))
    assert owners_after_root_trains(root, STATE) == {"hamkeep"}
    passed("root's undo, doctor and preview work, and all state stays the service's")

    pid = root.unit("MainPID")
    root.hamkeep("block", "pest.example")
    blocked = root.mailbox.deliver(root.mail.ham(sender="desk@pest.example"))
    wait_until(lambda: root.mailbox.where(blocked) == ["Junk"], **PATIENCE)
    assert (root.unit("MainPID"), CONFIG.owner(), CONFIG.group()) == (pid, "root", "hamkeep")
    passed("root's block takes effect with no reload")

    first, root.mailbox = root.mailbox, root.mailbox.server.new_user()
    root.init("second")
    root.mailbox = first
    assert "service install" in root.hamkeep("doctor", status=1)
    root.hamkeep("service", "install")
    wait_until(lambda: root.unit("StatusText") == "2 of 2 accounts connected", **PATIENCE)
    passed("a second account is added")


def owners_after_root_trains(owner, state, *options):
    """With the service stopped, so that the new model is certain to be root's work."""
    model = state / "home/model.npz"
    owner.systemctl("stop")
    model.unlink()
    run("/root/venv/bin/hamkeep", "preview", *options)
    assert model.exists()
    owner.systemctl("start")
    return {path.owner() for path in state.rglob("*")}


def prove_reload(root):
    good, pid = CONFIG.read_text(), root.unit("MainPID")
    for text, logged in [(good + "nonsense: 1\n", "kept the old config"), (good, "reloaded the")]:
        CONFIG.write_text(text)
        root.systemctl("reload")
        wait_until(lambda line=logged: line in run("journalctl", "-u", "hamkeep"), **PATIENCE)
        root.see_spam_moved()
    assert root.unit("MainPID") == pid
    errors = run("journalctl", "-u", "hamkeep", "--priority=err", "--output=cat")
    assert "\nhamkeep: kept the old config" in f"\n{errors}" and "reloaded the" not in errors
    passed("it reloads, and a bad config leaves the old one running")


def prove_user_service(server):
    run("useradd", "--create-home", "ordinary")
    run("loginctl", "enable-linger", "ordinary")
    user = Owner("ordinary", server)
    user.run("python3", "-m", "venv", user.home / "venv")
    user.run(user.home / "venv/bin/pip", "install", "--no-index", "-f", "/proof/wheels", "hamkeep")
    user.init()
    print(user.hamkeep("service", "install"))
    user.fill()
    user.await_model()
    user.see_spam_moved()
    assert "the user service is running" in user.hamkeep("doctor")
    passed("an ordinary user's service trains and filters")

    state, config = user.home / ".local/state/hamkeep", user.home / ".config/hamkeep/config.yaml"
    assert owners_after_root_trains(user, state, "--config", config) == {"ordinary"}
    passed("root can work on that user's state, which stays theirs")
    user.hamkeep("service", "uninstall")
    assert user.unit("LoadState") == "not-found"
    passed("it is uninstalled")

    for folder in (CONFIG.parent, STATE):
        shutil.rmtree(folder)
    run(user.home / "venv/bin/hamkeep", "service", "install", "--config", config)
    assert (STATE / "home/model.npz").owner() == "hamkeep"
    user.see_spam_moved()
    assert "sudo" in user.run("sh", "-c", "~/venv/bin/hamkeep status 2>&1", status=2)
    passed("root turns that user's set-up into a system service, which filters")


if __name__ == "__main__":
    if not Path("/proof/wheels").exists():
        sys.exit("This installs services and users. Run it through scripts/prove-systemd.")
    with Dovecot(security="tls") as dovecot:
        try:
            prove_system_service(dovecot)
            prove_user_service(dovecot)
            passed("all of it")
        except BaseException:
            print(run("journalctl", "--lines=40", "--identifier=hamkeep"))
            raise
