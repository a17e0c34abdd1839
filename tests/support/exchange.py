"""Microsoft 365, played. docs/providers.md gives the source of each behaviour.

- It has no CONDSTORE, and skips UIDs.
- Sizes are estimates, and a message is put into MIME anew for each folder that it is in.
- The inbox's newest message is missing from the first search that should find it.
- News can come ahead of the answer to IDLE.
- Calendar and the like are folders, whose items come as notices of an error.
- `throttle` has it refuse everything for a while.
"""

import math
import re
import time
import zlib
from email import message_from_bytes
from email.encoders import encode_base64
from email.policy import compat32
from typing import ClassVar

from tests.support.played import PlayedProvider, ProvidersUser
from tests.support.proxy import LITERAL
from tests.support.user import SEEN, USUAL_FOLDERS

NOT_MAIL = ("Calendar", "Calendar/United States holidays", "Contacts", "Sync Issues/Conflicts")
_AS_IT_CAME = compat32.clone(linesep="\r\n", max_line_length=None)


def error_notice(number):
    return (
        'MIME-Version: 1.0\nContent-Type: text/plain; charset="us-ascii"\n'
        "From: Microsoft Exchange Server\nTo: me@example.org\n"
        "Subject: Retrieval using the IMAP4 protocol failed for the following message:\n"
        f" {number}\n\nThe server couldn't retrieve the following message:\n"
    ).encode()


class ExchangeUser(ProvidersUser):
    def deliver_all(self, messages, folder="INBOX", **details):
        self.server.skip_a_uid(self.username, folder)
        return super().deliver_all(messages, folder, **details)

    def move(self, raw, source, target, **how):
        self.server.skip_a_uid(self.username, target)
        super().move(raw, source, target, **how)


class Exchange(PlayedProvider):
    user_class = ExchangeUser
    announced = "IMAP4 IMAP4rev1 SASL-IR UIDPLUS MOVE ID UNSELECT CHILDREN IDLE NAMESPACE LITERAL+"
    folder_names: ClassVar = {"Junk": "Junk Email", "Trash": "Deleted Items", "Sent": "Sent Items"}

    def __init__(self):
        super().__init__()
        self._newest_searched = {}

    def new_user(self, folders=(*USUAL_FOLDERS, *NOT_MAIL), **login):
        user = super().new_user(folders, **login)
        for number, folder in enumerate(name for name in NOT_MAIL if name in folders):
            user.deliver(error_notice(number), folder, flags=[SEEN])
        return user

    def play(self, front):
        def skip_in_target(link):
            self.skip_a_uid(link.username, link.command.split('"')[-2])

        front.act_at("UID (MOVE|COPY)", skip_in_target, times=math.inf)
        front.inject_at("IDLE", "* 0 RECENT", times=math.inf)
        front.edit(self._leave_out_the_newest)
        front.edit(_estimate_size)
        front.edit(_render_anew)

    def skip_a_uid(self, username, folder):
        with self.front.lock:  # Holds up all that passes the proxy.
            user = self.backstage(username)
            reply = user.imap.append(folder, b"Subject: skipped\r\n\r\n", [r"\Deleted"])
            user.imap.select_folder(folder)
            user.imap.expunge([int(re.search(rb"APPENDUID \d+ (\d+)", reply)[1])])

    def throttle(self, milliseconds, start_at, **when):
        """From the command `start_at` on. Returns a list that fills with the refused commands."""
        too_early, until = [], None

        def begin(link):
            nonlocal until
            until = time.monotonic() + milliseconds / 1000

        def refuse(link, tag):
            if until is None or (left := until - time.monotonic()) <= 0:
                return True
            too_early.append(link.command)
            advice = f"Suggested Backoff Time: {math.ceil(left * 1000)} milliseconds"
            return link.tell(f"{tag} NO Request is throttled. {advice}")

        self.front.act_at(start_at, begin, **when)
        self.front.add_fault("", refuse, times=math.inf)
        return too_early

    def _leave_out_the_newest(self, link, line, literal):
        if link.folder != "INBOX" or not line.startswith(b"* SEARCH"):
            return line, literal
        newest = max(map(int, line.split()[2:]), default=0)
        # What the very first search finds has been there for long.
        before = self._newest_searched.setdefault(link.username, newest)
        if newest > before:
            self._newest_searched[link.username] = newest
            line = re.sub(rb" \d+\r\n", b"\r\n", line)
        return line, literal


def _estimate_size(link, line, literal):
    def estimate(match):
        return b"RFC822.SIZE %d" % (int(match[1]) * 3 + zlib.crc32(link.folder.encode()) % 500)

    return re.sub(rb"RFC822\.SIZE (\d+)", estimate, line), literal


def _render_anew(link, line, literal):
    """Outside the inbox: another boundary, and the text in base64."""
    if b"BODY[]" not in line or link.folder == "INBOX" or not literal:
        return line, literal
    message = message_from_bytes(literal)
    for number, part in enumerate(message.walk()):
        if part.is_multipart():
            part.set_boundary(f"_{number:03}_{zlib.crc32(link.folder.encode()):X}_")
        else:
            part.set_payload(part.get_payload(decode=True))
            del part["Content-Transfer-Encoding"]
            encode_base64(part)
    literal = message.as_bytes(policy=_AS_IT_CAME)
    return LITERAL.sub(b"{%d}\r\n" % len(literal), line), literal
