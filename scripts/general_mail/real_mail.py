"""The real notices and newsletters that go into the table. README.md credits their sources."""

import zlib

from hamkeep.trainer.mail.domains import domain_of
from hamkeep.trainer.mail.message import parse
from tests.support.corpus import present_day_mail

_ARCHIVES_DOMAIN = b"home.example"


def is_table_sender(message):
    """Half of the firms build the table, so that the mail of the others can measure it."""
    firm = domain_of(message.sender).partition(".")[0]
    return zlib.crc32(firm.encode()) % 2 == 1


def real_mail():
    for name in ("notices", "mailbox"):
        for is_spam, path in present_day_mail(name):
            # The archive's made-up recipient must not become a mark of good mail.
            raw = path.read_bytes()
            message = parse(raw.replace(_ARCHIVES_DOMAIN, b"r%x.invalid" % zlib.crc32(raw)))
            if not is_spam and is_table_sender(message):
                yield message.fullest_reading()
