"""Whether a message repeats one that the user junked, and none that they kept."""

from collections.abc import Collection
from functools import lru_cache
from typing import NamedTuple

from hamkeep.daemon.records.messages import GOOD_FATES, JUNKED_FATES, Fate
from hamkeep.daemon.rules.sender_history import party_of
from hamkeep.daemon.store import Store
from hamkeep.trainer.checks.near_duplicates import Sketch, are_twins, search_keys, sketch
from hamkeep.trainer.mail.message import Message

_INDEXED_AT_ONCE = 100
_SKETCHES_CACHED = 256


class Twins(NamedTuple):
    """The senders of the junked messages that one repeats, and of the kept ones."""

    junked: Collection[str] = ()
    kept: Collection[str] = ()

    def condemn(self, sender: str) -> bool:
        # Where the user kept this text too, the sender tells which of the two it repeats.
        if self.kept:
            return party_of(sender) in self.junked and party_of(sender) not in self.kept
        return bool(self.junked)

    def are_junked_from_others(self, sender: str) -> bool:
        return bool(self.junked) and party_of(sender) not in self.junked


class Likeness:
    def __init__(self, store: Store) -> None:
        self._store = store
        self.sketch_of = lru_cache(_SKETCHES_CACHED)(self._read_sketch)

    def index_some(self, fates: tuple[Fate, ...] = ()) -> bool:
        """Bring a batch of the index up to date. Returns whether there was anything to do."""
        entries = []
        for message, fate in self._store.likeness.outdated(_INDEXED_AT_ONCE, fates):
            body = self.sketch_of(message) if fate in JUNKED_FATES + GOOD_FATES else None
            entries.append((message, fate, search_keys(body) if body else [], fate in JUNKED_FATES))
        if entries:
            with self._store.transaction():
                for entry in entries:
                    self._store.likeness.put(*entry)
        return bool(entries)

    def index_junked(self) -> None:
        """Call before judging a batch. Kept mail can wait until a junked twin turns up."""
        while self.index_some(JUNKED_FATES):
            pass

    def twins_of(self, message: Message, own_id: int | None) -> Twins:
        """Kept twins are looked for only where there is a junked one."""
        body = sketch(message) if self._store.likeness.has_junked() else None
        junked = self._senders_of_twins(body, JUNKED_FATES, own_id) if body else None
        if not (body and junked):
            return Twins()
        while self.index_some(GOOD_FATES):
            pass
        return Twins(junked, self._senders_of_twins(body, GOOD_FATES, own_id))

    def repeats_kept_mail(self, body: Sketch, own_id: int | None) -> bool:
        while self.index_some(GOOD_FATES):
            pass
        return bool(self._senders_of_twins(body, GOOD_FATES, own_id))

    def _senders_of_twins(self, body: Sketch, fates: tuple[Fate, ...], but: int | None) -> set[str]:
        twins = (
            self._store.messages.get(message)
            for message in self._store.likeness.candidates(search_keys(body), fates == JUNKED_FATES)
            if message != but and (known := self.sketch_of(message)) and are_twins(body, known)
        )
        # The index may still list a message as junked that the user has since rescued.
        return {party_of(twin.sender) for twin in twins if twin.fate in fates}

    def _read_sketch(self, message: int) -> Sketch | None:
        content = self._store.extracts.get(message)
        return sketch(content) if content else None
