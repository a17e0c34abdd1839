"""Where in a text a feature stands, so that its openings and endings can be scored alone.

A message gets the score of its most spam-like passage: the whole text, an opening or an ending.
Padding on one side, however innocent, then leaves a passage that is free of it. With 200 words of
real ham appended to each spam, recall fell by 9 points on whole texts alone, and by 2 this way.
"""

import numpy as np

from hamkeep.trainer.features.keys import Bytes, Floats, Indexes, Mask

# A place is two zones in one byte: that of a feature's first occurrence, counted from the start,
# and that of its last, counted back from the end. Places rise along the text.
Places = Bytes

_ZONE_ENDS = (40, 65, 100, 160, 250, 400, 650)  # In words.
_ZONES = len(_ZONE_ENDS) + 1
_ZONE_OF = np.searchsorted(_ZONE_ENDS, np.arange(_ZONE_ENDS[-1] + 1), "right").astype(np.uint8)
_LAST = _ZONES - 1

PLACES = _ZONES * _ZONES

_HEAD_CHARS, _TAIL_CHARS = 4000, 2000


def excerpt(text: str) -> str:
    """The start and the end, so that padding on one side cannot push the pitch out of sight."""
    if len(text) <= _HEAD_CHARS + _TAIL_CHARS:
        return text
    return f"{text[:_HEAD_CHARS]}\n{text[-_TAIL_CHARS:]}"


def everywhere(count: int) -> Places:
    """The places of features that belong to every passage."""
    return np.full(count, _LAST, np.uint8)


def places_of(words_before: Indexes, words_after: Indexes) -> Places:
    first = _ZONE_OF.take(words_before, mode="clip")
    return first * np.uint8(_ZONES) + (_LAST - _ZONE_OF.take(words_after, mode="clip"))


def span(first: Places, last: Places) -> Places:
    """The place of a feature that occurs first at one place and last at another."""
    return first & ~np.uint8(_LAST) | last & np.uint8(_LAST)


def sum_by_passage(by_place: Floats) -> Floats:
    """Turn the last axis from places into passages: openings, then endings, the longest first."""
    grid = by_place.reshape(*by_place.shape[:-1], _ZONES, _ZONES)
    openings = np.einsum("...ij->...i", grid).cumsum(axis=-1)[..., ::-1]
    # The two shortest endings are footers, which read like spam in good mail too.
    endings = np.einsum("...ij->...j", grid)[..., ::-1].cumsum(axis=-1)[..., -2:1:-1]
    return np.concatenate([openings, endings], axis=-1)


def is_in_passage(places: Places, passages: Indexes) -> Mask:
    membership = sum_by_passage(np.eye(PLACES))
    return np.asarray(membership[places, passages] > 0)
