"""Files that systemd hands to a service as credentials."""

import hashlib
import os
from pathlib import Path

from hamkeep.config.files import exists
from hamkeep.config.paths import config_home


def received(name: str) -> Path | None:
    folder = os.environ.get("CREDENTIALS_DIRECTORY")
    return Path(folder, name) if folder and Path(folder, name).exists() else None


def name_for(file: Path) -> str:
    """The name under which the system service is given a file that only root may read."""
    return "file-" + hashlib.sha256(bytes(file)).hexdigest()[:12]


def readable_copy(file: Path) -> Path:
    return received(name_for(file)) or file


def stored(name: str) -> Path:
    """Where a credential is kept, for `service install` and for commands outside the service."""
    own = config_home() / "credstore" / name
    return own if exists(own) else Path("/etc/credstore", name)
