"""Whether a message is really from the address in its From field."""

from collections.abc import Collection
from typing import NamedTuple

from hamkeep.trainer.mail import auth_results
from hamkeep.trainer.mail.auth_results import Check
from hamkeep.trainer.mail.domains import registered_domain
from hamkeep.trainer.mail.headers import LIST_FIELDS, addresses_in
from hamkeep.trainer.mail.message import Message


class Route(NamedTuple):
    """The way that a message came. What it does not say is empty."""

    relay: str
    net: str
    list_domain: str
    is_reported: bool
    """A pass is reported where the sender could have written it too."""
    has_failed: bool


def route_of(message: Message) -> Route:
    return _route(message, auth_results.checks(message))


def is_genuine(message: Message, known: Collection[Route]) -> bool:
    """False if authentication or routing says that From is forged. No evidence means genuine."""
    checks = auth_results.checks(message)
    route = _route(message, checks)
    alike = [other for other in known if _same_way(route, other)]
    # Reports on earlier good mail show that the server writes them, where a sender could too.
    server_reports = any(other.is_reported for other in known)
    if _is_confirmed(message, [check for check in checks if check.is_certain or server_reports]):
        return True
    if route.has_failed:
        # Lists and forwarders break signatures and SPF, but then they did so before.
        return any(other.has_failed or other.list_domain for other in alike)
    if alike or not _is_direct(route) or not any(map(_is_direct, known)):
        return True
    return bool(route.relay) and route.relay == registered_domain(_domain(message.sender))


def _route(message: Message, checks: list[Check]) -> Route:
    relay = net = ""
    if hop := auth_results.entry_hop(message):
        name = registered_domain(hop.host or hop.helo)
        # Where the server looked up no name, a forger would simply claim the sender's.
        is_borrowed = not hop.host and name == registered_domain(_domain(message.sender))
        if "." in name and name[-1].isalpha() and not is_borrowed:
            relay = name
        separator = "." if "." in hop.ip else ":"
        net = separator.join(hop.ip.split(separator)[:2])
    return Route(
        relay,
        net,
        _list_domain(message, checks, relay),
        any(not check.is_certain and check.result == "pass" for check in checks),
        _has_failed(message, checks),
    )


def _is_direct(route: Route) -> bool:
    return bool(route.net) and not route.list_domain


def _list_domain(message: Message, checks: list[Check], relay: str) -> str:
    """Anyone can write list fields, so the relay or the envelope must belong with them."""
    fields = " ".join(map(message.header, LIST_FIELDS)).lower()
    if fields.isspace():
        return ""
    envelope = addresses_in(message.header("return-path")) + addresses_in(message.header("sender"))
    candidates = [relay, *(check.domain for check in checks), *map(_domain, envelope[:2])]
    own = registered_domain(_domain(message.sender))
    names = (registered_domain(candidate) for candidate in candidates[:20])
    return next((name for name in names if "." in name and name != own and name in fields), "")


def _same_way(route: Route, other: Route) -> bool:
    """A provider's relays change their addresses and keep their domain."""
    return "" != route.relay == other.relay or "" != route.net == other.net


def _is_confirmed(message: Message, checks: list[Check]) -> bool:
    domain = _domain(message.sender)
    for check in checks:
        if check.method == "dmarc" and check.result == "fail":
            return False
        if check.method == "dmarc" and check.result == "pass" and not check.domain:
            return True
    return any(check.result == "pass" and _aligned(check.domain, domain) for check in checks)


def _has_failed(message: Message, checks: list[Check]) -> bool:
    failures = {check.method for check in checks if check.result in ("fail", "softfail")}
    certain = [check for check in checks if check.is_certain]
    return bool(failures & {"dmarc", "spf"}) and not _is_confirmed(message, certain)


def _aligned(checked: str, claimed: str) -> bool:
    shorter, longer = sorted((checked, claimed), key=len)
    return "." in shorter and f".{longer}".endswith(f".{shorter}")


def _domain(address: str) -> str:
    return address.rpartition("@")[2]
