"""Reading the small files that people write, and writing private ones."""

import os
import tempfile
from pathlib import Path

from hamkeep.config.errors import HamkeepError, UsageError

MAX_FILE_BYTES = 1_000_000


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


def write_private(path: Path, text: str) -> None:
    """Replace a file in one step, so that it is never half written or open to others."""
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".writing-") as scratch:
            draft = Path(scratch, path.name)
            draft.touch(mode=0o600)
            with draft.open("wb") as file:
                file.write(text.encode())
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
    except OSError as error:
        raise HamkeepError(f"Cannot write {path}: {error.strerror}.") from None
