"""Reading one Received field, in the dialects of the common servers.

Part of each field is the sending host's own word. Wherever a field can be read in two ways, it is
read as coming from outside, so that nothing below it is believed.
"""

import re
from typing import NamedTuple

from hamkeep.trainer.mail.domains import registered_domain
from hamkeep.trainer.mail.field_syntax import split_comments

_MAX_HOP_CHARS = 1_000

_IP = re.compile(
    r"(?<![^\[( ])(?:ipv6:)?(?:::ffff:)?"
    r"(\d++\.\d++\.\d++\.\d++|[\da-f]*+:[\da-f]*+:[\da-f:]++)(?![^\]) :%])"
)
_HOST = re.compile(r"(?:[^\s@]*+@)?([\w.-]++) ?\[")
_CLAIMED_NAME = re.compile(r"(?:^| )(?:helo|ehlo)[= ](\S++)")
_PRIVATE_IP = re.compile(
    r"(?:10|127|0|192\.168|169\.254|172\.(?:1[6-9]|2\d|3[01])|100\.(?:6[4-9]|[7-9]\d|1[01]\d|12[0-7]))\."
    r"|::1$|f[cde]\w\w:"
)
_COLLECTION = ("lmtp", "utf8lmtp", "pop3", "imap")
_SUBMISSION = re.compile(r"(?:e|utf8)smtps?a|asmtp|mapi|httprest")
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
    is_garbled: bool = False
    """The sending host may have put words of its own in the server's mouth."""

    @property
    def verified_host(self) -> str:
        return self.host if "." in self.host and self.host[-1].isalpha() else ""

    @property
    def is_submission(self) -> bool:
        """Whether somebody signed in to hand the message over."""
        return bool(_SUBMISSION.fullmatch(self.protocol))


def read_hop(value: str) -> Hop:
    """What a field says, given its value without the date."""
    texts, comments, is_well_formed = split_comments(value[:_MAX_HOP_CHARS].lower())
    words = " ".join(texts).split()
    has_origin = words[:1] == ["from"]
    name = words[1] if has_origin and len(words) > 1 else ""
    rest = words[2:] if has_origin else words
    by, protocol = _word_after("by", rest), _word_after("with", rest)
    if not has_origin:
        return Hop("", "", "", by, protocol)
    is_garbled = not is_well_formed or len(value) > _MAX_HOP_CHARS or rest.count("by") > 1
    origin = [texts[0].partition(name)[2].partition(" by ")[0] if name else ""]
    for text, comment in zip(texts, comments, strict=False):
        if "by" in text.split()[2 if text is texts[0] else 0 :]:
            break
        origin.append(" ".join(comment.split()))
    return Hop(*_read_origin(name, origin), by, protocol, is_garbled)


def _word_after(keyword: str, words: list[str]) -> str:
    return words[words.index(keyword) + 1] if keyword in words[:-1] else ""


def _read_origin(name: str, remarks: list[str]) -> tuple[str, str, str]:
    """The claimed name, the verified name and the address, from what stands before "by"."""
    text = " ".join(remarks)
    if claimed := _CLAIMED_NAME.search(text):
        # Exim, qmail and Yahoo put what they saw first, and the claimed name in a comment.
        helo, host = claimed[1], "unknown" if name[:1] == "[" else name
        ips = _IP.findall(f"{name} {text.replace(claimed[0], ' ')}")
        if ips[:1] == [name]:
            host = ""
    else:
        found = next(filter(None, map(_HOST.match, remarks)), None)
        helo, host = name, found[1].rstrip(".") if found else ""
        if "may be forged" in text:
            host = "unknown"
        # A sender may call itself by any address; the one that the receiver saw comes after it.
        ips = _IP.findall(text) or _IP.findall(name)
    return helo, host, next((ip for ip in ips if not _PRIVATE_IP.match(ip)), ips[0] if ips else "")


def is_from_outside(hop: Hop) -> bool:
    """Whether the sending host may be a stranger's, as far as this one field tells."""
    if hop.is_garbled or hop.is_submission:
        return True
    if hop.protocol.startswith(_COLLECTION):
        return False
    if hop.by.endswith(_MICROSOFT) and hop.helo.endswith(_MICROSOFT):
        # Microsoft's inner servers have public addresses, and record no verified names.
        return hop.by.endswith(".mail.protection.outlook.com")
    if hop.ip:
        return not _PRIVATE_IP.match(hop.ip)
    return "." in hop.helo and "smtp" in hop.protocol


def may_be_gateway(hop: Hop) -> bool:
    """Whether a private address may stand for the internet, as a container's gateway does."""
    if "smtp" not in hop.protocol or not _PRIVATE_IP.match(hop.ip):
        return False
    is_loopback = hop.ip.startswith("127.") or hop.ip == "::1"
    is_named_sibling = "" != hop.verified_host == hop.helo and (
        registered_domain(hop.host) == registered_domain(hop.by)
    )
    return not (is_loopback or is_named_sibling)
