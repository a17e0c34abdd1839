"""A private Dovecot on a loopback port, with everything it writes in one temporary folder."""

import base64
import grp
import os
import pwd
import shutil
import signal
import socket
import ssl
import subprocess
import tempfile
import time
import uuid
from contextlib import suppress
from functools import cache
from pathlib import Path

import trustme
from imapclient import imap_utf7
from jinja2 import StrictUndefined, Template

from tests.support.servers import Accounts
from tests.support.waiting import wait_until

BINARY = shutil.which("dovecot") or shutil.which("dovecot", path="/usr/sbin:/usr/local/sbin")
SPECIAL_USE = {name: name for name in ("Junk", "Trash", "Sent", "Drafts", "Archive")}


@cache
def why_unavailable():
    """Why Dovecot cannot be used on this machine, or None."""
    if not BINARY:
        return "Dovecot is not installed (Debian: dovecot-imapd)"
    version = subprocess.check_output([BINARY, "--version"], text=True).split()[0]
    if not version.startswith("2.3."):
        return f"the test server's settings are for Dovecot 2.3, and this is {version}"
    return None


class Dovecot(Accounts):
    """Runs for the length of a `with` block.

    security: "none", "tls" or "starttls"; the certificate is signed by `ca_file`.
    capabilities: what to announce after login, such as "IMAP4rev1 IDLE UIDPLUS".
    prefix: "INBOX." puts all folders below the inbox. Otherwise the separator is "/".
    special_use: the folder for each attribute, such as {"Junk": "Bulk"}; {} for none.
    quota: a rule for each user, such as "storage=100K" or "messages=5".
    settings: more lines for dovecot.conf. They come last, so they override.
    """

    host = "127.0.0.1"

    def __init__(
        self,
        *,
        security="none",
        capabilities=None,
        prefix="",
        special_use=SPECIAL_USE,
        quota=None,
        settings="",
    ):
        super().__init__()
        self.security = security
        self.capabilities = capabilities
        self.prefix = prefix
        self.special_use = special_use
        self.quota = quota
        self.settings = settings
        # Dovecot refuses to handle mail as root.
        self._owner = pwd.getpwnam("nobody") if os.geteuid() == 0 else pwd.getpwuid(os.geteuid())
        self._process = None

    def __enter__(self):
        # Not pytest's tmp_path: "nobody" cannot enter it, and it is too long for a socket's path.
        self.folder = Path(tempfile.mkdtemp(prefix="dovecot-", dir="/tmp"))
        try:
            self._give_to_server(self.folder)
            self.port = _free_port(self.host)
            if self.security != "none":
                self._issue_certificate()
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder, ignore_errors=True)

    def start(self):
        """Start, or start again with the same port and mail, and with any changed settings."""
        template = Path(__file__).with_name("dovecot.conf.j2").read_text()
        config = Template(template, undefined=StrictUndefined).render(
            server=self, owner=self._owner.pw_name, group=grp.getgrgid(self._owner.pw_gid).gr_name
        )
        identity = {"user": self._owner.pw_uid, "group": self._owner.pw_gid, "extra_groups": []}
        with self.write("dovecot.log", "").open("a") as log:
            self._process = subprocess.Popen(
                [BINARY, "-F", "-c", self.write("dovecot.conf", config)],
                stdout=log,
                stderr=log,
                start_new_session=True,
                **(identity if os.geteuid() == 0 else {}),
            )
        wait_until(self._is_listening, "Dovecot to listen")

    def stop(self):
        """Stop at once, cutting every connection. The mail stays."""
        self.disconnect_users()
        if process := self._process:
            self._process = None
            # The whole group, since sessions outlive a master that is stopped alone.
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
            wait_until(lambda: not _accepts(self.host, self.port), "Dovecot to stop")
            (self.folder / "run/master.pid").unlink(missing_ok=True)

    def restart(self):
        self.stop()
        self.start()

    @property
    def log(self):
        return (self.folder / "dovecot.log").read_text(errors="replace")

    def write(self, name, text):
        """Put a file where the server can read it, and return its path."""
        path = self.folder / name
        path.write_text(text)
        self._give_to_server(path)
        return path

    def add_user(self, username, password):
        """Create an account, or change its password."""
        encoded = base64.b64encode(password.encode()).decode()
        # A file for each user, because Dovecot rereads a known file at most once a second.
        self.write(f"{username}.passwd", f"{username}:{{PLAIN.base64}}{encoded}\n")

    def fill(self, user, folder, messages, *, seen=True, newest=None, seconds_apart=60):
        """Write a list of messages, oldest first, straight to disk: far quicker than APPEND."""
        user.count(folder)  # Has Dovecot create the Maildir.
        cur = self._maildir(user, folder) / "cur"
        newest = newest.timestamp() if newest else time.time()
        batch = uuid.uuid4().hex
        for number, raw in enumerate(messages, 1):
            date = int(newest - (len(messages) - number) * seconds_apart)
            path = cur / f"{date}.{batch}-{number:09}:2,{'S' if seen else ''}"
            path.write_bytes(raw)
            os.utime(path, (date, date))
            self._give_to_server(path)
        user.count(folder)  # Has Dovecot index them now, rather than inside a measurement.

    def renumber(self, user, folder):
        before = user.uidvalidity(folder)

        def forget_uids():
            user.disconnect()
            maildir = self._maildir(user, folder)
            for path in [*maildir.glob("dovecot.index*"), maildir / "dovecot-uidlist"]:
                path.unlink(missing_ok=True)
            return user.uidvalidity(folder) != before

        # A session that has the folder open may write the old numbers back.
        wait_until(forget_uids, "a new UIDVALIDITY")

    def _maildir(self, user, folder):
        root = self.folder / "mail" / user.username
        if folder == "INBOX":
            return root
        name = imap_utf7.encode(folder.removeprefix(self.prefix)).decode()
        return root / f".{name.replace('/', '.')}"

    def _issue_certificate(self):
        authority = trustme.CA()
        certificate = authority.issue_cert(self.host, "localhost")
        self.write("server.pem", certificate.private_key_and_cert_chain_pem.bytes().decode())
        self.ca_file = self.write("ca.pem", authority.cert_pem.bytes().decode())
        self.ssl_context = ssl.create_default_context(cafile=self.ca_file)

    def _give_to_server(self, path):
        if os.geteuid() == 0:
            os.chown(path, self._owner.pw_uid, self._owner.pw_gid)

    def _is_listening(self):
        if self._process.poll() is not None:
            raise RuntimeError(f"Dovecot did not start:\n{self.log}")
        return "starting up" in self.log and _accepts(self.host, self.port)


def _accepts(host, port):
    with socket.socket() as probe:
        return probe.connect_ex((host, port)) == 0


def _free_port(host):
    with socket.create_server((host, 0)) as listener:
        return listener.getsockname()[1]
