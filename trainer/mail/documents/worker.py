"""A process that turns PDFs and calendars into text, within limits of memory and CPU time.

`client` runs it as a script. Each request on standard input is a line of kind, seconds and
size, and then the document. Each answer is a line with a size, and then that much UTF-8. A
document that passes a limit, or that breaks its library, ends the process.
"""

import html
import resource
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from itertools import islice

MAX_PAGES = 3
_MAX_CHARS = 100_000
_MAX_MEMORY_BYTES = 256 * 1024 * 1024
_EVENT_TEXTS = ("SUMMARY", "LOCATION", "DESCRIPTION", "COMMENT", "X-ALT-DESC")


def _pdf_reader() -> Callable[[bytes], str]:
    from pypdfium2 import PdfDocument

    def read(content: bytes) -> str:
        with PdfDocument(content) as document:
            pages = islice(document, MAX_PAGES)
            text = "\n\n".join([page.get_textpage().get_text_bounded() for page in pages])
        return text.replace("\r\n", "\n")

    return read


def _calendar_reader() -> Callable[[bytes], str]:
    from icalendar.parser import Contentlines

    def read(content: bytes) -> str:
        """As HTML, which descriptions often are. A bad line costs only its own text."""
        texts = []
        for line in Contentlines.from_ical(content.decode()):  # type: ignore[no-untyped-call]
            if line.upper().startswith(_EVENT_TEXTS):
                with suppress(ValueError):
                    name, _, text = line.parts()
                    is_html = name.upper() == "X-ALT-DESC" or "</" in text or "<br" in text
                    texts.append(text if is_html else html.escape(text).replace("\n", "<br>"))
        return "<p>".join(dict.fromkeys(texts))

    return read


def main() -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with suppress(ValueError):  # A lower limit is in force already, or the system has none.
        resource.setrlimit(resource.RLIMIT_DATA, (_MAX_MEMORY_BYTES, _MAX_MEMORY_BYTES))
    while request := sys.stdin.buffer.readline():
        kind, seconds, size = request.split()
        content = sys.stdin.buffer.read(int(size))
        read = _pdf_reader() if kind == b"pdf" else _calendar_reader()
        # SIGPROF has no handler, so it ends the process even in the middle of a call into C.
        signal.setitimer(signal.ITIMER_PROF, float(seconds))
        try:
            text = read(content)
        except (RuntimeError, ValueError):  # Damaged, or locked by a password.
            text = ""
        signal.setitimer(signal.ITIMER_PROF, 0)
        answer = text[:_MAX_CHARS].encode(errors="replace")
        sys.stdout.buffer.write(b"%d\n%b" % (len(answer), answer))
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    main()
