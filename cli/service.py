"""`hamkeep service install` and `uninstall`."""

import os
from typing import TYPE_CHECKING, Annotated

import typer

from hamkeep.cli.options import ConfigFile
from hamkeep.config.errors import HamkeepError

if TYPE_CHECKING:
    from pathlib import Path

    from hamkeep.systemd.manager import Manager

commands = typer.Typer(
    no_args_is_help=True,
    rich_markup_mode=None,
    help="Run hamkeep as a systemd service.\n\nExample: hamkeep service install",
)

SystemWide = Annotated[
    bool | None,
    typer.Option(
        "--system/--user",
        help="The hardened system service, or your own. Default: --system for root, else --user.",
        show_default=False,
    ),
]


@commands.command()
def install(
    config_file: ConfigFile = None,
    system: SystemWide = None,
    print_only: Annotated[
        bool, typer.Option("--print", help="Show the unit, and change nothing.")
    ] = False,
) -> None:
    """Install the service and start it. Run this again after an upgrade or a new account.

    For the system service, the config moves to /etc/hamkeep and the state to /var/lib/hamkeep.

    Example: hamkeep service install
    """
    from hamkeep.config.paths import config_path
    from hamkeep.systemd import installation
    from hamkeep.systemd.manager import Manager, is_lingering

    manager, path = _manager(system), config_path(config_file)
    unit = installation.unit_text(manager, path)
    if print_only:
        typer.echo(unit, nl=False)
        return
    installation.require_control(manager)
    _make_ready(manager, path)
    installation.start(manager, unit)
    typer.echo(
        f"Installed and started {manager.unit_file}.\n"
        "  See what it does:  hamkeep status\n"
        f"  Follow its log:    {manager.hint('journalctl', '-fu hamkeep')}\n"
        f"  After an edit:     {manager.hint('systemctl', 'reload hamkeep')}"
    )
    if manager is Manager.USER and is_lingering():
        typer.echo("Lingering is on, so it keeps running after you log out.")
    elif manager is Manager.USER:
        typer.echo("It stops when you log out. To keep it running: loginctl enable-linger")


@commands.command()
def uninstall(config_file: ConfigFile = None, system: SystemWide = None) -> None:
    """Stop the service and remove its unit. The config and what was learned stay.

    Example: hamkeep service uninstall
    """
    from hamkeep.systemd import installation

    manager = _manager(system)
    if not manager.unit_file.exists():
        typer.echo(f"No {manager} service is installed.")
        return
    installation.require_control(manager)
    installation.remove(manager)
    typer.echo(
        f"Removed {manager.unit_file}. The config and what was learned are still there; "
        "`hamkeep forget` removes the latter."
    )


def _manager(system: bool | None) -> "Manager":
    from hamkeep.systemd.manager import Manager

    if system is None:
        system = os.geteuid() == 0
    return Manager.SYSTEM if system else Manager.USER


def _make_ready(manager: "Manager", config_file: "Path") -> None:
    """Stop an earlier service, see that no other daemon runs, and put the files in place."""
    from hamkeep.config.loading import read_config
    from hamkeep.config.locks import is_locked
    from hamkeep.daemon.account import DAEMON_LOCK
    from hamkeep.systemd import installation, system_layout
    from hamkeep.systemd.manager import Manager

    config = read_config(config_file)
    if manager is Manager.SYSTEM:
        system_layout.refuse_second_config(config_file)
    installation.stop(manager)
    for account in config.accounts:
        lock = config.state_folder(account) / DAEMON_LOCK
        if lock.exists() and is_locked(lock):
            raise HamkeepError(f"Another hamkeep is running for {account.name}. Stop it first.")
    if manager is Manager.SYSTEM:
        try:
            for line in system_layout.move_in(config, config_file):
                typer.echo(line)
        except OSError as error:
            raise HamkeepError(f"Cannot put the service's files in place: {error}.") from None
