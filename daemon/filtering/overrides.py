"""What an account knows about a message beside its score: lists, trust and earlier corrections."""

from collections.abc import Collection
from functools import lru_cache

from hamkeep.daemon.account import AccountState
from hamkeep.daemon.records import Record
from hamkeep.trainer.checks.forgery import Route, is_genuine, route_of
from hamkeep.trainer.checks.near_duplicates import Sketch, TwinIndex, sketch
from hamkeep.trainer.mail.message import Message
from hamkeep.trainer.mail.trust_boundary import UNKNOWN_BOUNDARY
from hamkeep.trainer.scoring.verdict import Overrides

_CORRECTIONS_COMPARED = 2000
_ROUTES_COMPARED = 20


class OverrideLookup:
    def __init__(self, state: AccountState) -> None:
        self._state = state
        self._store = state.store
        self._route = lru_cache(maxsize=1024)(self._read_route)
        self._corrections_seen = -1
        self._sketches: dict[int, Sketch | None] = {}
        self._twins: TwinIndex | None = None

    def overrides(self, message: Message, record: Record | None = None) -> Overrides:
        lists = self._state.sender_lists()
        allowed, blocked = (_match(message.sender, names) for names in lists)
        return Overrides(
            protected=record is not None and record.protected,
            allowed=allowed > 0 and allowed >= blocked and _is_genuine(message, ()),
            blocked=blocked > 0,
            trusted=self._is_trusted(message),
            twin_of_junked=self._is_twin_of_junked(message),
        )

    def _is_trusted(self, message: Message) -> bool:
        """Since the user wrote to the sender or rescued their mail, and until they junk some."""
        sender, messages = message.sender, self._store.messages
        if not sender or sender in self._state.account.own_addresses:
            return False
        written_at = self._store.contacts.last_written(sender, message.references[-10:])
        rescued = messages.last_corrected_from(sender, "rescued")
        if written_at is None and rescued is None:
            return False
        trusted_at = max(written_at or 0, (rescued and rescued.corrected_at) or 0)
        routes = self._known_routes(sender, rescued)
        junked = messages.last_corrected_from(sender, "junked")
        if junked and (junked.corrected_at or 0) > trusted_at:
            # Junking a forgery says nothing against the person.
            spam = self._store.extracts.get(junked.id)
            if spam is None or _is_genuine(spam, routes):
                return False
        return _is_genuine(message, routes)

    def _known_routes(self, sender: str, rescued: Record | None) -> set[Route]:
        earlier = self._store.messages.from_sender(sender, _ROUTES_COMPARED)
        good = [
            record
            for record in (*earlier, *([rescued] if rescued else []))
            if record.correction in ("rescued", "kept")
            or (record.is_read_and_kept and record.stage == "done")
        ]
        return {route for record in good if (route := self._route(record.id))}

    def _read_route(self, message: int) -> Route | None:
        stored = self._store.extracts.get(message)
        return route_of(stored, UNKNOWN_BOUNDARY) if stored else None

    def _is_twin_of_junked(self, message: Message) -> bool:
        """Of the corrected messages with nearly this body, the last one corrected decides."""
        twins = self._current_twins()
        content = sketch(message) if twins else None
        if twins is None or content is None:
            return False
        found = [
            record for id_ in twins.find(content) if (record := self._store.messages.find(id_))
        ]
        last = max(found, key=lambda record: record.corrected_at or 0, default=None)
        return last is not None and last.correction == "junked" and last.place == "junk"

    def _current_twins(self) -> TwinIndex | None:
        corrections = self._store.metadata.correction_count
        if corrections != self._corrections_seen:
            self._corrections_seen = corrections
            records = [
                record
                for record in self._store.messages.corrected(limit=_CORRECTIONS_COMPARED)
                if record.correction in ("junked", "rescued") and not record.in_bulk
            ]
            self._sketches = {record.id: self._sketch(record.id) for record in records}
            usable = {id_: content for id_, content in self._sketches.items() if content}
            any_junked = any(record.correction == "junked" for record in records)
            self._twins = TwinIndex(usable) if any_junked else None
        return self._twins

    def _sketch(self, message: int) -> Sketch | None:
        if message in self._sketches:
            return self._sketches[message]
        stored = self._store.extracts.get(message)
        return sketch(stored) if stored else None


def _is_genuine(message: Message, known: Collection[Route]) -> bool:
    return is_genuine(route_of(message, UNKNOWN_BOUNDARY), message.sender, known)


def _match(address: str, names: Collection[str]) -> int:
    """The length of the most specific entry that covers the address; 0 if none does."""
    labels = address.rpartition("@")[2].split(".")
    covering = [address, *(".".join(labels[start:]) for start in range(len(labels)))]
    return next((len(name) for name in covering if name in names), 0)
