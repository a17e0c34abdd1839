"""How a study tells its caller how far it has come."""

from collections.abc import Iterable, Sequence
from typing import Protocol, TypeVar

Step = TypeVar("Step")


class Track(Protocol):
    def __call__(self, steps: Sequence[Step], title: str, /) -> Iterable[Step]:
        """Yield the steps, showing progress on the way."""
