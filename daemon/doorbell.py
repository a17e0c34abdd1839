"""Waking a thread that may be waiting on a socket, which a threading.Event cannot do."""

import select
import socket
import weakref
from contextlib import suppress


class Doorbell:
    def __init__(self) -> None:
        self._inside, self._outside = socket.socketpair()
        for end in (self._inside, self._outside):
            end.setblocking(False)
            weakref.finalize(self, end.close)

    def fileno(self) -> int:
        """Readable from `ring` until `clear`."""
        return self._inside.fileno()

    def ring(self) -> None:
        with suppress(BlockingIOError):
            self._outside.send(b"!")

    def clear(self) -> None:
        with suppress(BlockingIOError):
            self._inside.recv(65_536)

    def wait(self, seconds: float) -> None:
        select.select([self._inside], [], [], seconds)
