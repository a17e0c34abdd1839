"""The optional extensions that hamkeep uses where they are offered, and only while they work."""

from typing import Literal, get_args

from hamkeep.daemon.imap.errors import translate_errors
from hamkeep.daemon.imap.protocol import Connection

Extension = Literal[
    "ACL", "CONDSTORE", "ENABLE", "IDLE", "MOVE", "NAMESPACE", "QUOTA", "SAVEDATE", "UIDPLUS"
]


class Extensions:
    def __init__(self, connection: Connection) -> None:
        with translate_errors("read the server's capabilities"):
            self._usable = set(filter(connection.has_capability, get_args(Extension)))
        # Each that has misbehaved on this connection, and how.
        self.given_up: dict[Extension, str] = {}

    def __contains__(self, extension: Extension) -> bool:
        return extension in self._usable

    def give_up(self, extension: Extension, cause: object) -> None:
        self._usable.discard(extension)
        self.given_up[extension] = str(cause)
