"""Whether a message is really from the address in its From field.

A route is a key of `name=value` marks. Routes are stored, so the marks keep their meaning.
"""

from collections.abc import Collection

from hamkeep.trainer import routing
from hamkeep.trainer.headers import addresses_in
from hamkeep.trainer.message import Message
from hamkeep.trainer.routing import Check, organisation

_LIST_FIELDS = ("list-post", "mailing-list", "x-beenthere", "list-id")
_Marks = dict[str, str]


def route_of(message: Message) -> str:
    """Such as "relay=example.net net=192.0"; empty if the message does not say."""
    marks = _marks(message, routing.checks(message))
    return " ".join(f"{name}={value}" for name, value in marks.items())


def is_genuine(message: Message, known_routes: Collection[str]) -> bool:
    """False if authentication or routing says that From is forged. No evidence means genuine."""
    checks = routing.checks(message)
    route = _marks(message, checks)
    known = [
        dict(mark.split("=", 1) for mark in key.split() if "=" in mark) for key in known_routes
    ]
    alike = [other for other in known if _same_way(route, other)]
    # Reports on earlier good mail show that the server writes them, where a sender could too.
    server_reports = any("reported" in other for other in known)
    if _is_confirmed(message, [check for check in checks if check.is_certain or server_reports]):
        return True
    if "failed" in route:
        # Lists and forwarders break signatures and SPF, but then they did so before.
        return any("failed" in other or "list" in other for other in alike)
    direct = [other for other in known if "net" in other and "list" not in other]
    if alike or not direct or "net" not in route or "list" in route:
        return True
    return route.get("relay") == organisation(_domain(message.sender))


def _marks(message: Message, checks: list[Check]) -> _Marks:
    marks: _Marks = {}
    if hop := routing.entry_hop(message):
        name = organisation(hop.host or hop.helo)
        # Where the server looked up no name, a forger would simply claim the sender's.
        is_borrowed = not hop.host and name == organisation(_domain(message.sender))
        if "." in name and name[-1].isalpha() and not is_borrowed:
            marks["relay"] = name
        separator = "." if "." in hop.ip else ":"
        marks["net"] = separator.join(hop.ip.split(separator)[:2])
    if list_domain := _list_domain(message, checks, marks.get("relay", "")):
        marks["list"] = list_domain
    if any(not check.is_certain and check.result == "pass" for check in checks):
        marks["reported"] = "yes"
    if _has_failed(message, checks):
        marks["failed"] = "yes"
    return {name: "".join(value.split())[:100] for name, value in marks.items()}


def _list_domain(message: Message, checks: list[Check], relay: str) -> str:
    """Anyone can write list fields, so the relay or the envelope must belong with them."""
    fields = " ".join(map(message.header, _LIST_FIELDS)).lower()
    if fields.isspace():
        return ""
    envelope = addresses_in(message.header("return-path")) + addresses_in(message.header("sender"))
    candidates = [relay, *(check.domain for check in checks), *map(_domain, envelope[:2])]
    own = organisation(_domain(message.sender))
    names = (organisation(candidate) for candidate in candidates[:20])
    return next((name for name in names if "." in name and name != own and name in fields), "")


def _same_way(route: _Marks, other: _Marks) -> bool:
    """A provider's relays change their addresses and keep their domain."""
    return any(name in route and route[name] == other.get(name) for name in ("relay", "net"))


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
