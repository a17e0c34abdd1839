"""The messages in one file: a bare message, an mbox or Apple's .emlx, compressed or not."""

import re
import zlib
from collections.abc import Iterator
from importlib import import_module
from io import RawIOBase
from typing import Any, BinaryIO

from hamkeep.trainer.mail.limits import MAX_FILE_BYTES

_CHUNK_BYTES = 64 * 1024
_DECOMPRESSORS = {b"\x1f\x8b": "gzip", b"BZh": "bz2", b"\xfd7zXZ\0": "lzma"}  # Module names.
_REFUSALS = {
    b"\x28\xb5\x2f\xfd": "it is compressed with Zstandard. Unpack it with `zstd -d`",
    b"\x04\x22\x4d\x18": "it is compressed with LZ4. Unpack it with `lz4 -d`",
    b"Dovecot-LZ4": "Dovecot has compressed it with LZ4. Export the mail with `doveadm backup`",
    b"CRYPTED\x03\x07": "Dovecot has encrypted it. Export the mail with `doveadm backup`",
    b"PK\x03\x04": "it is a ZIP archive. Unpack it",
    b"!BDN": "it is an Outlook data file. Export the mail as .eml files or an mbox",
    b"\xd0\xcf\x11\xe0": "it is an Outlook .msg or Office file. Save the message as .eml",
    b"\xff\xfe": "it was saved as UTF-16. Save the message again from the mail program",
    b"\xfe\xff": "it was saved as UTF-16. Save the message again from the mail program",
}
_SIGNATURES = (*_DECOMPRESSORS, *_REFUSALS)

_BLANK_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*+")
_EMLX_LENGTH = re.compile(rb"(\d{1,12}) *+[\r\n]++")
_FIELD = rb"[\w.-]{1,200}+[ \t]?:"
_HEADER_END = re.compile(rb"\n\r*+\n|\r\r(?!\r*+\n)")
_MAIL_FIELD = re.compile(
    rb"(?<![^\r\n])(?:received|return-path|delivered-to|from|to|cc|sender|subject|date"
    rb"|message-id|mime-version|content-type)[ \t]*+:",
    re.IGNORECASE,
)

_MBOX_START = re.compile(rb"From (?![ \t]*+:)")
# Not every program escapes "From " in a body. So a separator is bare (as Thunderbird writes it),
# or has only an address, or has a date; and a header field follows it.
_DATE = rb"(?:[A-Z][a-z]{2} +\d\d?|\d\d? [A-Z][a-z]{2} \d{2,4}|\d{4}-\d\d-\d\d)[ T]+\d?\d:\d\d"
_MBOX_SEPARATOR = re.compile(
    rb"From (?<=[\r\n]From )"
    rb"(?:-?|[^\s@]{1,99}@\S{1,200}|MAILER-DAEMON|[^\r\n]{0,300}?%b[\w :+()-]{0,40})"
    rb" {0,9}[\r\n]{1,3}(?:>From [^\r\n]{0,300}[\r\n]{1,3})?%b" % (_DATE, _FIELD)
)
_LONGEST_SEPARATOR = 1_000
_ESCAPED_FROM = re.compile(rb">(?<=[\r\n]>)(?=>*+From )")
# Thunderbird writes its fields above all that a sender can write.
_THUNDERBIRD_FIELDS = re.compile(
    rb"From [^\r\n]*+(?:[\r\n]++X-(?:Mozilla|Account|UIDL)[^\r\n]*+)++"
)
_THUNDERBIRD_STATUS = re.compile(rb"X-Mozilla-Status(2?): *([0-9a-fA-F]{1,8})")
_DELETED_BITS = {b"": 0x0008, b"2": 0x0020_0000}  # Expunged; marked as deleted on the server.


class NotMail(Exception):
    """Holds the reason, as a clause."""


