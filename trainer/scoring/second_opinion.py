"""Sparing mail that is unlike the user's good mail, but not like their spam either.

The first opinion tells the user's spam from the user's good mail, so anything new may look like
spam to it. The second tells the same spam from good mail in general. Moving takes both.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hamkeep.trainer.features.keys import Floats

# Anyone can send from a tidy server with a common mail program. So header, route and shape may take
# only this much off the second opinion's score for the text, and cannot excuse a blatant pitch.
MOST_CREDIT = 0.8


@dataclass(frozen=True, eq=False)
class SecondOpinion:
    weights: NDArray[np.float32]
    """For the keys and scales of the first opinion."""
    threshold: float
    """Up to this score, a message could be ordinary good mail."""

    def combine(self, first: Floats, second: Floats, first_threshold: float) -> Floats:
        """The final scores, which compare with the first opinion's threshold.

        A message that is only just spared keeps most of its score, up to that threshold, and one
        that is plainly ordinary falls to zero. Scores below zero stay as they are.
        """
        margin = second - self.threshold
        spared = np.minimum(first, first_threshold) * np.maximum(1 - margin**2, 0)
        return np.where((margin > 0) | (first <= 0), first, spared)
