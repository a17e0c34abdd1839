"""What all the IMAP servers have in common, and the embedded one's side of it."""

from hamkeep.cli.demo.server import EmbeddedServer
from tests.support.user import USUAL_FOLDERS, User


class Accounts:
    """Hands out users. The server supplies `add_user`."""

    security = "none"
    ssl_context = None
    ca_file = None
    prefix = ""
    has_move = True
    can_renumber_inbox = True
    user_class = User

    def __init__(self):
        super().__init__()
        self._users = []

    def new_user(self, folders=USUAL_FOLDERS, *, username=None, password="made-up-password"):
        """A fresh account with an empty inbox and these folders, below the server's prefix."""
        username = username or f"user{len(self._users) + 1}@example.org"
        user = self.user_class(self, username, password)
        self._users.append(user)
        self.add_user(user.username, password)
        for folder in folders:
            self.create_folder(user, self.name_of(folder))
        return user

    def name_of(self, folder):
        """What this server calls one of the `USUAL_FOLDERS`, or any other."""
        return self.prefix + folder

    def create_folder(self, user, name):
        user.create_folder(name)

    def disconnect_users(self):
        for user in self._users:
            user.disconnect()

    @staticmethod
    def why_unavailable():
        """Why the server cannot be used on this machine, or None."""


class Pymap(Accounts, EmbeddedServer):
    """Has MOVE, UIDPLUS and IDLE, but neither CONDSTORE nor SPECIAL-USE."""

    def renumber(self, user, folder):
        # The rename would take subfolders along, so they are put back.
        children = [name for name in user.folders() if name.startswith(f"{folder}/")]
        user.rename_folder(folder, "Renumbering")
        user.disconnect()
        if folder != "INBOX":
            user.create_folder(folder)
        for child in children:
            user.rename_folder("Renumbering" + child.removeprefix(folder), child)
        user.move_all("Renumbering", folder)
        user.delete_folder("Renumbering")

    def restart(self):
        """Its mail is in memory, so all that a client would notice is done: the hang-up."""
        self.disconnect_users()
        for writer in list(self._sessions.values()):
            self._loop.call_soon_threadsafe(writer.transport.abort)
