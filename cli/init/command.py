"""The options of `hamkeep init`."""

import sys
from typing import Annotated, Any

import typer

from hamkeep.cli.options import ConfigFile
from hamkeep.config.errors import UsageError


def _option(name: str, metavar: str, text: str, **more: Any) -> Any:
    return typer.Option(name, metavar=metavar, help=text, **more)


def init(
    config_file: ConfigFile = None,
    address: Annotated[str | None, _option("--address", "ADDRESS", "Your mail address.")] = None,
    username: Annotated[
        str | None, _option("--username", "NAME", "The login, if it is not the address.")
    ] = None,
    name: Annotated[str | None, _option("--name", "NAME", "What to call the account.")] = None,
    host: Annotated[
        str | None, _option("--host", "HOST", "The IMAP server. Default: found from the address.")
    ] = None,
    port: Annotated[str | None, _option("--port", "PORT", "Default: 993.")] = None,
    security: Annotated[
        str | None, _option("--security", "KIND", "tls, starttls, or none for loopback.")
    ] = None,
    ca_file: Annotated[
        str | None, _option("--ca-file", "FILE", "The certificate of a self-signed server.")
    ] = None,
    password_file: Annotated[
        str | None, _option("--password-file", "FILE", "A file that holds the password.")
    ] = None,
    password_command: Annotated[
        str | None, _option("--password-command", "COMMAND", "A command that prints it.")
    ] = None,
    password_stdin: Annotated[
        bool, typer.Option("--password-stdin", help="Read it from standard input, and save it.")
    ] = False,
    client_id: Annotated[
        str | None, _option("--client-id", "ID", "Sign in with OAuth, as this app of yours.")
    ] = None,
    client_secret: Annotated[
        str | None,
        _option("--client-secret", "SECRET", "For Google.", envvar="HAMKEEP_CLIENT_SECRET"),
    ] = None,
    oauth_flow: Annotated[
        str | None, _option("--oauth-flow", "KIND", "browser, where device codes are blocked.")
    ] = None,
    junk_folder: Annotated[
        str | None, _option("--junk-folder", "FOLDER", "Where spam goes. Default: found.")
    ] = None,
    live: Annotated[
        bool | None,
        typer.Option(
            "--live/--dry-run",
            help="Move spam, or only record verdicts. Default: ask, else a dry run.",
            show_default=False,
        ),
    ] = None,
    yes: Annotated[
        bool, typer.Option("--yes", "-y", help="Ask nothing, as when the input is no terminal.")
    ] = False,
) -> None:
    """Set up an account, and see what hamkeep would do with it.

    Logs in, learns and writes the config. It moves no mail. An account is added to a config that
    is already there.

    Example: hamkeep init

    Example: hamkeep init --yes --address me@example.org --password-file ~/pw --live
    """
    from hamkeep.cli.init.dialogue import Dialogue
    from hamkeep.cli.init.draft import Draft
    from hamkeep.cli.init.steps import set_up

    oauth = {"client_id": client_id, "client_secret": client_secret, "flow": oauth_flow}
    given = {
        "name": name,
        "username": username,
        "host": host,
        "port": port,
        "security": security,
        "ca_file": ca_file,
        "password_file": password_file,
        "password_command": password_command,
        "oauth": client_id and oauth,
        "folders": junk_folder and {"junk": junk_folder},
        "dry_run": None if live is None else not live,
    }
    if sum(map(bool, (password_file, password_command, password_stdin, client_id))) > 1:
        raise UsageError("Give one of the --password options or --client-id, not several.")
    if oauth_flow and not client_id:
        raise UsageError("--oauth-flow goes with --client-id.")
    dialogue = Dialogue(interactive=sys.stdin.isatty() and not (yes or password_stdin))
    with Draft(config_file) as draft:
        draft.set(**given)
        set_up(draft, dialogue, address, password_stdin)
