"""The two service managers, the system's and the user's, and the programs that control them."""

import os
import pwd
import re
import subprocess
from enum import StrEnum
from pathlib import Path

from hamkeep.config.errors import HamkeepError
from hamkeep.config.paths import config_home
from hamkeep.config.text import printable

UNIT = "hamkeep.service"
_LOG_LINES = 10


class Manager(StrEnum):
    SYSTEM = "system"
    USER = "user"

    @property
    def unit_file(self) -> Path:
        if self is Manager.SYSTEM:
            return Path("/etc/systemd/system", UNIT)
        return config_home() / "systemd/user" / UNIT

    def hint(self, program: str, arguments: str) -> str:
        """A command for the user to type."""
        return f"{program} {'--user ' if self is Manager.USER else ''}{arguments}"

    def systemctl(self, *arguments: str) -> str:
        return run("systemctl", f"--{self}", *arguments)

    def version(self) -> int | None:
        """None if this manager is not running, or cannot be reached."""
        try:
            number = re.search(r"\d+", self.systemctl("show", "--value", "--property=Version"))
        except HamkeepError:
            return None
        return int(number[0]) if number else None

    def state(self) -> str:
        """Such as active, inactive or failed."""
        return self.systemctl("show", "--value", "--property=ActiveState", UNIT)

    def recent_log(self) -> str:
        lines = f"--lines={_LOG_LINES}"
        try:
            log = run("journalctl", f"--{self}", "--quiet", "--output=cat", lines, "--unit", UNIT)
        except HamkeepError as error:
            return str(error)
        return "\n".join(f"  {printable(line, 500)}" for line in log.splitlines())


def is_lingering() -> bool:
    try:
        return Path("/var/lib/systemd/linger", pwd.getpwuid(os.getuid()).pw_name).exists()
    except KeyError:  # This uid has no name.
        return False


def run(*command: str) -> str:
    try:
        result = subprocess.run(command, capture_output=True, text=True, errors="replace")
    except OSError as error:
        raise HamkeepError(f"Cannot run {command[0]}: {error.strerror}.") from None
    if result.returncode:
        raise HamkeepError(f"`{' '.join(command)}` failed: {printable(result.stderr, 500)}")
    return result.stdout.strip()
