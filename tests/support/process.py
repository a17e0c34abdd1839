"""What the real IMAP servers share: a process on a loopback port, and one temporary folder."""

import os
import pwd
import shutil
import signal
import socket
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

from tests.support.servers import Accounts
from tests.support.waiting import wait_until

# Where scripts/fetch-servers unpacks them.
UNPACKED = Path(os.environ.get("HAMKEEP_SERVERS") or f"/var/tmp/hamkeep-servers-{os.geteuid()}")


class ServerProcess(Accounts):
    """Runs for the length of a `with` block. A subclass supplies `command`, which configures it."""

    host = "127.0.0.1"
    environment = None
    # Not pytest's tmp_path: "nobody" cannot enter it, and it is too long for a socket's path.
    parent_folder = "/tmp"

    def __init__(self):
        super().__init__()
        # Mail servers refuse to handle mail as root.
        self.owner = pwd.getpwnam("nobody") if os.geteuid() == 0 else pwd.getpwuid(os.geteuid())
        self._name = type(self).__name__
        self._process = None

    def __enter__(self):
        prefix = f"{self._name.lower()}-"
        self.folder = Path(tempfile.mkdtemp(prefix=prefix, dir=self.parent_folder))
        try:
            self.give_to_server(self.folder)
            with socket.create_server((self.host, 0)) as listener:
                self.port = listener.getsockname()[1]
            self.prepare()
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder, ignore_errors=True)

    def prepare(self):
        """Called once, before the first start."""

    def start(self):
        """Start, or start again with the same port and mail, and with any changed settings."""
        with self.write("server.log", "").open("a") as log:
            self._process = subprocess.Popen(
                self.command(), stdout=log, stderr=log, start_new_session=True, **self._as_owner()
            )
        wait_until(self._has_started, f"{self._name} to listen")

    def stop(self):
        """Stop at once, cutting every connection. The mail stays."""
        self.disconnect_users()
        if process := self._process:
            self._process = None
            # Sessions outlive a master that is stopped alone, and some leave its process group.
            process.send_signal(signal.SIGSTOP)
            for pid in _descendants(process.pid) if process.poll() is None else ():
                with suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
            wait_until(lambda: not self._accepts(), f"{self._name} to stop")

    def restart(self):
        self.stop()
        self.start()

    @property
    def log(self):
        return (self.folder / "server.log").read_text(errors="replace")

    def is_ready(self):
        return self._accepts()

    def run_tool(self, *command, input=""):
        subprocess.run(command, input=input, text=True, check=True, **self._as_owner())

    def write(self, name, text):
        """Put a file where the server can read it, and return its path."""
        path = self.folder / name
        path.write_text(text)
        self.give_to_server(path)
        return path

    def make_folders(self, *names):
        for name in names:
            (self.folder / name).mkdir(exist_ok=True)
            self.give_to_server(self.folder / name)

    def give_to_server(self, path):
        if os.geteuid() == 0:
            os.chown(path, self.owner.pw_uid, self.owner.pw_gid)

    def _as_owner(self):
        identity = {"user": self.owner.pw_uid, "group": self.owner.pw_gid, "extra_groups": []}
        return {"env": self.environment, "cwd": "/", **(identity if os.geteuid() == 0 else {})}

    def _has_started(self):
        if self._process.poll() is not None:
            raise RuntimeError(f"{self._name} did not start:\n{self.log}")
        return self.is_ready()

    def _accepts(self):
        with socket.socket() as probe:
            return probe.connect_ex((self.host, self.port)) == 0


def why_not_unpacked(root):
    if root.is_dir() and root.stat().st_uid == os.geteuid():
        return None
    return f"{root.name.title()} is not in {root.parent} (scripts/setup --dev needs apt-get for it)"


def environment_for(root):
    """Lets programs that are unpacked in `root` find their libraries."""
    patterns = ("lib/*-linux-*", "usr/lib/*-linux-*", "usr/lib/*-linux-*/courier*", "usr/lib")
    libraries = [str(path) for pattern in patterns for path in root.glob(pattern)]
    return {"PATH": os.defpath, "LD_LIBRARY_PATH": ":".join(libraries)}


def _descendants(pid):
    children = []
    for listing in Path(f"/proc/{pid}/task").glob("*/children"):
        with suppress(OSError):
            children += map(int, listing.read_text().split())
    return [each for child in children for each in (*_descendants(child), child)]
