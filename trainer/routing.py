"""Where a message came from: its Received chain and the receiving server's checks."""

import re
from typing import NamedTuple

from hamkeep.trainer.message import Message


class Hop(NamedTuple):
    """One Received field. What it does not say is empty."""

    helo: str = ""
    """The name that the sending host gave itself."""
    host: str = ""
    """The name that the receiver found for its address."""
    ip: str = ""
    by: str = ""
    protocol: str = ""


class Authentication(NamedTuple):
    """Results such as "pass" or "fail"; empty for a check that the receiver did not report."""

    spf: str = ""
    dkim: str = ""
    dmarc: str = ""


_BY = re.compile(r"(?:^| )by ([\w.:-]+)")
_WITH = re.compile(r" with (\w+)")
_IP = re.compile(r"[\[( ](\d{1,3}(?:\.\d{1,3}){3})[\])]")
_HOST = re.compile(r"\(([a-z0-9.-]+?)\.? \[")
_PRIVATE = re.compile(r"10\.|127\.|192\.168\.|172\.(?:1[6-9]|2\d|3[01])\.")


def _hop(value: str) -> Hop:
    value = value[:1000].lower()
    by, protocol = _BY.search(value), _WITH.search(value)
    origin = value[: by.start()] if by else value
    ip, host = _IP.search(origin), _HOST.search(origin)
    helo = origin[5:].partition(" ")[0] if origin.startswith("from ") else ""
    return Hop(helo, *(match[1] if match else "" for match in (host, ip, by, protocol)))


def hops(message: Message) -> list[Hop]:
    """The Received chain, the last hop first."""
    return [_hop(value) for value in message.headers.get("received", ())]


def entry_hop(message: Message) -> Hop | None:
    """The hop at which the message came in from outside. Those below it may be made up."""
    return next((hop for hop in hops(message) if hop.ip and not _PRIVATE.match(hop.ip)), None)


def authentication(message: Message) -> Authentication:
    """What the receiving server found."""
    text = message.auth_reports[0].text if message.auth_reports else ""
    results = dict(re.findall(r"\b(spf|dkim|dmarc)=(\w+)", text))
    return Authentication(**results)


def organisation(host: str) -> str:
    """The registered domain of a host name: example.co.uk for mail.example.co.uk."""
    labels = host.rstrip(".").split(".")
    under_country = len(labels) > 2 and len(labels[-1]) == 2 and len(labels[-2]) <= 3
    return ".".join(labels[-3 if under_country else -2 :])
