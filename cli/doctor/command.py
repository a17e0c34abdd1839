"""The command, and the order of its checks."""

from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import Annotated

import typer

from hamkeep.cli.doctor.findings import Finding
from hamkeep.cli.options import AccountName, ConfigFile
from hamkeep.config.errors import UsageError

TraceFile = Annotated[
    Path | None,
    typer.Option(
        "--trace",
        metavar="FILE",
        help="Record the IMAP dialogue, with no secret, address, subject or content.",
    ),
]


def doctor(
    config_file: ConfigFile = None, account_name: AccountName = None, trace_file: TraceFile = None
) -> None:
    """Check the whole set-up, and say how to mend each fault.

    It moves no mail and sends none. Exit status: 0 if nothing failed, 1 if something did, 2 if
    the config is wrong.

    Example: hamkeep doctor --account home
    """
    from hamkeep.cli.doctor import machine, servers
    from hamkeep.cli.doctor.trace_file import open_trace
    from hamkeep.config.loading import load_config, select_accounts
    from hamkeep.config.paths import config_path
    from hamkeep.daemon.formatting import count

    path = config_path(config_file)
    try:
        config = load_config(path)
    except UsageError as error:
        Finding("FAIL", "config", str(error)).show()
        raise typer.Exit(error.exit_status) from None
    accounts = select_accounts(config, account_name)

    with open_trace(trace_file) as trace:
        failures = _show("This machine", machine.check_setup(config, path))
        for account in accounts:
            findings = chain(
                servers.check_account(config, account, trace), machine.check_state(config, account)
            )
            failures += _show(account.name, findings)
    typer.echo(f"{count(failures, 'check')} failed." if failures else "Nothing failed.")
    raise typer.Exit(1 if failures else 0)


def _show(title: str, findings: Iterable[Finding]) -> int:
    """Returns the number of failures."""
    typer.echo(title)
    failures = 0
    for finding in findings:
        finding.show()
        failures += finding.grade == "FAIL"
    typer.echo()
    return failures
