"""Where a mailbox's own servers end, and a sender's word begins."""

import json
from collections.abc import Iterable
from dataclasses import dataclass

from hamkeep.trainer.mail.message import Message


@dataclass(frozen=True)
class TrustBoundary:
    relays: frozenset[str] = frozenset()

    def to_json(self) -> str:
        return json.dumps({"relays": sorted(self.relays)})

    @classmethod
    def from_json(cls, text: str) -> "TrustBoundary":
        return cls(frozenset(json.loads(text).get("relays", ())))


UNKNOWN_BOUNDARY = TrustBoundary()


def learn_boundary(messages: Iterable[tuple[Message, bool]]) -> TrustBoundary:
    """From recent messages of one mailbox, each with whether it is good mail."""
    return UNKNOWN_BOUNDARY
