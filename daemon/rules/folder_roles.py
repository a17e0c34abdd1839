"""Which folder is for what. Pure: from the server's list and the config."""

import difflib
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from hamkeep.config.errors import HamkeepError
from hamkeep.config.schema import Account
from hamkeep.config.text import printable
from hamkeep.daemon.records.folders import INBOX, Role
from hamkeep.daemon.rules.folder_names import (
    CALENDAR,
    CONTACTS,
    JUNK_FOR_WANT_OF_ANOTHER,
    NEVER_READ,
    OTHER_GROUPWARE,
    WELL_KNOWN,
)

_ATTRIBUTES: dict[Role, str] = {
    "junk": "\\junk",
    "trash": "\\trash",
    "sent": "\\sent",
    "archive": "\\archive",
    "all": "\\all",
}
_UNSELECTABLE = {"\\noselect", "\\nonexistent"}
# Drafts, and views whose messages all stand in other folders too.
_UNREAD_ATTRIBUTES = {"\\drafts", "\\flagged", "\\important"}
_PERSONAL_ROOTS = {"inbox", "[gmail]", "[google mail]"}


class MissingFolder(HamkeepError):
    pass


@dataclass(frozen=True)
class ListedFolder:
    """A line of the server's reply to LIST. `foreign`: shared, or another user's."""

    name: str
    delimiter: str = "/"
    attributes: frozenset[str] = frozenset()
    foreign: bool = False

    @property
    def bare_name(self) -> str:
        """In lower case, and without a prefix such as `INBOX.`."""
        name = self.name.casefold()
        root, _, rest = name.partition(self.delimiter or "\0")
        return rest if rest and root in _PERSONAL_ROOTS else name

    @property
    def top_name(self) -> str:
        """The bare name of the top folder that this one is, or lies below."""
        return self.bare_name.partition(self.delimiter or "\0")[0]

    def is_below(self, parent: str) -> bool:
        return bool(self.delimiter) and self.name.startswith(parent + self.delimiter)


@dataclass(frozen=True)
class FolderRoles:
    roles: dict[str, Role]
    junk: str
    unsure: str | None

    def named(self, *roles: Role) -> list[str]:
        return [name for name, role in self.roles.items() if role in roles]


def assign_roles(
    listed: Sequence[ListedFolder], account: Account, known_junk: Collection[str] = ()
) -> FolderRoles:
    """`known_junk` are folders that served as Junk before, perhaps under another name."""
    folders = [folder for folder in listed if folder.attributes.isdisjoint(_UNSELECTABLE)]
    own = [folder for folder in folders if not folder.foreign and folder.name.upper() != INBOX]
    settings = account.folders
    configured: dict[Role, str | None] = {
        "archive": settings.archive,
        "sent": settings.sent,
        "trash": settings.trash,
        "junk": settings.junk,
        "unsure": settings.unsure,
    }
    named = {role: _resolve(name, folders, role) for role, name in configured.items() if name}
    roles = _roles_of(own, named, known_junk, _groupware(listed))
    junk = named.get("junk") or _find_junk(own, roles)
    roles[junk] = "junk"
    roles |= {_resolve(name, folders, "filter"): "filtered" for name in settings.filter}
    roles |= {_resolve(name, folders, "honeypots"): "honeypot" for name in settings.honeypots}
    for name in settings.ignore:
        ignored = find_folder(name, listed)
        for folder in folders:
            if ignored and (folder.name == ignored or folder.is_below(ignored)):
                roles.pop(folder.name, None)
    if roles.get(junk) != "junk" or junk.upper() == INBOX or junk == named.get("unsure"):
        raise MissingFolder(
            f"{printable(junk)} is the Junk folder, so it cannot also be the inbox, filtered, "
            "ignored, a honeypot or the unsure folder. Check `folders` in the config."
        )
    roles = {name: role for name, role in roles.items() if name.upper() != INBOX}
    roles[INBOX] = "filtered"
    if account.honeypot:
        roles = {name: "honeypot" for name, role in roles.items() if role in ("filtered", "junk")}
    return FolderRoles(roles, junk, named.get("unsure"))


def find_folder(name: str, folders: Sequence[ListedFolder]) -> str | None:
    """The server's name for a folder that the user wrote in any case, with `/` and no prefix."""
    if any(folder.name == name for folder in folders):
        return name
    for folder in folders:
        spellings = {folder.name.casefold(), folder.bare_name}
        spellings |= {spelling.replace(folder.delimiter or "/", "/") for spelling in spellings}
        if name.casefold() in spellings:
            return folder.name
    return None


def _resolve(name: str, folders: Sequence[ListedFolder], key: str) -> str:
    found = find_folder(name, folders)
    if found is not None:
        return found
    nearest = difflib.get_close_matches(name, [folder.name for folder in folders], n=1)
    hint = f"Did you mean {printable(nearest[0])!r}?" if nearest else "Create it, or mend the name."
    raise MissingFolder(f"the server has no folder {name!r} (folders.{key} in the config). {hint}")


def _groupware(listed: Sequence[ListedFolder]) -> set[str]:
    """The top folders that hold no mail. Alone, such a name is just somebody's folder."""
    names = {folder.top_name for folder in listed}
    calendar, contacts, others = map(names.intersection, (CALENDAR, CONTACTS, OTHER_GROUPWARE))
    is_groupware = (calendar and contacts) or ((calendar or contacts) and len(others) > 1)
    return calendar | contacts | others if is_groupware else set()


def _roles_of(
    folders: Sequence[ListedFolder],
    named: dict[Role, str],
    known_junk: Collection[str],
    groupware: Collection[str],
) -> dict[str, Role]:
    special = {folder.name: role for folder in folders if (role := _special_role(folder))}
    special |= {name: role for role, name in named.items()}
    read = [
        folder
        for folder in folders
        if folder.bare_name not in NEVER_READ
        and folder.attributes.isdisjoint(_UNREAD_ATTRIBUTES)
        and folder.top_name not in groupware
    ]
    for folder in read:
        if folder.name in known_junk and _inherited_role(folder, special) == "ordinary":
            special.setdefault(folder.name, "junk")
    return {folder.name: _inherited_role(folder, special) for folder in read} | special


def _find_junk(folders: Sequence[ListedFolder], roles: dict[str, Role]) -> str:
    by_attribute = [folder.name for folder in folders if _ATTRIBUTES["junk"] in folder.attributes]
    usual_names = WELL_KNOWN["junk"] + JUNK_FOR_WANT_OF_ANOTHER
    by_name = [f.name for name in usual_names for f in folders if f.bare_name == name]
    renamed = sorted((name for name, role in roles.items() if role == "junk"), key=len)
    if candidates := by_attribute + by_name + renamed:
        return candidates[0]
    names = printable(", ".join(folder.name for folder in folders)) or "only the inbox"
    raise MissingFolder(
        "found no Junk folder. Create one named Junk in your mail client, or name yours as "
        f"folders.junk in the config. The server has: {names}."
    )


def _special_role(folder: ListedFolder) -> Role | None:
    by_attribute = (role for role, flag in _ATTRIBUTES.items() if flag in folder.attributes)
    by_name = (role for role, names in WELL_KNOWN.items() if folder.bare_name in names)
    return next(by_attribute, None) or next(by_name, None)


def _inherited_role(folder: ListedFolder, special: dict[str, Role]) -> Role:
    """A folder below Junk is Junk too, and so for Trash, Sent and Archive."""
    return next((role for name, role in special.items() if folder.is_below(name)), "ordinary")
