"""What training keeps of its examples: their features and labels, a batch at a time."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from hamkeep.trainer.features.extraction import FeatureBatch, Sample, batches, extract, sample
from hamkeep.trainer.features.keys import Mask
from hamkeep.trainer.mail.trust_boundary import TrustBoundary
from hamkeep.trainer.training.examples import Example, LabelSource


@dataclass(frozen=True)
class LabelledBatch:
    extract: FeatureBatch
    is_spam: Mask
    sources: tuple[LabelSource, ...]
    senders: tuple[str, ...]
    boundary: TrustBoundary


def digest(examples: Iterable[Example], boundary: TrustBoundary) -> list[LabelledBatch]:
    rows = (_row(example, boundary) for example in examples)
    columns = (zip(*batch, strict=True) for batch in batches(rows))
    return [
        LabelledBatch(extract(samples), np.array(is_spam), sources, senders, boundary)
        for samples, is_spam, sources, senders in columns
    ]


def _row(example: Example, boundary: TrustBoundary) -> tuple[Sample, bool, LabelSource, str]:
    message = example.message.fullest_reading()
    return sample(message, boundary), example.is_spam, example.source, message.sender
