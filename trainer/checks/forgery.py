"""Whether a message is really from the address in its From field."""

from collections.abc import Collection
from typing import NamedTuple

from hamkeep.trainer.mail.auth_results import Check
from hamkeep.trainer.mail.domains import domain_of, normalise_address, registered_domain
from hamkeep.trainer.mail.headers import LIST_FIELDS, addresses_in, message_ids_in, signers_of
from hamkeep.trainer.mail.message import Message
from hamkeep.trainer.mail.received import Hop
from hamkeep.trainer.mail.trace import Trace, is_aligned
from hamkeep.trainer.mail.trust_boundary import TrustBoundary

_MAX_LIST_FIELD_CHARS = 300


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
    """The mailing list that passed it on, if the relay or a passed check is the list's."""
    has_two_senders: bool = False
    """Several From fields disagree, so a check of one says nothing about the other."""
    is_signed: bool = False
    """It bears a DKIM signature of the From domain, sound or not."""
    is_passed_on: bool = False
    """By its own account, the relay had it from another server."""
    seems_listed: bool = False
    """Nothing was checked, but its envelope and list fields agree, as a mailing list's do."""


def route_of(message: Message, boundary: TrustBoundary) -> Route:
    trace = Trace(message)
    checks, crossings = trace.checks(boundary), trace.crossings(boundary)
    hop = trace.hops[crossings[-1]] if crossings else Hop()
    earlier = (trace.hops[index] for index in trace.outside_hops(boundary) if index > crossings[-1])
    domain = normalise_address(message.sender).rpartition("@")[2]
    authors = message.headers.get("from", ())
    authenticated = len(authors) < 2 and _is_confirmed(domain, message, checks)
    failed = {check.method for check in checks if check.result in ("fail", "softfail")}
    signers = [*signers_of(message.headers), *(c.domain for c in checks if c.method == "dkim")]
    separator = "." if "." in hop.ip else ":"
    return Route(
        authenticated=authenticated,
        has_failed=bool(failed & {"dmarc", "spf"}) and not authenticated,
        relay=_relay(hop, domain),
        net=separator.join(hop.ip.split(separator)[:2]),
        list_id=_list_id(message, hop, checks),
        has_two_senders=len({tuple(addresses_in(author)[-1:]) for author in authors}) > 1,
        is_signed=any(is_aligned(signer, domain) for signer in signers),
        is_passed_on=any(not other.is_submission for other in earlier),
        seems_listed=not checks and _has_list_envelope(message),
    )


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
        return any(other.has_failed or "" != route.list_id == other.list_id for other in alike)
    if alike or not _is_direct(route) or not any(map(_is_direct, known)):
        return True
    return bool(route.relay) and route.relay == domain_of(sender)


def is_forged_for_certain(route: Route, known: Collection[Route]) -> bool:
    """Whether a message fails the checks that its sender's mail has always passed.

    Honest mail fails them too: through a list or forwarder, or after a slip in the sender's DNS.
    """
    if not known or not all(other.authenticated for other in known):
        return False
    if route.has_two_senders:
        return True
    # Forwarding may break a signature, but does not remove it.
    lacks_signature = not route.is_signed and all(other.is_signed for other in known)
    may_be_forwarded = route.list_id or (route.is_passed_on and not lacks_signature)
    is_usual_relay = any("" != route.relay == other.relay for other in known)
    return route.has_failed and not may_be_forwarded and not is_usual_relay


def _is_confirmed(domain: str, message: Message, checks: list[Check]) -> bool:
    if any((check.method, check.result) == ("dmarc", "fail") for check in checks):
        return False
    if Check("dmarc", "pass") in checks:
        # The server does not say which domain it checked, so From must leave no choice.
        return len(set(addresses_in(message.header("from")))) == 1
    return any(check.result == "pass" and is_aligned(check.domain, domain) for check in checks)


def _relay(hop: Hop, sender_domain: str) -> str:
    name = registered_domain(hop.host or hop.helo)
    # Where the server looked up no name, a forger would simply claim the sender's.
    is_borrowed = not hop.host and name == registered_domain(sender_domain)
    return name if "." in name and name[-1].isalpha() and not is_borrowed else ""


def _list_id(message: Message, entry: Hop, checks: list[Check]) -> str:
    """Anyone can write list fields, so the list's domain must have had a hand in the delivery."""
    list_id, *posting = (
        message.header(name)[:_MAX_LIST_FIELD_CHARS]
        for name in ("list-id", "list-post", "x-beenthere", "mailing-list")
    )
    names = [normalise_address(name[1:-1]) for name in message_ids_in(list_id)[-1:]]
    names += [address.partition("?")[0] for field in posting for address in addresses_in(field)[:1]]
    involved = [entry.verified_host, *(check.domain for check in checks if check.result == "pass")]
    domains = {registered_domain(host) for host in involved if "." in host}
    return next((name for name in names if domain_of(name) in domains), "")


def _has_list_envelope(message: Message) -> bool:
    fields = " ".join(map(message.header, LIST_FIELDS)).lower()
    envelope = addresses_in(message.header("return-path")) + addresses_in(message.header("sender"))
    domains = set(map(domain_of, envelope[:2])) - {domain_of(message.sender)}
    return any("." in domain and domain in fields for domain in domains)


def _is_direct(route: Route) -> bool:
    """A sender's own newsletter may name a list too."""
    return bool(route.net) and (route.authenticated or not (route.list_id or route.seems_listed))


def _same_way(route: Route, other: Route) -> bool:
    """A provider's relays change their addresses and keep their domain."""
    return "" != route.relay == other.relay or "" != route.net == other.net
