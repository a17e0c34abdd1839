"""The text of PDFs and calendars, read in a process of its own.

A PDF of a few kilobytes can unpack to gigabytes, and nothing stops a C library from inside. The
libraries also stay out of the daemon's memory: the process ends when it has been idle for a moment.
"""

import atexit
import os
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

_SCRIPT = Path(__file__).with_name("worker.py")
_IDLE_SECONDS = 2.0
# What Python needs to find its libraries. The rest may hold passwords.
_INHERITED = ("PYTHON", "LD_LIBRARY_PATH", "DYLD_", "HOME")


class _Worker:
    def __init__(self) -> None:
        self.forget()

    def forget(self) -> None:
        """A forked process must start its own."""
        self._lock = threading.RLock()
        self._process: subprocess.Popen[bytes] | None = None
        self._timer: threading.Timer | None = None

    def read(self, kind: str, content: bytes, seconds: float) -> str:
        with self._lock:
            if self._timer:
                self._timer.cancel()
            try:
                answer = self._ask(
                    b"%b %f %d\n%b" % (kind.encode(), seconds, len(content), content)
                )
            except (OSError, ValueError):
                self.stop()
                return ""
            self._timer = threading.Timer(_IDLE_SECONDS, self.stop)
            self._timer.daemon = True
            self._timer.start()
            return answer.decode(errors="replace")

    def _ask(self, request: bytes) -> bytes:
        process = self._process = self._process or subprocess.Popen(
            [sys.executable, "-P", _SCRIPT],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={name: value for name, value in os.environ.items() if name.startswith(_INHERITED)},
        )
        assert process.stdin and process.stdout
        process.stdin.write(request)
        process.stdin.flush()
        return process.stdout.read(int(process.stdout.readline()))

    def stop(self) -> None:
        with self._lock:
            if process := self._process:
                self._process = None
                with suppress(OSError), process:
                    process.kill()


_worker = _Worker()
atexit.register(_worker.stop)
os.register_at_fork(after_in_child=_worker.forget)


def read_document(kind: str, content: bytes, seconds: float) -> str:
    """A "pdf" as text, or a "calendar" as HTML. Empty if it is damaged or passes a limit."""
    return _worker.read(kind, content, seconds)
