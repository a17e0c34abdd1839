"""Telling a downloaded message from what a server sends when it cannot get at it. Pure."""

import re

from hamkeep.daemon.records.folders import Copy

_END_OF_HEADER = re.compile(rb"\n\r?\n")
# Exchange's notice of an item that it cannot convert, such as an appointment. Its subject is in the
# mailbox's language, and its sender is a name without an address.
_FROM_EXCHANGE = re.compile(rb"^From: *Microsoft Exchange Server[^@\n]*$", re.I | re.M)
_IMAP_FAILED = re.compile(rb"^Subject: *Retrieval using the IMAP4 protocol failed", re.I | re.M)
_RECEIVED = re.compile(rb"^Received:", re.I | re.M)
# After this many failed downloads, a message is taken to be as short as it comes.
_ATTEMPTS_FOR_A_SCRAP = 2


def is_the_message(raw: bytes, copy: Copy) -> bool:
    """Sizes may be estimates (RFC 2683, 3.4.5), so a download is not held to the announced one."""
    end = _END_OF_HEADER.search(raw)
    if not raw.strip() and copy.size > len(raw):
        return False
    if end is None and copy.role != "sent" and len(raw) < copy.size / 2:
        return copy.attempts >= _ATTEMPTS_FOR_A_SCRAP
    return not is_error_notice(raw)


def is_error_notice(raw: bytes) -> bool:
    """A stranger can copy the wording, but cannot keep Received fields off a message."""
    header = raw[: end.start()] if (end := _END_OF_HEADER.search(raw)) else raw
    if _RECEIVED.search(header):
        return False
    return bool(_FROM_EXCHANGE.search(header) or _IMAP_FAILED.search(header))
