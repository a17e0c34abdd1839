"""Whether a message repeats one that the user junked, and none that they kept."""

from functools import lru_cache

from hamkeep.daemon.records.messages import Fate
from hamkeep.daemon.store import Store
from hamkeep.trainer.checks.near_duplicates import Sketch, are_twins, search_keys, sketch
from hamkeep.trainer.mail.domains import domain_of, is_shared_domain
from hamkeep.trainer.mail.message import Message

_JUNKED: tuple[Fate, ...] = ("junked", "mass_junked")
_KEPT: tuple[Fate, ...] = ("kept", "rescued")
_INDEXED_AT_ONCE = 100
_SKETCHES_CACHED = 256


class Likeness:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._sketch = lru_cache(_SKETCHES_CACHED)(self._read_sketch)

    def index_some(self, fates: tuple[Fate, ...] = ()) -> bool:
        """Bring a batch of the index up to date. Returns whether there was anything to do."""
        entries = []
        for message, fate in self._store.likeness.outdated(_INDEXED_AT_ONCE, fates):
            body = self._sketch(message) if fate in _JUNKED + _KEPT else None
            entries.append((message, fate, search_keys(body) if body else [], fate in _JUNKED))
        if entries:
            with self._store.transaction():
                for entry in entries:
                    self._store.likeness.put(*entry)
        return bool(entries)

    def index_junked(self) -> None:
        """Call before judging a batch. Kept mail can wait until a junked twin turns up."""
        while self.index_some(_JUNKED):
            pass

    def repeats_junked_mail(self, message: Message, own_id: int | None) -> bool:
        body = sketch(message) if self._store.likeness.has_junked() else None
        if body is None:
            return False
        junked = self._senders_of_twins(body, _JUNKED, own_id)
        if not junked:
            return False
        while self.index_some(_KEPT):
            pass
        kept = self._senders_of_twins(body, _KEPT, own_id)
        # Where the user kept this text too, the sender tells which of the two it repeats.
        sender = _sender(message.sender)
        return not kept or (sender in junked and sender not in kept)

    def repeats_kept_mail(self, body: Sketch, own_id: int | None) -> bool:
        while self.index_some(_KEPT):
            pass
        return bool(self._senders_of_twins(body, _KEPT, own_id))

    def _senders_of_twins(self, body: Sketch, fates: tuple[Fate, ...], but: int | None) -> set[str]:
        twins = (
            self._store.messages.get(message)
            for message in self._store.likeness.candidates(search_keys(body), fates == _JUNKED)
            if message != but and (known := self._sketch(message)) and are_twins(body, known)
        )
        # The index can lag behind a rescue.
        return {_sender(twin.sender) for twin in twins if twin.fate in fates}

    def _read_sketch(self, message: int) -> Sketch | None:
        content = self._store.extracts.get(message)
        return sketch(content) if content else None


def _sender(address: str) -> str:
    domain = domain_of(address)
    return address if is_shared_domain(domain) else domain
