"""Which of the config's lists covers an address. Pure."""

from collections.abc import Collection
from typing import Literal

from hamkeep.config.sender_lists import SenderLists


def listing_of(
    address: str, lists: SenderLists, is_genuine: bool
) -> Literal["allow", "block"] | None:
    """Where both lists match, the longer entry wins. `allow` never covers a forgery."""
    allowed, blocked = (_longest_match(address, entries) for entries in lists)
    if allowed and allowed >= blocked and is_genuine:
        return "allow"
    return "block" if blocked else None


def _longest_match(address: str, entries: Collection[str]) -> int:
    if not entries:
        return 0
    labels = address.rpartition("@")[2].split(".")
    covering = [address, *(".".join(labels[start:]) for start in range(len(labels)))]
    return next((len(entry) for entry in covering if entry in entries), 0)
