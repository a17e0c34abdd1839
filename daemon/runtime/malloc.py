"""Giving the memory of a burst of work back to the system. Only glibc needs the help."""

import ctypes

_M_ARENA_MAX = -8

_libc = ctypes.CDLL(None)
_is_glibc = hasattr(_libc, "malloc_trim")


def use_one_heap() -> None:
    """Call before any thread starts: a thread's own heap keeps megabytes that no trim frees."""
    if _is_glibc:
        _libc.mallopt(_M_ARENA_MAX, 1)


def release_memory() -> None:
    """Without this, freed memory stays if it lies below any block still in use."""
    if _is_glibc:
        _libc.malloc_trim(0)
