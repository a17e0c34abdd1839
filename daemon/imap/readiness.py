"""Waiting for input on sockets."""

import select
from collections.abc import Iterable


def wait_until_readable(descriptors: Iterable[int], seconds: float) -> None:
    """`select.select` refuses descriptors from 1,024 on, which a hundred accounts reach."""
    watched = select.poll()
    for descriptor in descriptors:
        watched.register(descriptor, select.POLLIN)
    watched.poll(max(seconds, 0) * 1000)
