"""A hosted provider, played by a Dovecot behind a proxy that gives it the provider's habits.

Only hamkeep goes through the proxy. The user acts on the Dovecot directly, and so sees the mail as
it is stored.
"""

from typing import ClassVar

from tests.support.dovecot import Dovecot
from tests.support.proxy import FaultProxy
from tests.support.user import User


class ProvidersUser(User):
    def account(self, **settings):
        return super().account(**{"port": self.server.front.port, **settings})


class PlayedProvider(Dovecot):
    """A subclass names its folders, and sets up the proxy in `play`."""

    user_class = ProvidersUser
    announced = ""
    folder_names: ClassVar = {}

    def __init__(self):
        super().__init__(capabilities=self.announced, special_use=self.folder_names)
        self._backstage = {}

    def __enter__(self):
        super().__enter__()
        self.front = FaultProxy(self).__enter__()
        self.play(self.front)
        return self

    def __exit__(self, *_):
        if front := self.__dict__.pop("front", None):
            front.__exit__()
        super().__exit__()

    def name_of(self, folder):
        return self.folder_names.get(folder, folder)

    def backstage(self, username):
        """The provider's own connection to an account."""
        if username not in self._backstage:
            user = next(user for user in self._users if user.username == username)
            self._backstage[username] = User(self, username, user.password)
        return self._backstage[username]

    def renumber(self, user, folder):
        self.disconnect_users()
        super().renumber(user, folder)

    def disconnect_users(self):
        super().disconnect_users()
        for user in self._backstage.values():
            user.disconnect()
