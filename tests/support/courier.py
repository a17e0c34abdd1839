"""A private Courier. It has no MOVE or CONDSTORE, and its IDLE looks for changes once a second."""

import time

from tests.support.process import UNPACKED, ServerProcess, environment_for, why_not_unpacked

ROOT = UNPACKED / "courier"
# Debian's default.
CAPABILITIES = (
    "IMAP4rev1 UIDPLUS CHILDREN NAMESPACE THREAD=ORDEREDSUBJECT THREAD=REFERENCES SORT QUOTA IDLE"
)
# Courier's own login needs a system daemon. This does what it does, and then runs the real imapd.
LOGIN = r"""#!/bin/sh
printf '* OK Courier-IMAP ready.\r\n'
while read -r tag command name password; do
    case $command in
        CAPABILITY*) printf '* CAPABILITY %s\r\n%s OK Done\r\n' "$IMAP_CAPABILITY" "$tag" ;;
        LOGIN)
            home=$HOMES/$name
            if [ "$password" = "$(cat "$home/password")" ] && cd "$home"; then
                IMAPLOGINTAG=$tag AUTHENTICATED=$name MAILDIR=Maildir exec "$IMAPD" Maildir 2>&3
            fi
            printf '%s NO Login failed.\r\n' "$tag"
            ;;
        *) printf '%s NO Log in first.\r\n' "$tag" ;;
    esac
done 3>>"$HOMES/server.log"
"""


class Courier(ServerProcess):
    prefix = "INBOX."
    has_move = False

    @staticmethod
    def why_unavailable():
        return why_not_unpacked(ROOT)

    def prepare(self):
        self.environment = environment_for(ROOT) | {
            "HOMES": str(self.folder),
            "IMAPD": str(ROOT / "usr/bin/imapd"),
            "IMAP_CAPABILITY": CAPABILITIES,
            "IMAP_IDLE_TIMEOUT": "1",
            "IMAP_MAILBOX_SANITY_CHECK": "0",
            "IMAP_KEYWORDS": "1",
            "IMAP_USELOCKS": "0",  # Each lock would wait a second for a daemon that is not there.
        }
        self.write("login", LOGIN).chmod(0o755)

    def command(self):
        options = [f"-address={self.host}", "-nodnslookup", "-noidentlookup", "-maxperip=40"]
        return [ROOT / "usr/sbin/couriertcpd", *options, str(self.port), self.folder / "login"]

    def add_user(self, username, password):
        maildir = f"{username}/Maildir"
        self.make_folders(username, maildir, *(f"{maildir}/{n}" for n in ("cur", "new", "tmp")))
        # As it stands at the end of a LOGIN command.
        self.write(f"{username}/password", f'"{password}"\r')

    def deliver(self, user, raw, folder):
        """As a mail server does, behind the IMAP server's back."""
        self.write(f"{self._maildir(user, folder)}/new/{time.time()}.test", raw.decode())

    def _maildir(self, user, folder):
        return f"{user.username}/Maildir/{folder.removeprefix('INBOX')}"

    def renumber(self, user, folder):
        new_validity = user.uidvalidity(folder) + 1
        user.disconnect()
        # The format's version, UIDVALIDITY and the next UID. The lines of the messages are gone.
        self.write(f"{self._maildir(user, folder)}/courierimapuiddb", f"1 {new_validity} 1\n")
