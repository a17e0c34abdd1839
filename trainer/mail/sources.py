"""Mail on disk: .eml files, folders of them, Maildirs, mbox files, standard input and indexes."""

import logging
import os
import re
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import BinaryIO

from hamkeep.config.errors import HamkeepError, UsageError
from hamkeep.config.text import printable
from hamkeep.trainer.mail.limits import MAX_MESSAGE_BYTES

STDIN = "-"
_CHUNK_BYTES = 64 * 1024
_MBOX_START = re.compile(rb"(?:\xef\xbb\xbf)?[\r\n]*+From (?![ \t]*+:)")
# Not every writer escapes "From " in a body, so a separator must also hold a date and a time.
_MBOX_SEPARATOR = re.compile(rb"From .{0,300} [A-Z][a-z]{2},? .{0,20}\d +\d?\d:\d\d")
_LABELS = {"spam": True, "ham": False}

log = logging.getLogger(__name__)


class UnreadableFile(HamkeepError):
    """One file cannot be read; the others may be."""


def _log_and_go_on(error: UnreadableFile) -> None:
    log.warning("%s", error)


def read_source(
    source: str | Path, on_error: Callable[[UnreadableFile], None] = _log_and_go_on
) -> Iterator[tuple[str, bytes]]:
    """The name and bytes of each message. A file in a folder that fails goes to `on_error`."""
    for file in list_files(source):
        try:
            yield from read_file(file)
        except UnreadableFile as error:
            if file == str(source):
                raise
            on_error(error)


def list_files(source: str | Path) -> list[str]:
    """The files of a source in a fixed order, without opening them, for `read_file`."""
    name = str(source)
    if name == STDIN:
        return [name]
    if os.path.isdir(name):  # noqa: PTH112 (a Path costs more than reading a small message)
        return list(_files_below(name))
    if not os.path.lexists(name):
        raise UsageError(f"{printable(name)}: no such file or folder.")
    return [name]


def _files_below(folder: str) -> Iterator[str]:
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError:
        yield folder  # Reading it reports the cause, in its place among the others.
        return
    subfolders = {entry.name for entry in entries if entry.is_dir(follow_symlinks=False)}
    if {"cur", "new"} <= subfolders:
        # The rest of a Maildir is indexes, half-written mail and other folders, such as Junk.
        entries = [entry for entry in entries if entry.name in ("cur", "new")]
    for entry in entries:
        if entry.name.startswith("."):
            continue
        if entry.name in subfolders:
            yield from _files_below(entry.path)
        elif entry.is_file() or (entry.is_symlink() and not Path(entry.path).exists()):
            yield entry.path


def read_file(name: str) -> Iterator[tuple[str, bytes]]:
    """The message in a file, or those in an mbox, named FILE:1, FILE:2 if there are several."""
    try:
        if name == STDIN:
            yield from _read_stream(name, sys.stdin.buffer)
        else:
            with open(name, "rb") as stream:  # noqa: PTH123
                yield from _read_stream(name, stream)
    except OSError as error:
        raise UnreadableFile(f"Cannot read {printable(name)}: {error.strerror}.") from error


def _read_stream(name: str, stream: BinaryIO) -> Iterator[tuple[str, bytes]]:
    start = stream.read(_CHUNK_BYTES)
    if not _MBOX_START.match(start):
        is_whole = len(start) < _CHUNK_BYTES
        yield name, start if is_whole else start + stream.read(MAX_MESSAGE_BYTES - len(start))
        return
    messages = _split_mbox(start, stream)
    first, second = next(messages), next(messages, None)
    if second is None:
        yield name, first
        return
    yield f"{name}:1", first
    yield f"{name}:2", second
    for number, raw in enumerate(messages, 3):
        yield f"{name}:{number}", raw


def _split_mbox(start: bytes, stream: BinaryIO) -> Iterator[bytes]:
    """Unlike `mailbox.mbox`, this reads pipes and holds no more of a message than the limit."""
    message = bytearray()
    chunk = start.removeprefix(b"\xef\xbb\xbf").lstrip()
    while chunk := chunk + stream.readline(_CHUNK_BYTES):
        for line in chunk.splitlines(keepends=True):
            if _MBOX_SEPARATOR.match(line) and message:
                yield bytes(message[:MAX_MESSAGE_BYTES])
                message.clear()
            if len(message) < MAX_MESSAGE_BYTES:
                message += line[1:] if line.startswith(b">From ") else line
        chunk = stream.read(_CHUNK_BYTES)
    yield bytes(message[:MAX_MESSAGE_BYTES])


def read_index(path: str | Path) -> list[tuple[bool, Path]]:
    """Whether each file is spam, from lines of `spam PATH` or `ham PATH`, relative to the index."""
    path = Path(path)
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines()
    except OSError as error:
        raise UsageError(f"Cannot read the index {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise UsageError(f"The index {path} is not UTF-8 text. Save it as UTF-8.") from error
    entries = []
    for number, line in enumerate(map(str.strip, lines), 1):
        if not line or line.startswith("#"):
            continue
        label, *file = line.split(maxsplit=1)
        if label.lower() not in _LABELS or not file or "\0" in line:
            raise UsageError(
                f"{path}, line {number}: expected 'spam PATH' or 'ham PATH', "
                f"found '{printable(line, 60)}'."
            )
        name = file[0].strip('"').replace("\\", "/")
        entries.append((_LABELS[label.lower()], path.parent / name))
    if not entries:
        raise UsageError(f"The index {path} lists no messages.")
    return entries
