"""Telling a flood of spam from a broken model, and a worse model from a better one. Pure."""

from collections.abc import Sequence

WINDOW = 100
USUAL_WINDOW = 1000
HAM_CHECKED = 100
# Well above the share of known ham that is really spam the user has read.
_BROKEN_SHARE = 0.25
LEAST_HAM = 20
_SUSPECT_SHARE = 0.1


def is_surge(batch: Sequence[bool], before: Sequence[bool], share_in_training: float) -> bool:
    """Whether far more is to be moved than usual. True stands for spam; the newest come first."""
    borrowed = max(0, WINDOW - len(batch))
    newest, earlier = [*batch, *before[:borrowed]], before[borrowed:]
    if len(newest) < WINDOW:
        return False
    usual = sum(earlier) / len(earlier) if len(earlier) >= WINDOW else share_in_training
    return sum(newest) / len(newest) >= min(usual + 0.3, (usual + 1) / 2)


def is_broken(known_ham_moved: Sequence[bool]) -> bool:
    checked = len(known_ham_moved)
    return checked >= LEAST_HAM and sum(known_ham_moved) >= _BROKEN_SHARE * checked


def is_suspect(known_ham_moved: Sequence[bool], moved_by_current: Sequence[bool]) -> bool:
    """Whether a new model would move clearly more known good mail than the one in use."""
    checked = len(known_ham_moved)
    more = sum(known_ham_moved) - sum(moved_by_current)
    return checked >= LEAST_HAM and more >= _SUSPECT_SHARE * checked
