"""`hamkeep demo`."""

from pathlib import Path
from typing import Annotated

import typer

from hamkeep.cli.options import ConfigFile


def demo(
    index: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Play real mail: a list with `spam PATH` or `ham PATH` a line."
        ),
    ] = None,
    config_file: ConfigFile = None,
) -> None:
    """Watch hamkeep learn, filter and be corrected.

    It runs on a built-in IMAP server, reads no config, and leaves nothing behind.

    Example: hamkeep demo
    """
    import logging

    from hamkeep.cli.console import start_logging
    from hamkeep.cli.demo.cast import made_up_cast, real_cast
    from hamkeep.cli.demo.story import tell

    start_logging(logging.ERROR)
    tell(real_cast(index) if index else made_up_cast())
