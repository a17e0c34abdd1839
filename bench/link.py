"""A relay on loopback that has the delay and the bandwidth of a distant server."""

import socket
import threading
import time
from contextlib import suppress
from queue import SimpleQueue

_PACKET_BYTES = 16 * 1024


class SlowLink:
    """Listens on `port` in front of a server, for the length of a `with` block.

    All connections share the bandwidth. Nothing is lost, and TCP's slow start is not played.
    """

    host = "127.0.0.1"

    def __init__(self, server, round_trip_seconds=0.05, bits_per_second=20e6):
        self._upstream = (server.host, server.port)
        self._delay = round_trip_seconds / 2
        self._seconds_per_byte = 8 / bits_per_second
        self._free_at = {"up": 0, "down": 0}
        self._lock = threading.Lock()
        self.bytes_to_client = 0

    def __enter__(self):
        self._listener = socket.create_server((self.host, 0))
        self.port = self._listener.getsockname()[1]
        _in_background(self._accept)
        return self

    def __exit__(self, *_):
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _accept(self):
        while True:
            client, _ = self._listener.accept()
            server = socket.create_connection(self._upstream)
            for source, target, direction in ((client, server, "up"), (server, client, "down")):
                target.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
                under_way = SimpleQueue()
                _in_background(self._take, source, under_way, direction)
                _in_background(self._hand_over, under_way, target)

    def _take(self, source, under_way, direction):
        with suppress(OSError):
            while packet := source.recv(_PACKET_BYTES):
                with self._lock:
                    start = max(self._free_at[direction], time.perf_counter())
                    sent_at = start + len(packet) * self._seconds_per_byte
                    self._free_at[direction] = sent_at
                    self.bytes_to_client += len(packet) * (direction == "down")
                under_way.put((sent_at + self._delay, packet))
        under_way.put(None)

    def _hand_over(self, under_way, target):
        for due, packet in iter(under_way.get, None):
            time.sleep(max(0, due - time.perf_counter()))
            target.sendall(packet)
        target.shutdown(socket.SHUT_WR)


def _in_background(work, *arguments):
    def until_hung_up():
        with suppress(OSError):
            work(*arguments)

    threading.Thread(target=until_hung_up, daemon=True).start()
