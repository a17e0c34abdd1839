"""What the user has done with a sender's mail, and what that makes the sender. Pure.

An address has a history of its own. It may also share that of a group: its domain if the message
is authenticated and the domain is not a mail provider's, or else its mailing list.
"""

from collections.abc import Sequence
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

from hamkeep.config.text import printable
from hamkeep.daemon.records.messages import GOOD_FATES, JUNKED_FATES, Fate, Record
from hamkeep.daemon.records.senders import LearnedBoundary, PastMessage
from hamkeep.daemon.records.times import WEEK
from hamkeep.daemon.rules.mass_moves import believed
from hamkeep.trainer.checks.forgery import Route, is_forged_for_certain, is_genuine, route_of
from hamkeep.trainer.mail.domains import domain_of, is_shared_domain, normalise_address
from hamkeep.trainer.mail.message import Message
from hamkeep.trainer.mail.trust_boundary import UNKNOWN_BOUNDARY, TrustBoundary

KEPT_BY_A_REGULAR = 3
_JUNKED_BY_THE_UNWANTED = 2
# Spam that is read and left in one sitting must not make its sender a regular.
_OVER_TIME = WEEK
_LONGEST_NAME = 100


class Standing(StrEnum):
    CORRESPONDENT = "correspondent"
    REGULAR = "regular"
    UNWANTED = "unwanted"
    STRANGER = "stranger"


class Past(NamedTuple):
    """The mail from an address or a group, and when the user last wrote to it in person."""

    mail: Sequence[PastMessage] = ()
    written_at: float | None = None


class SenderHistory(NamedTuple):
    """A sender's history, as it bears on a message that came by a given route."""

    standing: Standing = Standing.STRANGER
    # False if authentication or the route says that the message is not from this sender.
    is_genuine: bool = True
    # It fails the checks that this sender's mail has always passed.
    is_forged_for_certain: bool = False
    # The user keeps some of this sender's mail, if not enough for a regular, and junks none.
    is_familiar: bool = False
    # The group whose history gave the standing, if the address's own did not.
    group: str | None = None

    @property
    def is_known(self) -> bool:
        return self.standing in (Standing.CORRESPONDENT, Standing.REGULAR)

    @property
    def vouches(self) -> bool:
        """Whether there is any ground in it to think the message good."""
        return self.is_genuine and (self.is_known or self.is_familiar)


def fate_of(record: Record) -> Fate | None:
    record = believed(record)
    # Mail that was opened before it could be judged must not vouch for itself.
    if record.origin == "own" or record.stage == "pending":
        return None
    if record.correction == "rescued":
        return "rescued"
    if record.correction == "kept" or (record.read and record.is_read_and_kept):
        return "kept"
    if record.place != "junk" or record.mass_move == "no_model":
        return None
    if record.correction == "junked":
        return "mass_junked" if record.mass_move else "junked"
    return "found_in_junk" if record.origin == "history" and record.moved_at is None else None


def with_fate(record: Record) -> Record:
    """Call on a record that has changed, before it is saved."""
    return record._replace(fate=fate_of(record))


def with_sender(record: Record, message: Message, boundary: TrustBoundary) -> Record:
    """The record, with what the message tells of who sent it."""
    route = route_of(message, boundary)
    return record._replace(
        sender_name=printable(message.sender_name, _LONGEST_NAME),
        sender_group=group_of(record.sender, route),
        route=route,
    )


@lru_cache(256)
def boundary_of(learned: LearnedBoundary | None) -> TrustBoundary:
    return TrustBoundary.from_json(learned.boundary_json) if learned else UNKNOWN_BOUNDARY


def party_of(address: str) -> str:
    """Whom an address stands for: its domain, unless that is a mail provider's."""
    domain = domain_of(address)
    return normalise_address(address) if is_shared_domain(domain) else domain


def group_of(address: str, route: Route) -> str | None:
    if route.authenticated and not is_shared_domain(address.rpartition("@")[2]):
        return domain_of(address)
    return f"<{route.list_id}>" if route.list_id else None


