"""An account's folders, and what hamkeep does with each, in words."""

from collections.abc import Iterator

from hamkeep.config.text import printable
from hamkeep.daemon.formatting import count
from hamkeep.daemon.rules.folder_roles import FolderRoles

_MOST_NAMED = 6


def describe_roles(layout: FolderRoles) -> Iterator[str]:
    uses = {
        "filtered": layout.named("filtered"),
        "spam goes to": [layout.junk],
        "unsure mail goes to": layout.named("unsure"),
        "spam is learned from": layout.named("junk", "honeypot"),
        "good mail is learned from": layout.named("filtered", "archive", "all", "ordinary"),
        "tells whom you write to": layout.named("sent"),
        "trash": layout.named("trash"),
    }
    for use, folders in uses.items():
        if folders:
            names = ", ".join(printable(name, 60) for name in folders[:_MOST_NAMED])
            more = len(folders) - _MOST_NAMED
            yield f"{use}: {names}" + (f" and {count(more, 'other')}" if more > 0 else "")
