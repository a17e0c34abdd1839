"""Where a mailbox's own servers end and a sender's word begins, learned from its mail.

Only good mail adds to what is trusted, and it counts by sender's domain, not by message.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple

from hamkeep.trainer.mail.domains import domain_of, registered_domain
from hamkeep.trainer.mail.headers import LIST_FIELDS
from hamkeep.trainer.mail.message import Message
from hamkeep.trainer.mail.own_servers import (
    GMAIL,
    UNKNOWN_BOUNDARY,
    Habit,
    TrustBoundary,
    pool_of,
    source_of,
)
from hamkeep.trainer.mail.received import Hop, is_from_outside, may_be_gateway
from hamkeep.trainer.mail.trace import Trace, is_aligned

__all__ = ["UNKNOWN_BOUNDARY", "TrustBoundary", "learn_boundary"]

_ENOUGH_SENDERS = 3
_ENOUGH_FOR_A_PROXY = 5
_MOST = 0.8
_ALWAYS = 0.98  # A checker is down now and then.
_MAX_RELAYS_IN_A_ROW = 4
_DISCUSSION_FIELDS = LIST_FIELDS - {"list-id"}  # Newsletters have a List-Id too.


class _Seen(NamedTuple):
    trace: Trace
    sender: str
    """The registered domain."""
    is_good: bool
    is_discussion: bool


class _Arrival(NamedTuple):
    """A message, and its entry hop by what has been learned so far."""

    seen: _Seen
    entry: int
    hop: Hop


def learn_boundary(messages: Iterable[tuple[Message, bool]]) -> TrustBoundary:
    """From recent messages of one mailbox, each with whether it is good mail."""
    sample = [
        _Seen(Trace(message), sender, is_good, not _DISCUSSION_FIELDS.isdisjoint(message.headers))
        for message, is_good in messages
        if (sender := domain_of(message.sender))
    ]
    boundary = TrustBoundary(proxies=_proxies(sample))
    for _ in range(_MAX_RELAYS_IN_A_ROW + 1):
        arrivals = list(_arrivals(sample, boundary))
        habits, inner_hosts = frozenset(_habits(arrivals)), frozenset(_inner_hosts(arrivals))
        boundary = replace(boundary, habits=habits, inner_hosts=inner_hosts)
        relays = boundary.relays.union(_relays(arrivals, boundary))
        if relays == boundary.relays:
            break
        boundary = replace(boundary, relays=relays)
    return boundary


def _arrivals(sample: list[_Seen], boundary: TrustBoundary) -> Iterator[_Arrival]:
    for seen in sample:
        if crossings := seen.trace.crossings(boundary):
            yield _Arrival(seen, crossings[-1], seen.trace.hops[crossings[-1]])


def _proxies(sample: list[_Seen]) -> frozenset[str]:
    """An inner host gives one name for itself; a proxy passes on the names of all senders."""
    names = defaultdict(set)
    for seen in sample:
        for hop in takewhile(lambda hop: not is_from_outside(hop), seen.trace.hops):
            if seen.is_good and hop.ip and "." in hop.helo:
                names[hop.ip].add(registered_domain(hop.helo))
    return frozenset(ip for ip in names if len(names[ip]) >= _ENOUGH_FOR_A_PROXY)


def _inner_hosts(arrivals: list[_Arrival]) -> Iterator[str]:
    """Private addresses that pass on varied good mail, and keep to one name on spam too."""
    pools = defaultdict(list)
    for each in arrivals:
        for hop in filter(may_be_gateway, each.seen.trace.hops[: each.entry]):
            pools[pool_of(hop.ip)].append((hop, each))
    for pool in pools.values():
        for host in _hosts_or_pool([hop.ip for hop, _ in pool]):
            own = [(hop, each) for hop, each in pool if host in (hop.ip, pool_of(hop.ip))]
            names = {registered_domain(pool_of(hop.helo)) for hop, _ in own if "." in hop.helo}
            if len(names) <= 1 and _is_varied([each for _, each in own if each.seen.is_good]):
                yield host


def _habits(arrivals: list[_Arrival]) -> Iterator[Habit]:
    checked = [each for each in arrivals if not (each.hop.is_submission or each.hop.is_garbled)]
    for group in _grouped(checked, lambda each: pool_of(each.hop.by)):
        for server in _hosts_or_pool([each.hop.by for each in group if each.seen.is_good]):
            own = [each for each in group if server in (each.hop.by, pool_of(each.hop.by))]
            if server != GMAIL.server and (habit := _habit(server, own)):
                yield habit


def _habit(server: str, arrivals: list[_Arrival]) -> Habit | None:
    """A sender can add a stamp but cannot take one away, so spam counts only against a habit."""
    bearers = defaultdict(list)
    for each in arrivals:
        for stamp, indexes in each.seen.trace.stamps_below(each.entry).items():
            bearers[stamp].append((each, each.seen.trace.reports[indexes[0]].hops_above))
    stamps = set()
    is_seen_above_a_hop = is_seen_below_a_hop = False
    for stamp, found in bearers.items():
        good = [(each, place) for each, place in found if each.seen.is_good]
        if not _is_varied([each for each, _ in good]):
            continue
        due = Counter(
            each.seen.is_good
            for each in arrivals
            if stamp.kind in each.seen.trace.stamp_kinds.values()
        )
        if len(good) >= _ALWAYS * due[True] and len(found) - len(good) >= _ALWAYS * due[False]:
            stamps.add(stamp)
            is_seen_above_a_hop |= any(place < len(each.seen.trace.hops) for each, place in good)
            is_seen_below_a_hop |= any(place > each.entry + 1 for each, place in good)
    is_next_to_hop = is_seen_above_a_hop and not is_seen_below_a_hop
    return Habit(server, frozenset(stamps), is_next_to_hop) if stamps else None


def _relays(arrivals: list[_Arrival], boundary: TrustBoundary) -> Iterator[str]:
    """Hosts that pass on mail from unrelated senders, and hardly any of their own.

    So do mailing lists, which are left out, and some bulk mailers. A relay also carries most of
    the server's mail, or checks the senders as only a receiving server does.
    """
    good = [a for a in arrivals if a.seen.is_good and not a.seen.is_discussion and a.hop.ip]
    for at_server in _grouped(good, lambda each: registered_domain(pool_of(each.hop.by))):
        for group in _grouped(at_server, lambda each: _operator(each.hop)):
            earlier = list(filter(None, (_one_hop_earlier(each, boundary) for each in group)))
            if not _is_varied(earlier) or _senders(earlier) < _MOST * _senders(group):
                continue
            if _senders(group) >= _MOST * _senders(at_server) or _is_forwarder(group, boundary):
                for pool in _grouped(group, lambda each: pool_of(source_of(each.hop))):
                    if _senders(pool) > 1:
                        yield from _hosts_or_pool([source_of(each.hop) for each in pool])


def _one_hop_earlier(arrival: _Arrival, boundary: TrustBoundary) -> _Arrival | None:
    trace = arrival.seen.trace
    for index in trace.outside_hops(boundary):
        if index > arrival.entry:
            hop = trace.hops[index]
            return None if hop.is_submission else _Arrival(arrival.seen, index, hop)
    return None


def _is_forwarder(group: list[_Arrival], boundary: TrustBoundary) -> bool:
    """It reports on its senders, and the user's own server finds their signatures sound."""
    reported, signed = [], []
    for each in group:
        trace, earlier = each.seen.trace, _one_hop_earlier(each, boundary)
        last = earlier.entry + 1 if earlier else 0
        if any(
            check.method != "dkim"
            for hops_above, author, checks in trace.reports
            if each.entry < hops_above <= last and domain_of(author) != domain_of(each.hop.by)
            for check in checks
        ):
            reported.append(each)
        if any(
            (method, result) == ("dkim", "pass") and is_aligned(domain, each.seen.sender)
            for method, result, domain in trace.checks(boundary)
        ):
            signed.append(each)
    return len(reported) >= _ALWAYS * len(group) and _senders(signed) >= _ENOUGH_SENDERS


def _is_varied(arrivals: list[_Arrival]) -> bool:
    """Whether no one sender, list or forwarder can account for all of them."""
    operators = {_operator(each.hop) for each in arrivals}
    return min(len(operators), _senders(arrivals)) >= _ENOUGH_SENDERS


def _senders(arrivals: list[_Arrival]) -> int:
    return len({each.seen.sender for each in arrivals})


def _grouped(arrivals: list[_Arrival], key: Callable[[_Arrival], str]) -> Iterable[list[_Arrival]]:
    groups = defaultdict(list)
    for each in arrivals:
        groups[key(each)].append(each)
    return groups.values()


def _operator(hop: Hop) -> str:
    if hop.verified_host:
        return registered_domain(hop.verified_host)
    return f"claims {registered_domain(hop.helo)}"


def _hosts_or_pool(sightings: list[str]) -> list[str]:
    """The few hosts that nearly all sightings are of, else their pool, which may hold strangers."""
    counts = Counter(sightings)
    usual = [host for host, count in counts.items() if count > max(1, len(sightings) // 10)]
    if sum(counts[host] for host in usual) >= _MOST * len(sightings):
        return usual
    return [pool_of(sightings[0])]
