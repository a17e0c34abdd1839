"""Giving the memory of a burst of work back to the system."""

import ctypes

# Only glibc has it, and needs it: it keeps freed memory that lies below any block still in use.
_malloc_trim = getattr(ctypes.CDLL(None), "malloc_trim", None)


def release_memory() -> None:
    if _malloc_trim:
        _malloc_trim(0)
