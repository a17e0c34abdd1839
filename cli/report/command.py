"""The command and its options."""

import time
from typing import TYPE_CHECKING, Annotated

import typer

from hamkeep.cli.options import AccountName, AsJson, ConfigFile
from hamkeep.config.errors import UsageError

if TYPE_CHECKING:
    from hamkeep.config.schema import Config
    from hamkeep.daemon.account import AccountState


def report(
    send: Annotated[
        bool, typer.Option("--send", help="Mail it now. The weekly one still follows.")
    ] = False,
    as_html: Annotated[
        bool, typer.Option("--html", help="Print one HTML page, with its charts inside.")
    ] = False,
    as_json: AsJson = False,
    summary: Annotated[
        bool,
        typer.Option("--summary", help="Counts and problems of all accounts, and no subjects."),
    ] = False,
    account: AccountName = None,
    config_file: ConfigFile = None,
) -> None:
    """Show how the filter did in the last seven days.

    It lists what was moved, the least sure first.

    Examples: hamkeep report; hamkeep report --html > report.html
    """
    from hamkeep.cli.accounts import for_each, open_accounts
    from hamkeep.cli.report import json_view
    from hamkeep.config.loading import load_config
    from hamkeep.daemon.report import contents, render

    if send + as_html + as_json > 1:
        raise UsageError("give only one of --send, --html and --json.")
    if summary:
        if account:
            raise UsageError("--summary covers all accounts, so leave out --account.")
        _summary(load_config(config_file), send=send, as_html=as_html, as_json=as_json)
        return
    with open_accounts(config_file, account) as opened:
        states = [state for state in opened if not state.account.honeypot]
        if not states:
            raise UsageError("a honeypot account has no report: nothing is filtered there.")
        if send:
            for_each(states, _send)
            return
        reports = [contents.last_seven_days(state) for state in states]
    if as_json:
        print(json_view.as_json(reports))
    elif as_html:
        print(render.as_html(reports), end="")
    else:
        print("\n\n".join(map(render.as_text, reports)), end="")


def _summary(config: "Config", *, send: bool, as_html: bool, as_json: bool) -> None:
    from hamkeep.cli.report import json_view
    from hamkeep.daemon.records.times import WEEK
    from hamkeep.daemon.report import delivery, render
    from hamkeep.daemon.report.summary import summarise

    now = time.time()
    if send:
        print(f"The summary {delivery.send_summary_now(config, now)}.")
        return
    summary = summarise(config, now - WEEK, now, now)
    if as_json:
        print(json_view.summary_as_json(summary))
    else:
        template = "summary.html" if as_html else "summary.txt"
        print(render.fill(template, config, summary=summary), end="")


def _send(state: "AccountState") -> None:
    from hamkeep.daemon.report.delivery import send_now

    print(f"The report for {state.account.name} {send_now(state)}.")
