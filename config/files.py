"""Reading the small files that people write, and writing files safely."""

import glob
import os
import stat
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from hamkeep.config.errors import HamkeepError, UsageError

MAX_FILE_BYTES = 1_000_000
Owner = tuple[int, int]
# At four bytes a character, a draft's name still fits in the usual limit of 255.
_DRAFT_NAME_LENGTH = 50
_ABANDONED_AFTER_SECONDS = 600


def exists(path: Path) -> bool:
    """Unlike `Path.exists`, this does not raise for a folder that may not be entered."""
    return os.access(path, os.F_OK)


def version_of(path: Path) -> str:
    """A text that changes whenever the file is written or replaced."""
    status = path.stat()
    return f"{status.st_ino} {status.st_size} {status.st_ctime_ns}"


def expand_home(path: str | Path) -> Path:
    """Unlike `Path.expanduser`, this does not raise for an unknown user."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def read_text(path: Path, what: str) -> str:
    """The text of a UTF-8 file, less any BOM. `what` names the file in errors."""
    try:
        with path.open("rb") as file:
            raw = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise UsageError(f"Cannot read the {what} {path}: {error.strerror}.") from None
    if len(raw) > MAX_FILE_BYTES:
        raise UsageError(f"{path} is over {MAX_FILE_BYTES:,} bytes, too large for a {what}.")
    try:
        text = raw.decode("utf-8-sig")
    except UnicodeDecodeError:
        text = None
    if text is None or "\0" in text:
        raise UsageError(f"The {what} {path} is not UTF-8 text. Save it as UTF-8.")
    return text


def write_file(
    path: Path, content: str | bytes, mode: int = 0o600, owner: Owner | None = None
) -> None:
    """Replace a file in one step, so that it is never half written or more open than `mode`."""
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        # A kill can leave the draft behind. It is named after the file, so that `forget` finds it.
        prefix = f"{path.name[:_DRAFT_NAME_LENGTH]}.hamkeep-draft-"
        _remove_abandoned(path.parent, prefix)
        descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=prefix)
        try:
            with os.fdopen(descriptor, "wb") as file:
                file.write(content.encode() if isinstance(content, str) else content)
                file.flush()
                if owner:
                    os.fchown(descriptor, *owner)
                os.fchmod(descriptor, mode)
                os.fsync(descriptor)
            Path(draft).replace(path)
        finally:
            Path(draft).unlink(missing_ok=True)
    except OSError as error:
        raise HamkeepError(f"Cannot write {path}: {error.strerror}.") from None


def _remove_abandoned(folder: Path, prefix: str) -> None:
    """A young draft may be that of another process, which is still writing."""
    for draft in folder.glob(f"{glob.escape(prefix)}*"):
        with suppress(OSError):
            if time.time() - draft.lstat().st_mtime > _ABANDONED_AFTER_SECONDS:
                draft.unlink()


def rewrite(path: Path, text: str) -> None:
    """Write through any link, and keep the owner and mode. A new file is private."""
    if not exists(path):
        write_file(path, text)
        return
    status = path.stat()
    owner = (status.st_uid, status.st_gid) if os.geteuid() == 0 else None
    write_file(path.resolve(), text, stat.S_IMODE(status.st_mode), owner)
