"""Letting root work on a service's state without leaving files that the service cannot use."""

import os
import pwd
import sys
from pathlib import Path

from hamkeep.config.errors import UsageError

SERVICE_USER = "hamkeep"


def visited_user(config_file: Path) -> pwd.struct_passwd | None:
    """The user in whose home this config lies, if it is root who reads it."""
    user = _owner(config_file)
    if user and user.pw_dir != "/" and config_file.is_relative_to(user.pw_dir):
        return user
    return None


def state_owner(config_file: Path, state_dir: Path) -> pwd.struct_passwd | None:
    """Whose service root would disturb by writing to this state, if anyone's."""
    user = _owner(state_dir)
    return user if user and user.pw_name == SERVICE_USER else visited_user(config_file)


def restart_as(user: pwd.struct_passwd, config_file: Path) -> None:
    """Run this same command again in this process, as the user.

    It keeps root's right to read, as hamkeep itself and the password files may lie under /root.
    """
    environment = {name: value for name, value in os.environ.items() if not name.startswith("XDG_")}
    environment |= {"HOME": user.pw_dir, "HAMKEEP_CONFIG": str(config_file)}
    command = [
        "setpriv",
        f"--reuid={user.pw_uid}",
        f"--regid={user.pw_gid}",
        "--init-groups",
        "--inh-caps=+dac_read_search",
        "--ambient-caps=+dac_read_search",
        "--securebits=+no_setuid_fixup",
        sys.executable,
        *sys.orig_argv[1:],
    ]
    try:
        os.execvpe(command[0], command, environment)
    except OSError:
        raise UsageError(
            f"This state belongs to {user.pw_name}. Run the command as that user, or install "
            "setpriv (util-linux)."
        ) from None


def hand_over(folder: Path, user: pwd.struct_passwd) -> None:
    """Give a folder and all in it to the user, following no link."""
    for _, folders, files, descriptor in os.fwalk(folder, topdown=False):
        for name in (*folders, *files, "."):
            os.chown(name, user.pw_uid, user.pw_gid, dir_fd=descriptor, follow_symlinks=False)


def _owner(path: Path) -> pwd.struct_passwd | None:
    """Who owns the path, if this process is root and the owner is not."""
    try:
        user = pwd.getpwuid(path.stat().st_uid)
    except (OSError, KeyError):
        return None
    return user if os.geteuid() == 0 and user.pw_uid != 0 else None
