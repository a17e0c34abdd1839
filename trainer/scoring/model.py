"""A trained model: plain arrays, scored with numpy."""

import json
import os
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from io import BytesIO
from itertools import islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from hamkeep.config.errors import HamkeepError, NewerFormat, UsageError
from hamkeep.config.files import write_file
from hamkeep.trainer.features import extraction
from hamkeep.trainer.features.extraction import FEATURE_VERSION
from hamkeep.trainer.features.keys import Floats, Indexes, Keys, find
from hamkeep.trainer.mail.message import Message
from hamkeep.trainer.mail.trust_boundary import UNKNOWN_BOUNDARY, TrustBoundary
from hamkeep.trainer.scoring.weighting import Evidence, groups_of

FORMAT_VERSION = 1
_USEFUL_RECALL = 0.5
_NARROW = 0.1  # Six sources or fewer.
_ARRAYS = ("keys", "scales", "weights", "lexicon")
# What a damaged archive, array or JSON text can raise.
_DAMAGE = (OSError, zipfile.BadZipFile, ValueError, KeyError, TypeError, EOFError, RuntimeError)


@dataclass(frozen=True)
class Summary:
    """How the model did on the user's own mail that was held out of its training."""

    ham: int
    spam: int
    precision: float
    recall: float
    ham_loss: float
    target_precision: float
    max_ham_loss: float
    targets_met: bool
    narrowness: float = 0  # See `variety`.

    @property
    def suspects_strangers(self) -> bool:
        """Whether it knows so few sources that it is unsure of much good mail from any other."""
        return self.narrowness >= _NARROW

    @property
    def caution(self) -> str | None:
        """What to tell the user, if the model leaves most spam alone."""
        if self.recall >= _USEFUL_RECALL:
            return None
        return (
            f"To keep good mail safe, it leaves about {1 - self.recall:.0%} of the spam for now. "
            "It needs good mail from more senders (all lists count as one), or fewer wrong labels."
        )


@dataclass(frozen=True, eq=False)
class Model:
    keys: Keys
    scales: NDArray[np.float32]
    weights: NDArray[np.float32]
    lexicon: Keys
    threshold: float
    summary: Summary
    boundary: TrustBoundary = UNKNOWN_BOUNDARY
    """By which authentication was read in training, and so must be read in scoring."""

    def __post_init__(self) -> None:
        is_whole = (
            self.keys.ndim == self.lexicon.ndim == 1
            and self.keys.shape == self.scales.shape == self.weights.shape
        )
        if not is_whole or not np.isfinite(self.scales.sum() + self.weights.sum() + self.threshold):
            raise ValueError("a model needs a finite scale and weight for each key")

    def score(self, message: Message) -> float:
        """Higher is more like spam. Compare it with `threshold` through `verdict.decide`."""
        return self.score_all([message])[0]

    def score_all(self, messages: Iterable[Message]) -> list[float]:
        """Each message gets the score of its most spam-like reading."""
        counts: list[int] = []

        def readings() -> Iterator[Message]:
            for message in messages:
                counts.append(1 + len(message.other_readings))
                yield from message.readings()

        scores = iter(self._score_readings(readings()))
        return [max(islice(scores, count)) for count in counts]

    def deciding_reading(self, message: Message) -> Message:
        """The one of `message.readings()` that gives it its score."""
        readings = message.readings()
        return readings[np.argmax(self._score_readings(readings))]

    def _score_readings(self, readings: Iterable[Message]) -> list[float]:
        return [
            score
            for batch in extraction.batches(map(self._sample, readings))
            for score in self._evidence(batch)[1].scores().tolist()
        ]

    def points(self, messages: Sequence[Message]) -> tuple[Indexes, Keys, Floats]:
        """Message, key and part of the score, for each known feature in one of `batches`."""
        keys, evidence = self._evidence(list(map(self._sample, messages)))
        return evidence.row, keys, evidence.points()

    def _sample(self, message: Message) -> extraction.Sample:
        return extraction.sample(message, self.boundary)

    def _evidence(self, samples: Sequence[extraction.Sample]) -> tuple[Keys, Evidence]:
        extract = extraction.extract(samples)
        keys, rows, places = extract.completed(extract.spellings.measure(self.lexicon))
        columns = find(self.keys, keys)
        known = np.flatnonzero(columns >= 0)
        keys, columns = keys.take(known), columns.take(known)
        return keys, Evidence(
            len(samples),
            rows.take(known).astype(np.intp),
            groups_of(keys),
            places.take(known),
            self.scales.take(columns).astype(float),
            self.weights.take(columns).astype(float),
        )

    def save(self, path: str | Path) -> None:
        """Write one private file, which a reader finds either whole or as it was."""
        path = Path(os.path.realpath(path))
        if path.exists() and not path.is_file():
            raise UsageError(f"Cannot write the model {path}: it is not an ordinary file.")
        facts = {
            "format": FORMAT_VERSION,
            "features": FEATURE_VERSION,
            "threshold": self.threshold,
            "summary": asdict(self.summary),
            "boundary": self.boundary.to_json(),
        }
        arrays = {name: getattr(self, name) for name in _ARRAYS}
        archive = BytesIO()
        np.savez(archive, facts=json.dumps(facts).encode(), **arrays)
        write_file(path, archive.getvalue())

    @classmethod
    def load(cls, path: str | Path) -> "Model":
        try:
            with Path(path).open("rb") as file, np.lib.npyio.NpzFile(file) as archive:
                facts = json.loads(archive["facts"].item())
                if facts["format"] > FORMAT_VERSION or facts["features"] > FEATURE_VERSION:
                    raise NewerFormat(path)
                keys, scales, weights, lexicon = (archive[name] for name in _ARRAYS)
                return cls(
                    keys,
                    scales,
                    weights,
                    lexicon,
                    float(facts["threshold"]),
                    Summary(**facts["summary"]),
                    TrustBoundary.from_json(facts.get("boundary", "{}")),
                )
        except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
            raise UsageError(f"Cannot read the model {path}: {error.strerror}.") from error
        except _DAMAGE as error:
            raise HamkeepError(f"{path} is damaged or is no hamkeep model. Train again.") from error
