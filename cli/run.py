"""`hamkeep run`."""

import logging
from typing import Annotated

import typer

from hamkeep.cli.options import ConfigFile


def run(
    config_file: ConfigFile = None,
    once: Annotated[bool, typer.Option("--once", help="Make one whole pass, then exit.")] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Record verdicts and move nothing.")
    ] = False,
    verbose: Annotated[
        bool, typer.Option("--verbose", "-v", help="Also log each poll and each verdict.")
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
            from hamkeep.daemon.runtime.once import run_each_once

            config = load_config(config_file)
            raise typer.Exit(run_each_once(config, dry_run=dry_run, progress=progress))
        from hamkeep.daemon.runtime.service import serve

        serve(lambda: load_config(config_file), dry_run=dry_run, progress=progress)
