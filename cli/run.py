"""`hamkeep run`."""

import logging
from typing import TYPE_CHECKING, Annotated

import typer

from hamkeep.cli.options import ConfigFile
from hamkeep.config.errors import HamkeepError

if TYPE_CHECKING:
    from hamkeep.config.schema import Config
    from hamkeep.daemon.runtime.once import Progress


def run(
    config_file: ConfigFile = None,
    once: Annotated[bool, typer.Option("--once", help="Make one whole pass, then exit.")] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Record verdicts and move nothing.")
    ] = False,
    verbose: Annotated[
        bool, typer.Option("--verbose", "-v", help="Also log each look and each verdict.")
    ] = False,
) -> None:
    """Filter the configured accounts, and learn from what you move.

    Example: hamkeep run --once --dry-run
    """
    from hamkeep.cli.console import learning_progress, start_logging
    from hamkeep.config.loading import load_config

    start_logging(logging.DEBUG if verbose else logging.INFO)
    with learning_progress() as progress:
        if once:
            _one_pass_each(load_config(config_file), dry_run, progress)
        else:
            from hamkeep.daemon.runtime.service import serve

            serve(lambda: load_config(config_file), dry_run=dry_run, progress=progress)


def _one_pass_each(config: "Config", dry_run: bool, progress: "Progress") -> None:
    from hamkeep.daemon.account import account_log
    from hamkeep.daemon.runtime.once import run_once

    status = 0
    # Honeypots go first, since the others learn from them.
    for account in sorted(config.accounts, key=lambda account: not account.honeypot):
        try:
            run_once(config, account, dry_run=dry_run, progress=progress)
        except HamkeepError as error:
            account_log(account).error("%s", error)
            status = max(status, error.exit_status)
    raise typer.Exit(status)
