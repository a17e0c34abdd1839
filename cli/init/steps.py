"""The steps of setting up an account, in order."""

import logging
import shlex
import sys
from contextlib import ExitStack

import typer

from hamkeep.cli.console import learning_progress, start_logging
from hamkeep.cli.folder_view import describe_roles
from hamkeep.cli.init import trial
from hamkeep.cli.init.access import log_in, settle_folders
from hamkeep.cli.init.dialogue import Dialogue
from hamkeep.cli.init.draft import Draft
from hamkeep.cli.init.server import choose_server
from hamkeep.config.discovery import Discovery
from hamkeep.config.errors import UsageError
from hamkeep.config.paths import config_path
from hamkeep.config.values import name_from
from hamkeep.daemon import actions
from hamkeep.daemon.account import DATABASE, AccountState, daemon_lock, make_folder, open_account
from hamkeep.daemon.learning import examples
from hamkeep.daemon.runtime.jobs import TRAINING
from hamkeep.daemon.runtime.once import learn
from hamkeep.daemon.session import open_session


def set_up(draft: Draft, dialogue: Dialogue, address: str | None, password_stdin: bool) -> None:
    start_logging(logging.WARNING)
    address = _identify(draft, dialogue, address)
    if password_stdin:
        draft.keep_password(sys.stdin.readline().removeprefix("\ufeff").rstrip("\r\n"))
    choose_server(draft, dialogue, address, Discovery())
    _find_folders(draft, dialogue)
    if draft.account.username.lower() == address.lower():
        draft.keys.pop("addresses", None)

    config, account = draft.config()
    with ExitStack() as unless_saved:
        folder = make_folder(config, account)
        if not (folder / DATABASE).exists():
            # With no config, nothing could remove the extracts of mail later.
            unless_saved.callback(actions.forget, folder)
        with daemon_lock(folder), open_account(config, account) as state:
            went_well = _learn_and_try(state, dialogue)
        if "dry_run" not in draft.keys:
            question = "\nGo live? (Otherwise it starts with a dry run, which moves nothing.)"
            draft.set(dry_run=not dialogue.confirm(question, default=went_well, unattended=False))
        draft.save()
        unless_saved.pop_all()
    _say_what_is_next(draft)


def _identify(draft: Draft, dialogue: Dialogue, address: str | None) -> str:
    """Returns the address, or the username where a host makes do without one."""
    others = draft.other_accounts()
    username = draft.keys.get("username", "")
    if address or "@" in username:
        draft.set(addresses=[address or username])
    elif not (username and "host" in draft.keys):
        dialogue.ask("Mail address", "--address", lambda text: draft.set(addresses=[text]))
    address = str(draft.keys.get("addresses", [username])[0])
    draft.set(username=username or address, name=draft.keys.get("name") or name_from(address))

    new = draft.account
    for other in others:
        same_login = other.username.lower() == new.username.lower() and new.host in (
            None,
            other.host,
        )
        if same_login or other.name.lower() == new.name.lower():
            raise UsageError(
                f"{draft.path} has this account already, as {other.name}. `hamkeep doctor` checks "
                "it. For another one, give --name and --host."
            )
    return address


def _find_folders(draft: Draft, dialogue: Dialogue) -> None:
    client = log_in(draft, dialogue)
    try:
        folders = settle_folders(draft, dialogue, client)
    finally:
        client.close(politely=True)
    typer.echo("\nLogged in. The folders:")
    for line in describe_roles(folders):
        typer.echo(f"  {line}")


def _learn_and_try(state: AccountState, dialogue: Dialogue) -> bool:
    """Returns whether the trial moved no good mail."""
    dialogue.say("\nReading your mail. Nothing is moved or marked as read.")
    with open_session(state, dry_run=True) as session, learning_progress() as progress:
        learn(session, progress)
    if TRAINING.is_due(state):
        dialogue.say("Training...")
        TRAINING.do(state)
    model = state.usable_model()
    if model is None:
        typer.echo(
            f"There is too little mail to learn from yet. hamkeep waits for "
            f"{examples.shortage(state)}. Until then it goes by your lists, the people "
            "you write to, the senders you read and the mail you junk."
        )
        return True
    typer.echo(f"Learned from {model.summary.size_in_words}.")
    if model.summary.caution:
        typer.echo(model.summary.caution)
    outcome = trial.replay(state)
    typer.echo("\n" + "\n".join(trial.describe(outcome)))
    return not trial.moved(outcome.good)


def _say_what_is_next(draft: Draft) -> None:
    typer.echo(f"\nSaved the config:    {draft.path}")
    if draft.password_file:
        typer.echo(f"Saved the password:  {draft.password_file}")
    if draft.account.dry_run:
        typer.echo("This is a dry run. To go live later, set `dry_run: false` in the config.")
    option = "" if draft.path == config_path(None) else f" --config {shlex.quote(str(draft.path))}"
    typer.echo(
        "\nNext:\n"
        f"  hamkeep service install{option}   # filter from now on, in the background\n"
        f"  hamkeep run{option}               # or without systemd; restart it if it runs already\n"
        f"  hamkeep preview{option}           # see the spam that is already in the inbox"
    )
