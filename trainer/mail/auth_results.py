"""Where a message came from: its Received chain and the receiving server's checks."""

import re
from typing import NamedTuple

from hamkeep.trainer.mail.domains import registered_domain
from hamkeep.trainer.mail.message import Message
from hamkeep.trainer.mail.received import Hop, is_from_outside, read_hop

_MAX_HOPS = 30
# Providers whose checks are signed with another of their names than their servers bear.
_SAME_PROVIDER = {"icloud.com": "me.com", "apple.com": "me.com", "microsoft.com": "outlook.com"}

_COMMENT_OR_QUOTE = re.compile(r'\([^()]*+\)|"[^"]*+"')
_RESULT = re.compile(r"\s*(spf|dkim|dmarc) ?= ?(\w+)")
_DOMAIN = re.compile(r" (?:header\.(?:d|i|from)|smtp\.mailfrom) ?= ?(?:[^\s@]*+@)?([\w.-]+)")


class Check(NamedTuple):
    """One result of SPF, DKIM or DMARC, and the domain that it is about."""

    method: str
    result: str
    domain: str
    is_certain: bool
    """False if it stands where the sender could have written it too."""


class Authentication(NamedTuple):
    """Results such as "pass" or "fail"; empty for a check that the receiver did not report."""

    spf: str = ""
    dkim: str = ""
    dmarc: str = ""


def hops(message: Message) -> list[Hop]:
    """The Received chain, the last hop first."""
    return [read_hop(value) for value in message.headers.get("received", ())[:_MAX_HOPS]]


def entry_hop(message: Message) -> Hop | None:
    """The hop at which the message came in from outside. Those below it may be made up."""
    return next(filter(is_from_outside, hops(message)), None)


def checks(message: Message) -> list[Check]:
    """The results that the receiving server reports, the latest first.

    RFC 8601 puts a server's report above its Received field, out of a sender's reach, and so do
    Microsoft and Fastmail. Gmail and many milters put it just below. Gmail always writes one, so
    the first there is its own; another server may have written none, and the sender this one.
    """
    if not message.auth_reports:
        return []
    chain = hops(message)
    entry = next((n for n, hop in enumerate(chain) if is_from_outside(hop)), len(chain) - 1)
    receivers = {_provider(hop.by) for hop in chain[: entry + 1]}
    awaits_gmail = bool(chain) and chain[entry].by == "mx.google.com"
    if not chain:
        receivers = {_provider(_author(message.auth_reports[0].text))}
    found: list[Check] = []
    for hops_above, text in message.auth_reports:
        author = _author(text)
        is_above = hops_above <= max(entry, 0)
        is_receivers = _provider(author) in receivers if author else is_above
        if is_above or (hops_above == entry + 1 and is_receivers):
            is_gmails = awaits_gmail and author == "mx.google.com"
            found += _read_report(text, is_certain=(is_above and is_receivers) or is_gmails)
            if is_gmails:
                break
    return found


def _author(report: str) -> str:
    """The server that a report names as its author. Microsoft's and Received-SPF name none."""
    name = report.partition(";")[0].partition(" ")[0]
    return "" if "=" in name else name.partition("/")[0]


def _provider(host: str) -> str:
    name = registered_domain(host)
    return _SAME_PROVIDER.get(name, name)


def _read_report(text: str, is_certain: bool) -> list[Check]:
    # Comments and quoted strings repeat the sender's own words, which may mimic a result.
    clauses = _COMMENT_OR_QUOTE.sub(" ", _COMMENT_OR_QUOTE.sub(" ", text)).split(";")
    return [
        Check(
            result[1],
            result[2],
            domain[1] if (domain := _DOMAIN.search(clause)) else "",
            is_certain,
        )
        for clause in clauses
        if (result := _RESULT.match(clause))
    ]


def authentication(message: Message) -> Authentication:
    """What the receiving server found. A pass must be certain: no sender makes up a failure."""
    results: dict[str, str] = {}
    for method, result, _, is_certain in checks(message):
        if result != "pass" or is_certain:
            results.setdefault(method, result)
        if (method, result, is_certain) == ("dkim", "pass", True):
            results[method] = result
    return Authentication(**results)
