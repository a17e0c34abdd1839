"""What is known of the servers that a mailbox's mail comes in through."""

import json
import re
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from hamkeep.trainer.mail.domains import registered_domain
from hamkeep.trainer.mail.received import Hop, may_be_gateway

_SERIAL = re.compile(r"(?<![^.])([a-z]*+)[^.]*+")
_HOST_SETS = ("relays", "proxies", "inner_hosts")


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
    inner_hosts: frozenset[str] = frozenset()
    """Private addresses that have shown themselves to be the user's servers, and no proxies."""

    def is_in_doubt(self, hop: Hop) -> bool:
        """Whether nothing shows yet if the hop is from an inner host or from a proxy."""
        if not may_be_gateway(hop) or hop.ip in self.proxies:
            return False
        return self.inner_hosts.isdisjoint((hop.ip, pool_of(hop.ip)))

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
        hosts = {name: sorted(getattr(self, name)) for name in _HOST_SETS}
        return json.dumps({**hosts, "habits": sorted(habits)})

    @classmethod
    def from_json(cls, text: str) -> "TrustBoundary":
        parts = json.loads(text)
        habits = (
            Habit(server, frozenset(Stamp(*stamp) for stamp in stamps), is_next_to_hop)
            for server, stamps, is_next_to_hop in parts.get("habits", ())
        )
        hosts = {name: frozenset(parts.get(name, ())) for name in _HOST_SETS}
        return cls(habits=frozenset(habits), **hosts)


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
