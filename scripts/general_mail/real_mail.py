"""The real notices and newsletters that go into the table. README.md credits their sources."""

import zlib

from hamkeep.trainer.mail.domains import domain_of
from hamkeep.trainer.mail.message import parse
from tests.support.corpus import folder

_ARCHIVES_DOMAIN = b"home.example"


def is_table_sender(message):
    """Half of the firms build the table, so that the mail of the others can measure it."""
    firm = domain_of(message.sender).partition(".")[0]
    return zlib.crc32(firm.encode()) % 2 == 1


def real_mail():
    for name in ("notices", "mailbox"):
        root = folder("present-day") / name
        for label, path in map(str.split, (root / "index").read_text().splitlines()):
            # The archive's made-up recipient must not become a mark of good mail.
            raw = (root / path).read_bytes()
            message = parse(raw.replace(_ARCHIVES_DOMAIN, b"r%x.invalid" % zlib.crc32(raw)))
            if label == "ham" and is_table_sender(message):
                yield message.fullest_reading()
