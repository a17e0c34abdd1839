"""Reading one Received field, in the dialects of the common servers."""

import re
from typing import NamedTuple

from hamkeep.trainer.mail.domains import registered_domain

_MAX_HOP_CHARS = 600

_IP = re.compile(
    r"[\[( ](?:ipv6:)?(?:::ffff:)?(\d++\.\d++\.\d++\.\d++|[\da-f]*+:[\da-f:]{2,}+)[\])]"
)
_HOST = re.compile(r" \((?:[^\s@()]*+@)?([\w.-]++) ?\[")
_CLAIMED_NAME = re.compile(r"[( ](?:helo|ehlo)[= ]([^\s)]++)")
_PRIVATE_IP = re.compile(
    r"(?:10|127|0|192\.168|169\.254|172\.(?:1[6-9]|2\d|3[01])|100\.(?:6[4-9]|[7-9]\d|1[01]\d|12[0-7]))\."
    r"|::1$|f[cde]\w\w:"
)
_FINAL_DELIVERY = ("lmtp", "pop3", "imap", "mapi", "local")
_MICROSOFT = (".outlook.com", ".office365.com", ".exchangelabs.com")


class Hop(NamedTuple):
    """One Received field. What it does not say is empty."""

    helo: str = ""
    """The name that the sending host gave itself."""
    host: str = ""
    """The name that the receiver found for its address, or "unknown" if it found none."""
    ip: str = ""
    by: str = ""
    protocol: str = ""


def read_hop(value: str) -> Hop:
    """What a field says, given its value without the date."""
    origin, _, rest = (" " + value[:_MAX_HOP_CHARS].lower()).rpartition(" by ")
    if not origin and rest.startswith(" "):
        origin, rest = rest, ""
    by = rest.partition(" ")[0]
    protocol = rest.partition(" with ")[2].partition(" ")[0]
    if not origin.startswith(" from "):
        return Hop("", "", "", by, protocol)
    helo = origin[6:].partition(" ")[0]
    if "lo" in origin and (claimed := _CLAIMED_NAME.search(origin)):
        # Exim and qmail put the name that they looked up first, and the claimed one in a comment.
        host, helo = "unknown" if helo[:1] == "[" else helo, claimed[1]
        origin = origin.replace(claimed[0], " ")
    elif "may be forged" in origin:
        host = "unknown"
    else:
        host = found[1].rstrip(".") if (found := _HOST.search(origin)) else ""
    # A sender may call itself by any address; the one that the receiver saw comes after it.
    ip = _IP.search(origin, origin.find(" ", 6)) or _IP.search(origin)
    return Hop(helo, host, ip[1] if ip else "", by, protocol)


def is_from_outside(hop: Hop) -> bool:
    """Whether the sending host is on the internet and not one of the receiver's own."""
    if not hop.ip or _PRIVATE_IP.match(hop.ip) or hop.protocol.startswith(_FINAL_DELIVERY):
        return False
    if hop.by.endswith(_MICROSOFT):
        return hop.by.endswith(".mail.protection.outlook.com")
    # Mail between two customers of one provider still enters through its MX.
    return (
        hop.by.startswith("mx")
        or not hop.host
        or registered_domain(hop.host) != registered_domain(hop.by)
    )
