"""Checks of what is on this machine: files, the model and the service."""

import os
import shlex
from collections.abc import Iterator
from pathlib import Path

from hamkeep.cli.console import local_time
from hamkeep.cli.doctor.findings import Finding
from hamkeep.config.errors import HamkeepError
from hamkeep.config.files import exists
from hamkeep.config.paths import SYSTEM_CONFIG
from hamkeep.config.schema import Account, Config
from hamkeep.daemon.account import DATABASE, open_account
from hamkeep.daemon.records.incidents import IncidentKind
from hamkeep.daemon.report.status import Status, read_status
from hamkeep.systemd.installation import unit_text
from hamkeep.systemd.manager import Manager, is_lingering
from hamkeep.systemd.units import serves

# For the other kinds, the checks of the server have just shown whether the trouble is still there.
_FAILURES: tuple[IncidentKind, ...] = ("unjudged", "fault")


def check_setup(config: Config, config_file: Path) -> Iterator[Finding]:
    yield Finding("ok", "config", str(config_file))
    for source in (*config.outside_mail.ham, *config.outside_mail.spam):
        if not os.access(source, os.R_OK):
            yield Finding("FAIL", "config", f"Cannot read {source}. Mend `outside_mail`.")
    faults = [*_check_privacy(config, config_file), *_check_state_folders(config)]
    yield from faults or [Finding("ok", "permissions", "passwords and state are private")]
    try:
        yield from _check_service(config_file)
    except HamkeepError as error:
        yield Finding("FAIL", "service", str(error))


def _check_privacy(config: Config, config_file: Path) -> Iterator[Finding]:
    if config_file.stat().st_mode & 0o022:
        yield _too_open(config_file, "Others can change the config", "go-w", config_file)
    passwords = {login.password_file for login in config.logins if login.password_file}
    for path in (*sorted(passwords), *map(config.state_folder, config.accounts)):
        if exists(path) and path.stat().st_mode & 0o077:
            yield _too_open(path, f"{path} is open to others", "-R go=", config_file)


def _too_open(path: Path, fault: str, mode: str, config_file: Path) -> Finding:
    """A mode that this user cannot change, like that of a container's secret, is no failure."""
    status = path.stat()
    # Root's commands run as the system service's user, though root could mend the file.
    is_anothers = os.geteuid() not in (0, status.st_uid) and not serves(Manager.SYSTEM, config_file)
    if _is_read_only(path):
        return Finding("note", "permissions", f"{fault} by its mode, on a read-only mount.")
    if is_anothers and not status.st_mode & 0o002:
        return Finding("note", "permissions", f"{fault}, which only its owner can change.")
    return Finding("FAIL", "permissions", f"{fault}. Run: chmod {mode} {shlex.quote(str(path))}")


def _check_state_folders(config: Config) -> Iterator[Finding]:
    unwritable = set()
    for folder in map(config.state_folder, config.accounts):
        nearest = next(path for path in (folder, *folder.parents) if exists(path))
        files = [nearest, *(folder.glob("*") if nearest == folder else ())]
        unwritable |= set([path for path in files if not os.access(path, os.W_OK)][:1])
    for path in sorted(unwritable):
        remedy = "Make it this user's with chown"
        if _is_read_only(path):
            remedy = f"It is on a read-only mount. Mount a volume at {config.state_dir}"
        text = f"{path} cannot be written. {remedy}, or set `state_dir`."
        yield Finding("FAIL", "permissions", text)


def _is_read_only(path: Path) -> bool:
    return exists(path) and bool(os.statvfs(path).f_flag & os.ST_RDONLY)


def _check_service(config_file: Path) -> Iterator[Finding]:
    manager = Manager.SYSTEM if config_file == SYSTEM_CONFIG else Manager.USER
    if not serves(manager, config_file):
        text = "None is installed. Run `hamkeep service install`, or `hamkeep run` without systemd."
        yield Finding("note", "service", text)
        return
    if not manager.version():
        yield Finding("note", "service", f"Installed, but the {manager} systemd cannot be asked.")
        return
    if (state := manager.state()) == "active":
        yield Finding("ok", "service", f"the {manager} service is running")
    else:
        yield Finding(
            "FAIL",
            "service",
            f"It is {state}. `{manager.hint('journalctl', '-u hamkeep')}` says why, and "
            f"`{manager.hint('systemctl', 'restart hamkeep')}` starts it.",
        )
    if _needed_lines(unit_text(manager, config_file)) - _needed_lines(
        manager.unit_file.read_text()
    ):
        text = "Its unit no longer fits the config or this hamkeep. Run `hamkeep service install`."
        yield Finding("FAIL", "service", text)
    if manager is Manager.USER and not is_lingering():
        yield Finding("note", "service", "It stops when you log out. Run `loginctl enable-linger`.")


def _needed_lines(unit: str) -> set[str]:
    keys = ("ExecStart=", "LoadCredential=", "BindReadOnlyPaths=")
    return {line for line in unit.splitlines() if line.startswith(keys)}


def check_state(config: Config, account: Account) -> Iterator[Finding]:
    if not exists(config.state_folder(account) / DATABASE):
        yield Finding("note", "model", "Nothing is learned yet. `hamkeep run --once` does that.")
        return
    try:
        with open_account(config, account) as state:
            status = read_status(state)
            damaged = status.model_is_damaged
    except HamkeepError as error:
        yield Finding("FAIL", "state", str(error))
        return
    if damaged:
        yield Finding("FAIL", "model", "Its file is damaged. `hamkeep train` makes a new one.")
    elif not account.honeypot:
        yield _model(status)
    if status.mode == "dry run":
        yield Finding("note", "moving", "This is a dry run. To go live, set `dry_run: false`.")
    if status.mode == "paused":
        yield Finding("note", "moving", "Moving is paused. `hamkeep resume` ends the pause.")
    for problem in status.problems:
        text = f"Since {local_time(problem.began_at)}: {problem.text}"
        yield Finding("FAIL" if problem.kind in _FAILURES else "note", "daemon", text)


def _model(status: Status) -> Finding:
    if status.model is None:
        return Finding("note", "model", f"None yet. It waits for {status.waiting_for}.")
    summary = status.model.summary
    text = f"learned from {summary.size_in_words}"
    if summary.caution:
        return Finding("note", "model", f"{text}. {summary.caution}")
    if summary.clearly_falls_short:
        return Finding("note", "model", f"{text}, but short of the targets on held-out mail")
    return Finding("ok", "model", text)
