"""A trained model: plain arrays, scored with numpy."""

import json
import os
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from io import BytesIO
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hamkeep.config.errors import HamkeepError, NewerFormat, UsageError
from hamkeep.config.files import write_file
from hamkeep.trainer.features import extraction
from hamkeep.trainer.features.extraction import FEATURE_VERSION
from hamkeep.trainer.features.keys import Keys, find
from hamkeep.trainer.mail.message import Message
from hamkeep.trainer.mail.trust_boundary import UNKNOWN_BOUNDARY, TrustBoundary
from hamkeep.trainer.metrics import wilson
from hamkeep.trainer.scoring.second_opinion import MOST_CREDIT, SecondOpinion
from hamkeep.trainer.scoring.weighting import Evidence, groups_of

FORMAT_VERSION = 2
_USEFUL_RECALL = 0.5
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
    spam_spared: float = 0
    """The share of the spam that only the second opinion kept from being moved."""
    spam_is_shared: bool = False
    """The user has too little spam, so `spam` and `recall` rest on that of other accounts."""

    @property
    def size_in_words(self) -> str:
        shared = " shared" if self.spam_is_shared else ""
        return f"{self.ham:,} good messages and {self.spam:,}{shared} spams"

    @property
    def clearly_falls_short(self) -> bool:
        """Whether it misses the targets by more than chance and one wrong label explain."""
        lost = round(self.ham_loss * self.ham)
        likely_loss = wilson(max(lost - 1, 0), self.ham)
        if likely_loss is None or not likely_loss.low:
            return False
        wrong_share = (1 - self.precision) * likely_loss.low / self.ham_loss
        likely_precision = self.precision / (self.precision + wrong_share)
        return likely_loss.low > self.max_ham_loss or likely_precision < self.target_precision

    @property
    def caution(self) -> str | None:
        """What to tell the user, if the model leaves most spam alone."""
        if self.recall >= _USEFUL_RECALL:
            return None
        missed = 1 - self.recall
        cause = (
            "Most of that reads like ordinary good mail, as it has seen little spam of each kind. "
            "It catches more as you junk more."
            if self.spam_spared > missed / 2
            else "Its good mail and its spam are too alike for the targets. Look for spam that was "
            "kept, and for good mail in Junk."
        )
        return f"To keep good mail safe, it leaves about {missed:.0%} of the spam for now. {cause}"


class Opinions(NamedTuple):
    """What each opinion makes of the known features of some messages."""

    keys: Keys
    first: Evidence
    second: Evidence


@dataclass(frozen=True, eq=False)
class Model:
    keys: Keys
    scales: NDArray[np.float32]
    weights: NDArray[np.float32]
    lexicon: Keys
    threshold: float
    second_opinion: SecondOpinion
    summary: Summary
    boundary: TrustBoundary = UNKNOWN_BOUNDARY
    """By which authentication was read in training, and so must be read in scoring."""

    def __post_init__(self) -> None:
        numbers = self.scales, self.weights, self.second_opinion.weights
        is_whole = self.keys.ndim == self.lexicon.ndim == 1 and all(
            each.shape == self.keys.shape and np.isfinite(each.sum()) for each in numbers
        )
        if not is_whole or not np.isfinite(self.threshold + self.second_opinion.threshold):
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
        scores: list[float] = []
        for batch in extraction.batches(map(self._sample, readings)):
            _, first, second = self._opinions(batch)
            found = first.scores()
            is_suspect = found > 0  # The second opinion changes no other score.
            found[is_suspect] = self.second_opinion.combine(
                found[is_suspect], second.of_messages(is_suspect).scores(), self.threshold
            )
            scores += found.tolist()
        return scores

    def opinions(self, readings: Sequence[Message]) -> Opinions:
        """`readings` is one of `extraction.batches`."""
        return self._opinions(list(map(self._sample, readings)))

    def _sample(self, message: Message) -> extraction.Sample:
        return extraction.sample(message, self.boundary)

    def _opinions(self, samples: Sequence[extraction.Sample]) -> Opinions:
        extract = extraction.extract(samples)
        keys, rows, places = extract.completed(extract.spellings.measure(self.lexicon))
        columns = find(self.keys, keys)
        known = np.flatnonzero(columns >= 0)
        keys, columns = keys.take(known), columns.take(known)
        first = Evidence(
            len(samples),
            rows.take(known).astype(np.intp),
            groups_of(keys),
            places.take(known),
            self.scales.take(columns).astype(float),
            self.weights.take(columns).astype(float),
        )
        weights = self.second_opinion.weights.take(columns).astype(float)
        return Opinions(keys, first, replace(first, weight=weights, most_credit=MOST_CREDIT))

    def save(self, path: str | Path) -> None:
        """Write one private file, which a reader finds either whole or as it was."""
        path = Path(os.path.realpath(path))
        if path.exists() and not path.is_file():
            raise UsageError(f"Cannot write the model {path}: it is not an ordinary file.")
        facts = {
            "format": FORMAT_VERSION,
            "features": FEATURE_VERSION,
            "threshold": self.threshold,
            "second_threshold": self.second_opinion.threshold,
            "summary": asdict(self.summary),
            "boundary": self.boundary.to_json(),
        }
        arrays = {name: getattr(self, name) for name in _ARRAYS}
        arrays["second_weights"] = self.second_opinion.weights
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
                if facts["format"] == 1:  # It has no second opinion, so none may ever object.
                    second = SecondOpinion(np.zeros_like(weights), threshold=-1)
                    facts["summary"].pop("narrowness", None)
                else:
                    second_threshold = float(facts["second_threshold"])
                    second = SecondOpinion(archive["second_weights"], second_threshold)
                return cls(
                    keys,
                    scales,
                    weights,
                    lexicon,
                    float(facts["threshold"]),
                    second,
                    Summary(**facts["summary"]),
                    TrustBoundary.from_json(facts.get("boundary", "{}")),
                )
        except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
            raise UsageError(f"Cannot read the model {path}: {error.strerror}.") from error
        except _DAMAGE as error:
            raise HamkeepError(f"{path} is damaged or is no hamkeep model. Train again.") from error
