"""Whether a message is really from the address in its From field."""

from collections.abc import Collection
from typing import NamedTuple

from hamkeep.trainer.mail import auth_results
from hamkeep.trainer.mail.auth_results import Check
from hamkeep.trainer.mail.domains import domain_of, registered_domain
from hamkeep.trainer.mail.headers import LIST_FIELDS, addresses_in
from hamkeep.trainer.mail.message import Message
from hamkeep.trainer.mail.trust_boundary import TrustBoundary


class Route(NamedTuple):
    """The way that a message came, and what the receiving server made of it."""

    authenticated: bool = False
    """The server confirmed the From domain, by DMARC or by DKIM or SPF for that domain."""
    has_failed: bool = False
    """DMARC or SPF failed, and nothing confirmed the From domain."""
    relay: str = ""
    """The registered domain of the host that handed the message in."""
    net: str = ""
    """The first two groups of that host's IP address."""
    list_id: str = ""
    """The mailing list that passed it on, if the route bears the list fields out."""
    has_two_senders: bool = False
    """From names several authors, so a check of one says nothing about the other."""


def route_of(message: Message, boundary: TrustBoundary) -> Route:
    checks = auth_results.checks(message)
    relay = net = ""
    if hop := auth_results.entry_hop(message):
        name = registered_domain(hop.host or hop.helo)
        # Where the server looked up no name, a forger would simply claim the sender's.
        is_borrowed = not hop.host and name == domain_of(message.sender)
        if "." in name and name[-1].isalpha() and not is_borrowed:
            relay = name
        separator = "." if "." in hop.ip else ":"
        net = separator.join(hop.ip.split(separator)[:2])
    has_two_senders = len(message.headers.get("from", ())) > 1
    certain = [check for check in checks if check.is_certain]
    authenticated = not has_two_senders and _is_confirmed(message, certain)
    failures = {check.method for check in checks if check.result in ("fail", "softfail")}
    has_failed = bool(failures & {"dmarc", "spf"}) and not authenticated
    list_id = _list_domain(message, checks, relay)
    return Route(authenticated, has_failed, relay, net, list_id, has_two_senders)


def is_genuine(route: Route, sender: str, known: Collection[Route]) -> bool:
    """False if authentication or routing says that From is forged. No evidence means genuine.

    `known` holds the routes of the mail from this sender that the user kept.
    """
    if route.has_two_senders:
        return False
    if route.authenticated:
        return True
    alike = [other for other in known if _same_way(route, other)]
    if route.has_failed:
        # Lists and forwarders break signatures and SPF, but then they did so before.
        return any(other.has_failed or other.list_id for other in alike)
    if alike or not _is_direct(route) or not any(map(_is_direct, known)):
        return True
    return bool(route.relay) and route.relay == domain_of(sender)


def is_forged_for_certain(route: Route, known: Collection[Route]) -> bool:
    """Whether a message fails the checks that its sender's mail has always passed."""
    always_passed = bool(known) and all(other.authenticated for other in known)
    return always_passed and route.has_failed and not route.list_id


def _is_direct(route: Route) -> bool:
    return bool(route.net) and not route.list_id


def _list_domain(message: Message, checks: list[Check], relay: str) -> str:
    """Anyone can write list fields, so the relay or the envelope must belong with them."""
    fields = " ".join(map(message.header, LIST_FIELDS)).lower()
    if fields.isspace():
        return ""
    envelope = addresses_in(message.header("return-path")) + addresses_in(message.header("sender"))
    candidates = [relay, *(check.domain for check in checks), *envelope[:2]]
    own = domain_of(message.sender)
    names = (domain_of(candidate) for candidate in candidates[:20])
    return next((name for name in names if "." in name and name != own and name in fields), "")


def _same_way(route: Route, other: Route) -> bool:
    """A provider's relays change their addresses and keep their domain."""
    return "" != route.relay == other.relay or "" != route.net == other.net


def _is_confirmed(message: Message, checks: list[Check]) -> bool:
    domain = domain_of(message.sender)
    for check in checks:
        if check.method == "dmarc" and check.result == "fail":
            return False
        if check.method == "dmarc" and check.result == "pass" and not check.domain:
            return True
    return any(c.result == "pass" and "" != domain == domain_of(c.domain) for c in checks)
