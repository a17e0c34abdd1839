"""Runs the installed `hamkeep` command, with a home folder and a config of its own."""

import json
import os
import signal
import subprocess
import sysconfig
from pathlib import Path

import yaml

from tests.support.forked import run_forked
from tests.support.user import User
from tests.support.waiting import wait_until

EXECUTABLE = Path(sysconfig.get_path("scripts")) / "hamkeep"
NOT_INHERITED = ("XDG_", "HAMKEEP_", "NOTIFY_SOCKET", "WATCHDOG_", "CREDENTIALS_", "STATE_DIR")


class Hamkeep:
    """Daemons that still run at the end of the `with` block are killed.

    With `may_fork`, `run` starts a new interpreter only if given input or a changed `env`.
    """

    def __init__(self, home, *, show_logs=True, may_fork=False):
        self.home = Path(home)
        self.home.mkdir(parents=True, exist_ok=True)
        self.config_file = self.home / ".config/hamkeep/config.yaml"
        self.state_dir = self.home / "state"
        self.env = {k: v for k, v in os.environ.items() if not k.startswith(NOT_INHERITED)}
        self.env["HOME"] = str(self.home)
        self.may_fork = may_fork
        self._usual_env = dict(self.env)
        self._show_logs = show_logs
        self._daemons = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for daemon in self._daemons:
            daemon.kill()
            if self._show_logs:
                print(daemon.log, end="")  # pytest shows it if the test failed.

    def configure(self, *accounts, **settings):
        """Write the config. An account is a `User`, or what `User.account(...)` returns."""
        self.config_file.parent.mkdir(parents=True, exist_ok=True)
        entries = [self._entry(account) for account in accounts]
        config = {"state_dir": self.state_dir, "accounts": entries, **settings}
        plain = json.loads(json.dumps(config, default=str))  # Paths become text.
        self.config_file.write_text(yaml.safe_dump(plain))
        return self.config_file

    def run(self, *arguments, status=0, input="", timeout=120):
        """Run to the end and check the exit status, unless `status` is None."""
        command = [EXECUTABLE, *map(str, arguments)]
        options = {"env": self.env, "cwd": self.home, "timeout": timeout}
        if self.may_fork and not input and self.env == self._usual_env:
            result = run_forked(command, **options)
        else:
            result = subprocess.run(command, input=input, capture_output=True, text=True, **options)
        output = f"exit status {result.returncode}\n{result.stdout}{result.stderr}"
        assert status in (None, result.returncode), output
        assert "Traceback (most recent call last)" not in result.stderr, output
        return result

    def json(self, *arguments):
        return json.loads(self.run(*arguments, "--json").stdout)

    def start(self, *arguments):
        """Start `hamkeep run` in the background, with these further arguments."""
        log_file = self.home / f"daemon-{len(self._daemons) + 1}.log"
        with log_file.open("w") as log:
            process = subprocess.Popen(
                [EXECUTABLE, "run", *map(str, arguments)],
                env=self.env,
                cwd=self.home,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        self._daemons.append(Daemon(process, log_file))
        return self._daemons[-1]

    def _entry(self, account):
        entry = account.account() if isinstance(account, User) else dict(account)
        if (password := entry.pop("password", None)) is not None:
            path = self.config_file.with_name(f"{entry['name']}.password")
            path.touch(mode=0o600)
            path.write_text(f"{password}\n")
            entry["password_file"] = path
        return entry


class Daemon:
    def __init__(self, process, log_file):
        self.process = process
        self._log_file = log_file

    @property
    def log(self):
        return self._log_file.read_text(errors="replace")

    @property
    def is_running(self):
        return self.process.poll() is None

    def wait_until(self, condition, what=None, **timing):
        """Like `wait_until`, but fails at once if the daemon has exited."""

        def holds():
            was_running = self.is_running
            result = condition()
            assert result or was_running, f"the daemon exited:\n{self.log}"
            return result

        return wait_until(holds, what or condition.__qualname__, **timing)

    def wait_for_log(self, text, **timing):
        self.wait_until(lambda: text in self.log, f"{text!r} in the log", **timing)

    def stop(self):
        """Send SIGTERM and return the exit status."""
        self.process.terminate()
        return self.process.wait(timeout=30)

    def kill(self):
        """Send SIGKILL to the daemon and its children."""
        if self.is_running:
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
