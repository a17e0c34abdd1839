"""Where the config and the state are kept, for a user and for the system service."""

import os
from pathlib import Path

from hamkeep.config.files import exists, expand_home
from hamkeep.config.owners import visited_user

SYSTEM_CONFIG = Path("/etc/hamkeep/config.yaml")
SYSTEM_STATE = Path("/var/lib/hamkeep")
# Stands for the home of a uid that has none, as is usual in a container. Debian keeps it absent.
NO_HOME = Path("/nonexistent")


def home() -> Path:
    folder = expand_home("~")
    return folder if folder.is_absolute() else NO_HOME


def config_home() -> Path:
    return _xdg_folder("XDG_CONFIG_HOME", ".config")


def user_config() -> Path:
    return config_home() / "hamkeep" / "config.yaml"


def config_path(given: Path | None) -> Path:
    """The file given, else $HAMKEEP_CONFIG, else the user's, else the system service's."""
    chosen = given or os.environ.get("HAMKEEP_CONFIG")
    path = expand_home(chosen).absolute() if chosen else user_config()
    if os.path.realpath(path) == os.path.realpath(SYSTEM_CONFIG):
        return SYSTEM_CONFIG
    return path if chosen or exists(path) or not exists(SYSTEM_CONFIG.parent) else SYSTEM_CONFIG


def resolve(path: Path, config_file: Path) -> Path:
    """A path as a config means it: from the config's folder, with `~` for its owner's home."""
    if path.parts[:1] == ("~",) and (user := visited_user(config_file)):
        return Path(user.pw_dir, *path.parts[1:])
    return config_file.parent / expand_home(path)


def default_state_dir(config_file: Path | None = None) -> Path:
    if from_systemd := os.environ.get("STATE_DIRECTORY"):
        return Path(from_systemd.split(":")[0])
    if config_file == SYSTEM_CONFIG:
        return SYSTEM_STATE
    if config_file and (user := visited_user(config_file)):
        return Path(user.pw_dir, ".local/state/hamkeep")
    return _xdg_folder("XDG_STATE_HOME", ".local/state") / "hamkeep"


def _xdg_folder(variable: str, default: str) -> Path:
    """The XDG specification has an empty or relative value ignored."""
    folder = Path(os.environ.get(variable, ""))
    return folder if folder.is_absolute() else home() / default
