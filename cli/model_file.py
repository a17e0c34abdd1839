"""Making sure that a new model overwrites no other kind of file."""

import zipfile
from pathlib import Path

from hamkeep.config.errors import UsageError
from hamkeep.config.files import exists

_MEMBERS = {"facts.npy", "keys.npy", "weights.npy"}
# A zip archive begins with a signature, 26 bytes of numbers, and the name of its first member.
_SIGNATURE, _NAME_AT, _FIRST_MEMBER = b"PK\3\4", 30, b"facts.npy"


def require_room_for_model(path: Path) -> None:
    """A model of any version may be replaced, also a damaged one, and so may an empty file."""
    try:
        if not exists(path) or (path.is_file() and _is_or_was_model(path)):
            return
    except OSError as error:
        raise UsageError(f"Cannot tell whether {path} is a model: {error.strerror}.") from None
    raise UsageError(
        f"{path} is not a hamkeep model, so it is left alone. "
        "Give --model another name, or remove it first."
    )


def _is_or_was_model(path: Path) -> bool:
    with path.open("rb") as file:
        head = file.read(_NAME_AT + len(_FIRST_MEMBER))
        try:
            with zipfile.ZipFile(file) as archive:
                return _MEMBERS.issubset(archive.namelist())
        except (zipfile.BadZipFile, ValueError, NotImplementedError):
            # The list of members is at the end, and is lost if the file was cut short.
            signature, name = head[: len(_SIGNATURE)], head[_NAME_AT:]
            return not head or (signature == _SIGNATURE and _FIRST_MEMBER.startswith(name))
