"""Installing and removing the service."""

import os
from pathlib import Path

from hamkeep.config.errors import HamkeepError, UsageError
from hamkeep.config.files import write_file
from hamkeep.config.loading import read_config
from hamkeep.config.paths import SYSTEM_CONFIG
from hamkeep.systemd.manager import UNIT, Manager
from hamkeep.systemd.system_layout import as_system_config
from hamkeep.systemd.units import render


def unit_text(manager: Manager, config_file: Path) -> str:
    config = read_config(config_file)
    if manager is Manager.USER:
        return render(manager, config, config_file)
    return render(manager, as_system_config(config_file)[0], SYSTEM_CONFIG)


def require_control(manager: Manager) -> None:
    if manager is Manager.SYSTEM and os.geteuid() != 0:
        raise UsageError("Only root can manage the system service. Use sudo, or --user.")
    if manager.version():
        return
    if manager is Manager.USER and Manager.SYSTEM.version():
        raise HamkeepError(
            "Your own systemd cannot be reached, as happens after su or sudo. Log in as this user "
            "directly, or run `loginctl enable-linger` and set XDG_RUNTIME_DIR=/run/user/$UID."
        )
    raise HamkeepError(
        "systemd is not running on this machine. Have whatever starts your services "
        "run `hamkeep run`; `hamkeep service install --print` shows the unit."
    )


def stop(manager: Manager) -> None:
    if manager.unit_file.exists():
        manager.systemctl("stop", UNIT)


def start(manager: Manager, unit: str) -> None:
    """Returns once the daemon has said that it is ready."""
    write_file(manager.unit_file, unit, 0o644)
    manager.systemctl("daemon-reload")
    manager.systemctl("enable", UNIT)
    try:
        manager.systemctl("restart", UNIT)
    except HamkeepError:
        log = manager.recent_log()
        stop(manager)
        raise HamkeepError(
            f"The service is installed, but did not start. Its log ends:\n{log}"
        ) from None


def remove(manager: Manager) -> None:
    manager.systemctl("disable", "--now", UNIT)
    manager.unit_file.unlink()
    manager.systemctl("daemon-reload")
