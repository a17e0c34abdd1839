"""A private Dovecot on a loopback port, with everything it writes in one temporary folder."""

import base64
import grp
import os
import shutil
import ssl
import subprocess
import time
import uuid
from functools import cache
from pathlib import Path

import trustme
from imapclient import imap_utf7
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from tests.support.process import ServerProcess
from tests.support.waiting import wait_until

BINARY = shutil.which("dovecot") or shutil.which("dovecot", path="/usr/sbin:/usr/local/sbin")
TEMPLATES = Environment(loader=FileSystemLoader(Path(__file__).parent), undefined=StrictUndefined)
SPECIAL_USE = {name: name for name in ("Junk", "Trash", "Sent", "Drafts", "Archive")}


@cache
def version():
    """Such as "2.3"."""
    return subprocess.check_output([BINARY, "--version"], text=True)[:3]


class Dovecot(ServerProcess):
    """Runs for the length of a `with` block.

    security: "none", "tls" or "starttls"; the certificate is signed by `ca_file`.
    capabilities: what to announce after login, such as "IMAP4rev1 IDLE UIDPLUS".
    prefix: "INBOX." puts all folders below the inbox. Otherwise the separator is "/".
    special_use: the folder for each attribute, such as {"Junk": "Bulk"}; {} for none.
    quota: a rule for each user, such as "storage=100K" or "messages=5".
    rights: a limit on each user's rights to a folder, such as "INBOX owner lr".
    token_check: the URL that checks XOAUTH2 tokens, which are then the only way to log in.
    settings: more lines for dovecot.conf. They come last, so they override.
    """

    def __init__(
        self,
        *,
        security="none",
        capabilities=None,
        prefix="",
        special_use=SPECIAL_USE,
        quota=None,
        rights=None,
        token_check=None,
        settings="",
    ):
        super().__init__()
        self.security = security
        self.capabilities = capabilities
        self.prefix = prefix
        self.special_use = special_use
        self.quota = quota
        self.rights = rights
        self.token_check = token_check
        self.settings = settings

    @staticmethod
    def why_unavailable():
        if not BINARY:
            return "Dovecot is not installed (Debian: dovecot-imapd)"
        if version() not in ("2.3", "2.4"):
            return f"the tests' settings are for Dovecot 2.3 and 2.4, and this is {version()}"
        return None

    def prepare(self):
        if self.security != "none":
            self._issue_certificate()

    def command(self):
        (self.folder / "run/master.pid").unlink(missing_ok=True)
        config = TEMPLATES.get_template("dovecot.conf.j2").render(
            server=self,
            version=version(),
            owner=self.owner.pw_name,
            group=grp.getgrgid(self.owner.pw_gid).gr_name,
        )
        return [BINARY, "-F", "-c", self.write("dovecot.conf", config)]

    def is_ready(self):
        return "starting up" in self.log and super().is_ready()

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
            self.give_to_server(path)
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
