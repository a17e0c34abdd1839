"""Commands on whole folders, none of which needs the folder to be open."""

from contextlib import suppress
from functools import cached_property

from hamkeep.config.text import printable
from hamkeep.daemon.imap import replies
from hamkeep.daemon.imap.errors import CommandRefused, translate_errors
from hamkeep.daemon.imap.extensions import Extensions
from hamkeep.daemon.imap.protocol import Connection
from hamkeep.daemon.rules.folder_roles import ListedFolder


class Folders:
    def __init__(self, connection: Connection, extensions: Extensions) -> None:
        self._connection = connection
        self._extensions = extensions

    def all(self) -> list[ListedFolder]:
        foreign = self._foreign_prefixes
        with translate_errors("list the folders"):
            reply = self._connection.request("LIST", '""', '"*"', keep=("LIST",))
        return [
            ListedFolder(
                name=(name := self._connection.folder_name(wire_name)),
                delimiter=delimiter.decode(errors="replace"),
                attributes=frozenset(flag.decode(errors="replace").lower() for flag in attributes),
                foreign=name.startswith(foreign),
            )
            for attributes, delimiter, wire_name in replies.listed_folders(reply["LIST"])
        ]

    @cached_property
    def _foreign_prefixes(self) -> tuple[str, ...]:
        """Where shared folders and those of other users are."""
        if "NAMESPACE" not in self._extensions:
            return ()
        try:
            with translate_errors("ask which folders are shared"):
                reply = self._connection.request("NAMESPACE", keep=("NAMESPACE",))
                prefixes = replies.foreign_prefixes(reply["NAMESPACE"])
        except CommandRefused as error:
            self._extensions.give_up("NAMESPACE", error)
            return ()
        return tuple(map(self._connection.folder_name, prefixes))

    def create(self, folder: str) -> None:
        with translate_errors(f"create {printable(folder)}"):
            self._connection.create_folder(folder)
        with suppress(CommandRefused), translate_errors(f"subscribe to {printable(folder)}"):
            self._connection.subscribe_folder(folder)

    def append(self, folder: str, raw: bytes) -> None:
        with translate_errors(f"put a message into {printable(folder)}"):
            self._connection.append(folder, raw)

    def rights(self, folder: str) -> str | None:
        """The user's rights, as the letters of RFC 4314. None if the server does not tell."""
        if "ACL" in self._extensions:
            with suppress(CommandRefused), translate_errors("ask for your rights"):
                name = self._connection.quote(folder)
                reply = self._connection.request("MYRIGHTS", name, keep=("MYRIGHTS",))
                return replies.rights(reply["MYRIGHTS"])
        return None

    def is_full(self, folder: str) -> bool:
        if "QUOTA" in self._extensions:
            with suppress(CommandRefused), translate_errors("ask for the quota"):
                name = self._connection.quote(folder)
                reply = self._connection.request("GETQUOTAROOT", name, keep=("QUOTA",))
                return any(0 < limit <= used for used, limit in replies.quotas(reply["QUOTA"]))
        return False
