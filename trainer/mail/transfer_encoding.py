"""Undoing base64 and quoted-printable as leniently as mail programs do."""

import binascii
import re
import string

from fast_mail_parser import DecodeError, parse_email_tree

from hamkeep.trainer.mail.limits import MAX_ATTACHMENT_BYTES, Fault

BASE64, QUOTED = "base64", "quoted-printable"

_DIGITS = f"{string.ascii_letters}{string.digits}+/".encode()
_NOT_DIGITS = bytes(range(256)).translate(None, _DIGITS)
# What a list adds below the encoded text: after the padding, or a rule, or a line of words.
_FOOTER = re.compile(rb"=\s*+\n|\n(?:[-_]{2}|[^\s]{1,30}+ [^\s])")
_MAX_BROKEN_BYTES = 2 * MAX_ATTACHMENT_BYTES


def decode_leniently(encoding: str, body: bytes, faults: set[Fault]) -> bytes:
    """Base64 may be cut short, hold stray characters (RFC 2045, 6.8) or have a footer after it."""
    if encoding != BASE64:
        return binascii.a2b_qp(body) if encoding == QUOTED else body
    try:
        return parse_email_tree(b"content-transfer-encoding: base64\n\n" + body).content or b""
    except DecodeError:
        faults.add(Fault.BROKEN_ENCODING)
    digits = _FOOTER.split(body[:_MAX_BROKEN_BYTES].lstrip(), 1)[0].translate(None, _NOT_DIGITS)
    # A single digit left over holds less than a byte.
    return binascii.a2b_base64((digits[:-1] if len(digits) % 4 == 1 else digits) + b"==")
