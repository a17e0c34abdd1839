"""Making one account's spam look as if it had been delivered to another. Pure.

Left as it is, shared spam would differ from a mailbox's good mail by its recipient and by its
provider's servers. The model would learn that, and then pass the spam that really arrives.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

from hamkeep.trainer.mail.headers import LIST_FIELDS, AuthReport
from hamkeep.trainer.mail.message import Message
from hamkeep.trainer.mail.trace import Trace
from hamkeep.trainer.mail.trust_boundary import TrustBoundary

_SOMEONE = "recipient@hamkeep.invalid"


class Arrival(NamedTuple):
    """What a mailbox's own servers wrote on one message."""

    inner_hops: tuple[str, ...] = ()
    # The entry hop from its `by` on. What stands before that is about the sender.
    receiver: str = ""


def usual_recipient(good_mail: Sequence[Message]) -> str | None:
    """The mailbox's address, which its login need not tell."""
    direct = (m.recipients for m in good_mail if LIST_FIELDS.isdisjoint(m.headers))
    counts = Counter(address for recipients in direct for address in recipients)
    return max(counts, key=counts.__getitem__, default=None)


def arrival_of(message: Message, boundary: TrustBoundary) -> Arrival | None:
    """None for mail that did not come from outside."""
    if not (crossings := Trace(message).crossings(boundary)):
        return None
    hops = message.headers["received"]
    _, by, receiver = hops[crossings[-1]].partition(" by ")
    return Arrival(hops[: crossings[-1]], by + receiver)


def as_sent(message: Message, boundary: TrustBoundary, addresses: Collection[str]) -> Message:
    """The message without its recipient's address and servers."""
    arrival = arrival_of(message, boundary) or Arrival()
    hops = message.headers.get("received", ())[len(arrival.inner_hops) :]
    hops = (*(hop.removesuffix(arrival.receiver) for hop in hops[:1]), *hops[1:])
    return _readdressed(_rerouted(message, hops), addresses, _SOMEONE)


def as_delivered(message: Message, arrival: Arrival, address: str | None) -> Message:
    """The reverse of `as_sent`, for another mailbox."""
    hops = message.headers.get("received", ())
    hops = (*arrival.inner_hops, *(hop + arrival.receiver for hop in hops[:1]), *hops[1:])
    return _readdressed(_rerouted(message, hops), [_SOMEONE], address or _SOMEONE)


def _rerouted(message: Message, hops: tuple[str, ...]) -> Message:
    """With other Received fields at the top. Each authentication report keeps its place below."""
    added = len(hops) - len(message.headers.get("received", ()))
    reports = (AuthReport(max(above + added, 0), text) for above, text in message.auth_reports)
    headers = {**message.headers, "received": hops} if hops else message.headers
    return replace(message, headers=headers, auth_reports=tuple(reports))


def _readdressed(message: Message, old: Collection[str], new: str) -> Message:
    def renamed(text: str) -> str:
        for address in old:
            text = text.replace(address, new)
        return text

    return replace(
        message,
        recipients=tuple(new if each in old else each for each in message.recipients),
        headers={name: tuple(map(renamed, values)) for name, values in message.headers.items()},
        subject=renamed(message.subject),
        text=renamed(message.text),
    )
