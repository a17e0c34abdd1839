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
from hamkeep.daemon.report.status import Status, read_status
from hamkeep.systemd.installation import unit_text
from hamkeep.systemd.manager import Manager, is_lingering
from hamkeep.systemd.units import serves


def check_setup(config: Config, config_file: Path) -> Iterator[Finding]:
    yield Finding("ok", "config", str(config_file))
    for source in (*config.outside_mail.ham, *config.outside_mail.spam):
        if not os.access(source, os.R_OK):
            yield Finding("FAIL", "config", f"Cannot read {source}. Mend `outside_mail`.")
    faults = [Finding("FAIL", "permissions", text) for text in _file_faults(config, config_file)]
    yield from faults or [Finding("ok", "permissions", "passwords and state are private")]
    try:
        yield from _check_service(config_file)
    except HamkeepError as error:
        yield Finding("FAIL", "service", str(error))


def _file_faults(config: Config, config_file: Path) -> Iterator[str]:
    if config_file.stat().st_mode & 0o022:
        yield f"Others can change the config. Run: chmod go-w {shlex.quote(str(config_file))}"
    passwords = {login.password_file for login in config.logins if login.password_file}
    folders = [config.state_folder(account) for account in config.accounts]
    for path in (*sorted(passwords), *folders):
        if exists(path) and path.stat().st_mode & 0o077:
            yield f"{path} is open to others. Run: chmod -R go= {shlex.quote(str(path))}"
    for folder in folders:
        nearest = next(path for path in (folder, *folder.parents) if exists(path))
        files = [nearest, *(folder.glob("*") if nearest == folder else ())]
        if locked := next((path for path in files if not os.access(path, os.W_OK)), None):
            yield f"{locked} cannot be written. Make it this user's with chown, or set `state_dir`."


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
        yield Finding("note", "daemon", f"Since {local_time(problem.began_at)}: {problem.text}")


def _model(status: Status) -> Finding:
    if status.model is None:
        return Finding("note", "model", f"None yet. It waits for {status.waiting_for}.")
    summary = status.model.summary
    text = f"learned from {summary.ham:,} good messages and {summary.spam:,} spams"
    if summary.caution:
        return Finding("note", "model", f"{text}. {summary.caution}")
    if summary.targets_met:
        return Finding("ok", "model", text)
    return Finding("note", "model", f"{text}, but short of the targets on held-out mail")
