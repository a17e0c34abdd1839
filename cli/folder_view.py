"""An account's folders, and what hamkeep does with each, in words."""

from collections.abc import Iterator

from hamkeep.config.text import printable
from hamkeep.daemon.formatting import count
from hamkeep.daemon.rules.folder_roles import FolderRoles

_MOST_NAMED = 6


def describe_roles(folders: FolderRoles) -> Iterator[str]:
    uses = {
        "filtered": folders.named("filtered"),
        "spam goes to": [folders.junk],
        "unsure mail goes to": folders.named("unsure"),
        "spam is learned from": folders.named("junk", "honeypot"),
        "good mail is learned from": folders.named("filtered", "archive", "all", "ordinary"),
        "tells whom you write to": folders.named("sent"),
        "trash": folders.named("trash"),
    }
    for use, chosen in uses.items():
        if chosen:
            names = ", ".join(printable(name, 60) for name in chosen[:_MOST_NAMED])
            more = len(chosen) - _MOST_NAMED
            yield f"{use}: {names}" + (f" and {count(more, 'other')}" if more > 0 else "")
