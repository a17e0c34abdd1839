"""Finding, reading and checking the config file."""

import os
from pathlib import Path

from pydantic import ValidationError

from hamkeep.config import document
from hamkeep.config.errors import UsageError
from hamkeep.config.files import read_text, version_of
from hamkeep.config.owners import restart_as, state_owner
from hamkeep.config.paths import NO_HOME, config_path, default_state_dir, home
from hamkeep.config.schema import Account, Config, Origin
from hamkeep.config.schema.faults import describe, key_name
from hamkeep.config.schema.rules import broken_rules
from hamkeep.config.text import printable

MAX_FAULTS_SHOWN = 50


def load_config(path: Path | None) -> Config:
    """The config at `path`, or in its usual place, for a command that works on its state.

    If root asks for the config of another user's service, the command starts again as that user.
    """
    config_file = config_path(path)
    config = read_config(config_file)
    if owner := state_owner(config_file, config.state_dir):
        restart_as(owner, config_file)
    if config.state_dir.is_relative_to(NO_HOME):
        raise UsageError(
            f"This user has no home folder to keep the state in. Set `state_dir` in {config_file}."
        )
    if not os.access(home(), os.W_OK):
        # matplotlib, which draws the report's chart, does not start without a folder to write to.
        os.environ.setdefault("MPLCONFIGDIR", str(config.state_dir / ".cache"))
    return config


def read_config(path: Path) -> Config:
    try:
        version = version_of(path)
    except FileNotFoundError:
        if path.is_relative_to(NO_HOME):
            raise UsageError(
                "This user has no home folder to look for a config in. "
                "Name the file with --config or $HAMKEEP_CONFIG."
            ) from None
        raise UsageError(f"There is no config at {path}. `hamkeep init` writes one.") from None
    except OSError as error:
        remedy = " Try again with sudo." if isinstance(error, PermissionError) else ""
        raise UsageError(f"Cannot read the config {path}: {error.strerror}.{remedy}") from None
    config = parse_config(read_text(path, "config"), path)
    # A pipe, as in `--config <(...)`, cannot be read a second time.
    return config.with_origin(Origin(path, version)) if path.is_file() else config


def parse_config(text: str, path: Path) -> Config:
    """Raises one error that lists every fault, with its line, key and remedy."""
    parsed = document.parse(text, path)
    faults = list(broken_rules(parsed.data))
    try:
        config = Config.model_validate(parsed.data, context={"file": path})
    except ValidationError as error:
        faults += map(describe, error.errors()[: MAX_FAULTS_SHOWN + 1])
    found = [(parsed.line_of(key), f"{key_name(key)} {remedy}") for key, remedy in faults]
    found += [
        (key.start_mark.line + 1, f"{key_name((key.value,))} is given twice; keep one")
        for key in parsed.repeated_keys
    ]
    if found:
        lines = [f"  line {line}: {fault}" for line, fault in sorted(found)]
        if len(lines) > MAX_FAULTS_SHOWN:
            lines[MAX_FAULTS_SHOWN:] = ["  and more"]
        raise UsageError("\n".join([f"The config {path} needs mending:", *lines]))
    if "state_dir" in config.model_fields_set:
        return config
    return config.model_copy(update={"state_dir": default_state_dir(path)})


def select_accounts(config: Config, name: str | None) -> list[Account]:
    """All accounts, or the one with this name or, failing that, this username."""
    if name is None:
        return list(config.accounts)
    named = [account for account in config.accounts if account.name.lower() == name.lower()]
    by_login = [account for account in config.accounts if account.username.lower() == name.lower()]
    if len(named or by_login) == 1:
        return named or by_login
    names = ", ".join(account.name for account in config.accounts)
    raise UsageError(f"No account is named {printable(name)}. The config has: {names}.")
