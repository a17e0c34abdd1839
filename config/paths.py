"""Where the config and the state are kept, for a user and for the system service."""

import os
from pathlib import Path

SYSTEM_CONFIG = Path("/etc/hamkeep/config.yaml")
SYSTEM_STATE = Path("/var/lib/hamkeep")


def xdg_folder(variable: str, default: str) -> Path:
    """The XDG specification has an empty or relative value ignored."""
    folder = Path(os.environ.get(variable, ""))
    return folder if folder.is_absolute() else Path.home() / default


def config_path(given: Path | None) -> Path:
    """The file given, else $HAMKEEP_CONFIG, else the user's, else the system service's."""
    if chosen := given or os.environ.get("HAMKEEP_CONFIG"):
        return Path(chosen).expanduser().absolute()
    own = xdg_folder("XDG_CONFIG_HOME", ".config") / "hamkeep" / "config.yaml"
    return SYSTEM_CONFIG if not own.exists() and SYSTEM_CONFIG.parent.exists() else own


def default_state_dir(config_file: Path | None = None) -> Path:
    if from_systemd := os.environ.get("STATE_DIRECTORY"):
        return Path(from_systemd.split(":")[0])
    if config_file == SYSTEM_CONFIG:
        return SYSTEM_STATE
    return xdg_folder("XDG_STATE_HOME", ".local/state") / "hamkeep"
