"""The CPU time to read a real message, beside the standard library's parser on the same mail.

Run: python -m bench.reading
"""

import email
import time

from hamkeep.trainer.mail.message import parse
from tests.support.corpus import folder


def decode_with_standard_library(raw):
    """Less work than `parse` does: no header is decoded and no HTML is read."""
    return [part.get_payload(decode=True) for part in email.message_from_bytes(raw).walk()]


def microseconds_each(read, mail):
    start = time.process_time()
    for raw in mail:
        read(raw)
    return (time.process_time() - start) / len(mail) * 1e6


def main():
    for name in ("spamassassin", "modern-spam"):
        mail = [path.read_bytes() for path in folder(name).rglob("*.eml")]
        ours, theirs = (
            min(microseconds_each(read, mail) for _ in range(3))
            for read in (parse, decode_with_standard_library)
        )
        print(f"{name}: {ours:.0f} µs a message, {ours / theirs:.2f} x the standard library")


if __name__ == "__main__":
    main()
