"""Giving the system service its user, its config in /etc and its state in /var/lib."""

import pwd
import shutil
from collections.abc import Iterator
from pathlib import Path

from hamkeep.config.editing import for_another_folder
from hamkeep.config.errors import UsageError
from hamkeep.config.files import read_text, write_file
from hamkeep.config.loading import parse_config
from hamkeep.config.owners import SERVICE_USER, hand_over
from hamkeep.config.paths import SYSTEM_CONFIG, SYSTEM_STATE
from hamkeep.config.schema import Config
from hamkeep.systemd.manager import run


def as_system_config(config_file: Path) -> tuple[Config, str]:
    """What the config will be once it has moved, and its text."""
    text = for_another_folder(read_text(config_file, "config"), config_file, SYSTEM_STATE)
    return parse_config(text, SYSTEM_CONFIG), text


def refuse_second_config(config_file: Path) -> None:
    if config_file != SYSTEM_CONFIG and SYSTEM_CONFIG.exists():
        raise UsageError(
            f"The system service already has a config, {SYSTEM_CONFIG}. Copy the accounts of "
            f"{config_file} into it, or remove it, and install again."
        )


def move_in(config: Config, config_file: Path) -> Iterator[str]:
    """Yields a line for each thing that it moves. Password files stay where they are."""
    user = _service_user()
    _, text = as_system_config(config_file)
    SYSTEM_STATE.mkdir(mode=0o700, exist_ok=True)
    for account in config.accounts:
        source, target = config.state_folder(account), SYSTEM_STATE / account.name
        if source.is_dir() and not target.exists():
            shutil.move(source, target)
            yield f"Moved what {account.name} has learned to {target}."
    hand_over(SYSTEM_STATE.resolve(), user)

    write_file(SYSTEM_CONFIG.resolve(), text, 0o640, owner=(0, user.pw_gid))
    shutil.chown(SYSTEM_CONFIG.parent, 0, user.pw_gid)
    SYSTEM_CONFIG.parent.chmod(0o750)
    if config_file != SYSTEM_CONFIG:
        config_file.unlink()
        config_file.symlink_to(SYSTEM_CONFIG)
        yield f"Moved the config to {SYSTEM_CONFIG}, and left a link at {config_file}."


def _service_user() -> pwd.struct_passwd:
    try:
        return pwd.getpwnam(SERVICE_USER)
    except KeyError:
        run("systemd-sysusers", "--inline", f'u {SERVICE_USER} - "Spam filter" {SYSTEM_STATE}')
        return pwd.getpwnam(SERVICE_USER)
