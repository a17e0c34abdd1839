"""Where a message entered the user's mail servers, and what they found on checking it.

Each server adds its fields on top. So all above the entry hop is theirs, and all below it may be
the sender's. Some servers put their results below all the same: those count as far as the trust
boundary shows that the server always writes them.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from hamkeep.trainer.mail.auth_results import Check, read_report
from hamkeep.trainer.mail.domains import domain_of, is_shared_domain, registered_domain
from hamkeep.trainer.mail.limits import Fault
from hamkeep.trainer.mail.message import Message
from hamkeep.trainer.mail.own_servers import Stamp, TrustBoundary
from hamkeep.trainer.mail.received import Hop, is_from_outside, read_hop

_MAX_HOPS = 30
_MAX_REPORTS = 50


class PlacedReport(NamedTuple):
    hops_above: int
    author: str
    checks: tuple[Check, ...]


class Authentication(NamedTuple):
    """Results such as "pass" or "fail"; empty for a check that the receiver did not report."""

    spf: str = ""
    dkim: str = ""
    dmarc: str = ""


class Trace:
    """A message's Received fields and authentication reports, the latest first."""

    def __init__(self, message: Message) -> None:
        self.hops = [read_hop(value) for value in message.headers.get("received", ())[:_MAX_HOPS]]
        self.reports = [
            PlacedReport(hops_above, *read_report(text))
            for hops_above, text in message.auth_reports[:_MAX_REPORTS]
        ]
        # Some DKIM checkers write nothing on unsigned mail, so the two cases are learned apart.
        case = "signed" if "dkim-signature" in message.headers else "unsigned"
        self.stamp_kinds = {"spf": "spf", "dmarc": "dmarc", "dkim": f"dkim, {case}", "": case}
        self._is_whole = (
            len(message.auth_reports) <= _MAX_REPORTS and Fault.HEADER_TOO_BIG not in message.faults
        )

    def outside_hops(self, boundary: TrustBoundary) -> Iterator[int]:
        for index, hop in enumerate(self.hops):
            if is_from_outside(hop) or hop.ip in boundary.proxies:
                yield index

    def crossings(self, boundary: TrustBoundary) -> list[int]:
        """The hops from the user's own relays, then the entry hop. Empty for local mail."""
        found: list[int] = []
        for index in self.outside_hops(boundary):
            if found and self.hops[index].is_submission:
                break  # The relay is this sender's own way out.
            found.append(index)
            if not boundary.is_relay(self.hops[index]):
                break
        return found

    def entry_hop(self, boundary: TrustBoundary) -> Hop | None:
        """The hop at which the message came in from outside. Those below it may be made up."""
        crossings = self.crossings(boundary)
        return self.hops[crossings[-1]] if crossings else None

    def stamps_below(self, entry: int) -> dict[Stamp, list[int]]:
        """For each stamp below this hop, the indexes of the reports that bear it."""
        found = defaultdict(list)
        for index, (hops_above, author, checks) in enumerate(self.reports):
            if author and hops_above > entry:
                for method in {"", *(check.method for check in checks)}:
                    found[Stamp(author, self.stamp_kinds[method])].append(index)
        return found

    def checks(self, boundary: TrustBoundary, *, certain_only: bool = False) -> list[Check]:
        """The results of the user's servers. No pass among them can be the sender's work."""
        if not self.reports:
            return []
        if not self.hops:
            return _checks_of([r for r in self.reports if r.author == self.reports[0].author])
        *relayed, entry = self.crossings(boundary) or [len(self.hops) - 1]
        certain = [report for report in self.reports if report.hops_above <= entry]
        certain += self._certain_below(entry, boundary)
        # If a hop on the way was from a proxy, all below it is the sender's word.
        doubts = (index for index in range(entry) if boundary.is_in_doubt(self.hops[index]))
        if (doubt := next(doubts, None)) is not None:
            certain = [r if r.hops_above <= doubt else _without_passes(r) for r in certain]
        found = self._as_at_entry(certain, relayed[-1], entry) if relayed else _checks_of(certain)
        reported = {check.method for check in found}
        if certain_only or "dmarc" in reported or (relayed and "spf" in reported):
            return found
        # No sender makes up a failure, so that needs no proof of who wrote it.
        likely = _checks_of(self._likely_below(entry, boundary))
        return found + [c for c in likely if c.result != "pass" and c.method not in reported]

    def _certain_below(self, entry: int, boundary: TrustBoundary) -> list[PlacedReport]:
        """The run of reports from the first to the last that the server is sure to have written."""
        habit = boundary.habit_of(self.hops[entry])
        if habit is None:
            return []
        sure = []
        for stamp, indexes in self.stamps_below(entry).items():
            if stamp not in habit.stamps:
                continue
            if habit.is_next_to_hop:
                if self.reports[indexes[0]].hops_above == entry + 1:
                    sure.append(indexes[0])
            elif len(indexes) == 1 and self._is_whole:
                sure.append(indexes[0])  # A forged one would stand beside the server's own.
        if not sure:
            return []
        authors = {registered_domain(stamp.author) for stamp in habit.stamps}
        run = self.reports[min(sure) : max(sure) + 1]
        if run[0].hops_above != run[-1].hops_above:
            return [self.reports[index] for index in sorted(set(sure))]
        return [report for report in run if registered_domain(report.author) in authors]

    def _likely_below(self, entry: int, boundary: TrustBoundary) -> list[PlacedReport]:
        """The reports below the entry hop that may well be in the server's name."""
        names = {registered_domain(hop.by) for hop in self.hops[: entry + 1] if hop.by}
        if habit := boundary.habit_of(self.hops[entry]):
            names.update(registered_domain(stamp.author) for stamp in habit.stamps)
        is_nameless = habit is None and "." not in self.hops[entry].by
        return [
            report
            for report in self.reports
            if report.author
            and report.hops_above > entry
            and (
                registered_domain(report.author) in names
                or (is_nameless and report.hops_above >= len(self.hops))
            )
        ]

    def _as_at_entry(self, reports: list[PlacedReport], relayed: int, entry: int) -> list[Check]:
        """Behind a relay, SPF tests the relay and not the sender, and DMARC rests on SPF."""
        inner_name, outer_name = self.hops[relayed].by, self.hops[entry].by
        inner_count = 0
        for count, (hops_above, author, _) in enumerate(reports, 1):
            # Just below the inner server's hop, either of the two may have written it.
            is_inner_name = author == inner_name or (
                domain_of(author) == domain_of(inner_name) != domain_of(outer_name)
            )
            if hops_above <= relayed or (hops_above == relayed + 1 and is_inner_name):
                inner_count = count
        inner, outer = _checks_of(reports[:inner_count]), _checks_of(reports[inner_count:])
        is_checked_at_entry = any(check.method != "dkim" for check in outer)
        still_valid = ("dkim",) if is_checked_at_entry else ("dkim", "dmarc")
        return outer + [check for check in inner if check.method in still_valid]


def _without_passes(report: PlacedReport) -> PlacedReport:
    return report._replace(checks=tuple(c for c in report.checks if c.result != "pass"))


def _checks_of(reports: list[PlacedReport]) -> list[Check]:
    return [check for report in reports for check in report.checks]


def is_aligned(checked: str, claimed: str) -> bool:
    """Whether a check of one domain speaks for another: DMARC's relaxed alignment."""
    owner = registered_domain(claimed)
    if "." not in owner or registered_domain(checked) != owner:
        return False
    # At a provider, two subdomains may be two customers.
    shorter, longer = sorted((checked, claimed), key=len)
    return f".{longer}".endswith(f".{shorter}") or not is_shared_domain(owner)


def authentication(message: Message, boundary: TrustBoundary) -> Authentication:
    """The first result of each method. Of several signatures, one that passes is enough."""
    results: dict[str, str] = {}
    for method, result, _ in Trace(message).checks(boundary):
        if method not in results or (method, result) == ("dkim", "pass"):
            results[method] = result
    return Authentication(**results)
