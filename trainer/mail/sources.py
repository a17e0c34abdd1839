"""Mail on disk: files, folders of them, Maildirs, standard input and indexes."""

import logging
import os
import re
import sys
from collections.abc import Callable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO

from hamkeep.config.errors import HamkeepError, UsageError
from hamkeep.config.text import printable
from hamkeep.trainer.mail.file_formats import NotMail, messages_in

STDIN = "-"
# What Thunderbird, Apple Mail, Evolution, Dovecot and Windows keep beside the mail.
_HOUSEKEEPING = re.compile(
    r"\..*|.*\.(?:msf|mozmsgs|plist|emlxpart|cmeta|ibex\.index(?:\.data)?)|table_of_contents"
    r"|(?:msgfilterrules|popstate|rules)\.dat|(?:filter|junk)log\.html|dovecot[.-].*(?<!\.eml)"
    r"|thumbs\.db|desktop\.ini",
    re.IGNORECASE | re.DOTALL,
)
_LABELS = {"spam": True, "ham": False}

log = logging.getLogger(__name__)


class UnreadableFile(HamkeepError):
    """One file cannot be read; the others may be."""


def _log_and_go_on(error: UnreadableFile) -> None:
    log.warning("%s", error)


def read_source(
    source: str | Path, on_error: Callable[[UnreadableFile], None] = _log_and_go_on
) -> Iterator[tuple[str, bytes]]:
    """The name and bytes of each message.

    A file in a folder that fails goes to `on_error`, as does any file that holds no mail.
    """
    for file in list_files(source):
        try:
            yield from read_file(file)
        except UnreadableFile as error:
            if file == str(source) and not isinstance(error.__cause__, NotMail):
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
    for entry in _without_housekeeping(entries, subfolders):
        if entry.name in subfolders:
            yield from _files_below(entry.path)
        elif entry.is_file() or (entry.is_symlink() and not Path(entry.path).exists()):
            yield entry.path


def _without_housekeeping(
    entries: list[os.DirEntry[str]], subfolders: set[str]
) -> list[os.DirEntry[str]]:
    if "cur" in subfolders and subfolders & {"new", "tmp"}:
        # The rest of a Maildir is indexes, half-written mail and other folders, such as Junk.
        return [entry for entry in entries if entry.name in ("cur", "new")]
    indexed = {entry.name.removesuffix(".msf") for entry in entries if entry.name.endswith(".msf")}
    return [
        entry
        for entry in entries
        if not _HOUSEKEEPING.fullmatch(entry.name)
        # Apple Mail saves attachments beside the messages.
        and not (entry.name == "Attachments" and "Messages" in subfolders)
        # An empty file with an index is an empty folder of Thunderbird's.
        and not (entry.name in indexed and entry.is_file() and not entry.stat().st_size)
    ]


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
    except NotMail as error:
        raise UnreadableFile(f"Cannot read {printable(name)}: {error}.") from error


def _read_stream(name: str, stream: BinaryIO) -> Iterator[tuple[str, bytes]]:
    messages = messages_in(stream)
    first = list(islice(messages, 2))
    if len(first) == 1:
        yield name, first[0]
    else:
        for number, raw in enumerate(chain(first, messages), 1):
            yield f"{name}:{number}", raw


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