def sender_history(address: str, route: Route, own: Past, group: Past) -> SenderHistory:
    """`own` is the past of the address, and `group` that of `group_of` the message."""
    good = [past for past in own.mail if past.fate in GOOD_FATES]
    routes = _known_routes(good)
    # Junking a forgery says nothing against the sender.
    junked = [
        past
        for past in own.mail
        if past.fate in JUNKED_FATES
        and is_genuine(past.route, address, routes)
        and (past.route.authenticated or not route.authenticated)
    ]
    history = SenderHistory(
        _standing(good, junked, own.written_at),
        is_genuine(route, address, routes),
        is_forged_for_certain(route, {past.route for past in good}),
        is_familiar=not junked and any(not past.looks_like_spam for past in good),
    )
    if history.is_known:
        return history
    if not good and _is_unwanted(address, route, own):
        return history._replace(standing=Standing.UNWANTED)
    if junked or _sends_both_kinds(group.mail):
        return history
    shared = _standing(
        [past for past in group.mail if past.fate in GOOD_FATES], (), group.written_at
    )
    if shared == Standing.STRANGER:
        return history
    return history._replace(standing=shared, group=group_of(address, route))


def is_accepted(mail: Sequence[Record]) -> bool:
    """Whether a sender's authenticated mail has come and never gone to Junk.

    It need not have been kept: people delete a sign-in code once it is used, or never open it.
    """
    genuine = [believed(record) for record in mail if record.route.authenticated]
    if any(record.marked_junk or record.fate not in (None, *GOOD_FATES) for record in genuine):
        return False
    left = [r for r in genuine if r.place in ("delivered", "filed") and not r.called_spam]
    return len(left) >= KEPT_BY_A_REGULAR or any(record.read for record in left)


def _standing(
    good: Sequence[PastMessage], junked: Sequence[PastMessage], written_at: float | None
) -> Standing:
    """Only what the user did after they last junked the sender's mail counts."""
    junked_at = max((past.corrected_at or 0 for past in junked), default=float("-inf"))
    vouched_at = [written_at, *(past.corrected_at for past in good if past.fate == "rescued")]
    if any(at is not None and at > junked_at for at in vouched_at):
        return Standing.CORRESPONDENT
    kept = [past for past in good if past.received_at > junked_at]
    if not _spans_time(kept):
        kept = [past for past in kept if not past.looks_like_spam]
    return Standing.REGULAR if len(kept) >= KEPT_BY_A_REGULAR else Standing.STRANGER


def _spans_time(mail: Sequence[PastMessage]) -> bool:
    dates = [past.received_at for past in mail]
    return bool(dates) and max(dates) - min(dates) >= _OVER_TIME


def _known_routes(good: Sequence[PastMessage]) -> set[Route]:
    """Reading a forgery and leaving it does not open its route, if the real mail authenticates."""
    authenticates = any(past.route.authenticated for past in good)
    return {
        past.route
        for past in good
        if past.correction or not (authenticates and past.route.has_failed)
    }


def _is_unwanted(address: str, route: Route, own: Past) -> bool:
    """Junked mail that only forged this address must not shut out its real owner."""
    junked = [
        past
        for past in own.mail
        if past.fate == "junked" and _may_share_a_sender(address, route, past.route)
    ]
    if len(junked) < _JUNKED_BY_THE_UNWANTED:
        return False
    # One burst of spam from someone whom the user writes to is a break-in, and will pass.
    return own.written_at is None or _spans_time(junked)


def _may_share_a_sender(address: str, route: Route, junked: Route) -> bool:
    if route.has_failed or junked.authenticated:
        return True
    return not (route.authenticated or junked.has_failed) and is_genuine(junked, address, [route])


def _sends_both_kinds(mail: Sequence[PastMessage]) -> bool:
    """Then the group's addresses are told apart."""
    wanted = {past.sender for past in mail if past.fate in GOOD_FATES}
    return any(
        past.fate in JUNKED_FATES or (past.fate == "found_in_junk" and past.sender not in wanted)
        for past in mail
    )
