"""Gmail, played. docs/providers.md gives the source of each behaviour.

- A folder is a label. A message is in All Mail and under each of its labels, with one set of flags.
- Deleting from a label only takes the label off: the message stays in All Mail.
- Spam and Trash are outside All Mail, and a message that enters either loses its other labels.
- Starred is a view of the flagged messages.
"""

import math
import threading
from collections import defaultdict
from functools import wraps
from typing import ClassVar

from tests.support.played import PlayedProvider, ProvidersUser
from tests.support.user import DELETED, FLAGGED, USUAL_FOLDERS, User

ALL_MAIL, STARRED = "[Gmail]/All Mail", "[Gmail]/Starred"
SPAM, TRASH = OUTSIDE = "[Gmail]/Spam", "[Gmail]/Trash"


def _then_relabel(act):
    @wraps(act)
    def act_and_relabel(user, *arguments, **details):
        with user.server.lock:
            result = act(user, *arguments, **details)
            user.server.relabel(user.username)
        return result

    return act_and_relabel


class GmailUser(ProvidersUser):
    deliver_all = _then_relabel(User.deliver_all)
    move = _then_relabel(User.move)
    copy = _then_relabel(User.copy)
    flag = _then_relabel(User.flag)
    unflag = _then_relabel(User.unflag)
    delete = _then_relabel(User.delete)
    purge = _then_relabel(User.purge)

    def where(self, raw):
        """Its labels, or All Mail if it has none."""
        with self.server.lock:
            folders = super().where(raw)
        return [name for name in folders if name not in (ALL_MAIL, STARRED)] or folders


class Gmail(PlayedProvider):
    user_class = GmailUser
    announced = (
        "IMAP4rev1 UNSELECT IDLE NAMESPACE ID CHILDREN UIDPLUS ENABLE MOVE CONDSTORE ESEARCH "
        "LIST-EXTENDED LIST-STATUS SPECIAL-USE"
    )
    folder_names: ClassVar = {
        "Junk": SPAM,
        "Trash": TRASH,
        "Sent": "[Gmail]/Sent Mail",
        "Drafts": "[Gmail]/Drafts",
        "All": ALL_MAIL,
        "Flagged": STARRED,
    }

    def __init__(self):
        super().__init__()
        self.lock = threading.RLock()
        # For each account: each message's flags in each folder, as they were last left.
        self._settled = defaultdict(dict)

    def name_of(self, folder):
        return super().name_of("All" if folder == "Archive" else folder)

    def new_user(self, folders=USUAL_FOLDERS, **login):
        return super().new_user([*folders, "Flagged"], **login)

    def play(self, front):
        changes = "APPEND|UID (MOVE|COPY|STORE|EXPUNGE)"
        front.act_at(changes, lambda link: self.relabel(link.username), after=True, times=math.inf)

    def relabel(self, username):
        """Draw the consequences of what has changed since the last call."""
        with self.lock:
            user, settled = self.backstage(username), self._settled[username]
            places = defaultdict(dict)
            for folder in user.folders():
                for uid, stored in user.messages(folder).items():
                    places[stored.raw][folder] = uid, stored
            additions = defaultdict(list)
            for raw, held in places.items():
                folders, flags = _consequences(held, *settled.get(raw, (set(), None)))
                settled[raw] = folders, flags
                for folder, (uid, stored) in held.items():
                    if folder not in folders or stored.flags != flags:
                        user.imap.select_folder(folder)
                        user.imap.set_flags([uid], sorted(flags) if folder in folders else DELETED)
                        user.imap.expunge([uid])
                date = next(iter(held.values()))[1].date
                for folder in folders - held.keys():
                    additions[folder].append((raw, sorted(flags), date))
            for folder, messages in additions.items():
                for message in messages:
                    user.imap.append(folder, *message)


def _consequences(held, folders_before, flags_before):
    """The folders that a message belongs in, and its flags."""
    all_flags = [stored.flags - {DELETED} for _, stored in held.values()]
    flags = next((each for each in all_flags if each != flags_before), flags_before)
    folders = {name for name, (_, stored) in held.items() if DELETED not in stored.flags}
    entered = folders - folders_before
    if outside := (entered or folders).intersection(OUTSIDE):
        return outside, flags
    views = {ALL_MAIL, STARRED} if FLAGGED in flags else {ALL_MAIL}
    return folders - {*OUTSIDE, STARRED} | views, flags
