"""What is known of the servers that a mailbox's mail comes in through."""

import json
import re
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from hamkeep.trainer.mail.domains import registered_domain
from hamkeep.trainer.mail.received import Hop

_SERIAL = re.compile(r"(?<![^.])([a-z]*+)[^.]*+")


class Stamp(NamedTuple):
    """A kind of result by one author, such as SPF by mx.example.org."""

    author: str
    kind: str
    """A method, or "signed" or "unsigned" for any report on such mail."""


class Habit(NamedTuple):
    """The results that a server always writes below its own Received field."""

    server: str
    stamps: frozenset[Stamp]
    is_next_to_hop: bool
    """They stand above all that the sender wrote, so the first of each kind is the server's."""


# A mailbox at Gmail can be read from its first message.
GMAIL = Habit(
    "mx.google.com",
    frozenset(Stamp("mx.google.com", kind) for kind in ("signed", "unsigned")),
    True,
)


@dataclass(frozen=True)
class TrustBoundary:
    """Hosts are given by name or address, or by the pattern of a pool of them."""

    relays: frozenset[str] = frozenset()
    """Hosts on the internet that pass the user's mail on."""
    proxies: frozenset[str] = frozenset()
    """Private addresses that stand for the whole internet, as in some containers."""
    habits: frozenset[Habit] = frozenset()

    def is_relay(self, hop: Hop) -> bool:
        if not self.relays or hop.is_garbled:
            return False
        return source_of(hop) in self.relays or pool_of(source_of(hop)) in self.relays

    def habit_of(self, entry: Hop) -> Habit | None:
        if entry.is_submission or entry.is_garbled:
            return None  # Servers do not check their own users' mail.
        names = (entry.by, pool_of(entry.by))
        return next((habit for habit in (GMAIL, *self.habits) if habit.server in names), None)

    def to_json(self) -> str:
        habits = [(h.server, sorted(h.stamps), h.is_next_to_hop) for h in self.habits]
        relays, proxies = sorted(self.relays), sorted(self.proxies)
        return json.dumps({"relays": relays, "proxies": proxies, "habits": sorted(habits)})

    @classmethod
    def from_json(cls, text: str) -> "TrustBoundary":
        parts = json.loads(text)
        habits = (
            Habit(server, frozenset(Stamp(*stamp) for stamp in stamps), is_next_to_hop)
            for server, stamps, is_next_to_hop in parts.get("habits", ())
        )
        relays, proxies = (frozenset(parts.get(name, ())) for name in ("relays", "proxies"))
        return cls(relays, proxies, frozenset(habits))


UNKNOWN_BOUNDARY = TrustBoundary()


def source_of(hop: Hop) -> str:
    """What a sending host cannot choose."""
    return hop.verified_host or hop.ip


@lru_cache(256)
def pool_of(host: str) -> str:
    """mx*.eu*.example.org for mx3a.eu1.example.org, and 192.0.2.* for 192.0.2.7."""
    if ":" in host:
        return ":".join(host.split(":")[:4]) + ":*"
    if host[-1:].isdigit() and "." in host:
        return host.rpartition(".")[0] + ".*"
    domain = registered_domain(host) if "." in host else ""
    labels = host.removesuffix(domain).rstrip(".")
    return ".".join(filter(None, (labels and _SERIAL.sub(r"\1*", labels), domain)))
