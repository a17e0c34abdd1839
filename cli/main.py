"""The entry point.

Each command lives in its own module, and imports what is slow to load inside its function, so
that `--help` and `score` start quickly.
"""

import atexit
import gc
import io
import os
import sys
from typing import Annotated

import typer

from hamkeep.cli import (
    evaluate,
    explain,
    forget,
    lists,
    pause,
    preview,
    run,
    score,
    service,
    train,
    undo,
)
from hamkeep.cli.demo.command import demo
from hamkeep.cli.doctor.command import doctor
from hamkeep.cli.init.command import init
from hamkeep.cli.login.command import login
from hamkeep.cli.report.command import report
from hamkeep.cli.status.command import status
from hamkeep.config.errors import HamkeepError

app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"hamkeep {version('hamkeep')}")
        raise typer.Exit


@app.callback()
def hamkeep(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """A spam filter for any IMAP mailbox. It learns from the mail you drag between folders.

    Example: hamkeep init && hamkeep service install
    """


app.command()(demo)
app.command()(init)
app.command()(login)
app.command()(doctor)
app.add_typer(service.commands, name="service")
app.command()(run.run)
app.command()(status)
app.command()(report)
app.command()(undo.undo)
app.command()(lists.allow)
app.command()(lists.block)
app.command()(preview.preview)
app.command()(pause.pause)
app.command()(pause.resume)
app.command()(forget.forget)
app.command()(train.train)
app.command()(score.score)
app.command()(explain.explain)
app.command()(evaluate.evaluate)


def main() -> None:
    os.umask(0o077)
    # Nothing here multiplies large dense matrices, and threads for that cost time and memory.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # hamkeep makes few reference cycles. Looking for them as often as Python does costs a
    # fourteenth of a burst of mail, and looking once more at exit a fifth of a short command.
    gc.set_threshold(20_000, 3, 3)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # A subject may not fit the terminal's charset.
    try:
        app()
    except HamkeepError as error:
        print(f"hamkeep: {error}", file=sys.stderr)
        sys.exit(error.exit_status)