def messages_in(stream: BinaryIO) -> Iterator[bytes]:
    """The format is told by content, since the files of a Maildir have no extension."""
    start = stream.read(_CHUNK_BYTES)
    if start.startswith(_SIGNATURES):
        return _unpack(start, stream)
    return _read_plain(start, stream)


def _unpack(start: bytes, stream: BinaryIO) -> Iterator[bytes]:
    from lzma import LZMAError

    signature = next(filter(start.startswith, _SIGNATURES))
    if signature in _REFUSALS:
        raise NotMail(_REFUSALS[signature])
    try:
        with import_module(_DECOMPRESSORS[signature]).open(_Rewound(start, stream)) as unpacked:
            yield from _read_plain(unpacked.read(_CHUNK_BYTES), unpacked)
    except (OSError, EOFError, zlib.error, LZMAError) as error:
        raise NotMail("it is compressed, and is damaged or cut short") from error


class _Rewound(RawIOBase):
    """A stream with its start put back, which a pipe cannot do by seeking."""

    def __init__(self, start: bytes, rest: BinaryIO) -> None:
        self._start, self._rest = start, rest

    def readinto(self, buffer: Any) -> int:
        data = self._start[: len(buffer)] or self._rest.read(len(buffer))
        self._start = self._start[len(data) :]
        buffer[: len(data)] = data
        return len(data)


def _read_plain(start: bytes, stream: BinaryIO) -> Iterator[bytes]:
    is_whole = len(start) < _CHUNK_BYTES
    blank = _BLANK_START.match(start)
    content = start[blank.end() :] if blank else start
    _require_mail(content, is_whole)
    if _MBOX_START.match(content):
        for message in _split_mbox(content, stream):
            if not _is_deleted(message):
                yield _ESCAPED_FROM.sub(b"", message)
        return
    raw = start if is_whole else start + stream.read(MAX_FILE_BYTES - len(start))
    if length := _EMLX_LENGTH.match(content):
        raw = raw[len(start) - len(content) + length.end() :]
        property_list = raw.find(b"<?xml", int(length[1]))
        raw = raw[:property_list] if property_list >= 0 else raw
    yield raw


def _require_mail(start: bytes, is_whole: bool) -> None:
    if not start:
        raise NotMail("it is empty")
    if start[257:262] == b"ustar" and b"\0" in start[:257]:
        raise NotMail("it is a tar archive. Unpack it")
    field = _MAIL_FIELD.search(start)
    if _HEADER_END.search(start, 0, field.start() if field else len(start)):
        is_mail = False
    else:  # A header may be so padded that its usual fields come later.
        is_mail = bool(field or (not is_whole and re.match(_FIELD, start)))
    if not is_mail:
        raise NotMail("it is not mail: it does not start with header fields such as From")


def _split_mbox(buffer: bytes, stream: BinaryIO) -> Iterator[bytes]:
    """Unlike `mailbox.mbox`, this reads pipes and holds no more of a message than the limit."""
    message = bytearray()
    while True:
        more = stream.read(_CHUNK_BYTES)
        # A separator near the end may be incomplete, so that stretch is searched again.
        settled = max(len(buffer) - _LONGEST_SEPARATOR, 0) if more else len(buffer)
        taken = 0
        for separator in _MBOX_SEPARATOR.finditer(buffer):
            if separator.start() <= settled:
                yield bytes((message + buffer[taken : separator.start()])[:MAX_FILE_BYTES])
                message, taken = bytearray(), separator.start()
        message += buffer[taken:settled][: MAX_FILE_BYTES - len(message)]
        if not more:
            yield bytes(message)
            return
        buffer = buffer[settled:] + more


def _is_deleted(message: bytes) -> bool:
    """Thunderbird leaves a deleted or moved message in the file until it compacts the folder."""
    fields = _THUNDERBIRD_FIELDS.match(message)
    statuses = _THUNDERBIRD_STATUS.findall(fields[0]) if fields else []
    return any(int(status, 16) & _DELETED_BITS[number] for number, status in statuses)
