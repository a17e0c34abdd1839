"""The account that is being set up. The config is not touched until all else has worked."""

import itertools
import os
from pathlib import Path
from typing import Any, Self

from pydantic import ValidationError

from hamkeep.config.editing import NEW_CONFIG, with_account
from hamkeep.config.errors import UsageError
from hamkeep.config.files import exists, expand_home, read_text, rewrite, write_file
from hamkeep.config.loading import parse_config
from hamkeep.config.owners import hand_over, state_owner, visited_user
from hamkeep.config.paths import SYSTEM_CONFIG, config_path, user_config
from hamkeep.config.schema import Account, Config
from hamkeep.config.schema.faults import describe

_FIRST_KEYS = ("name", "username", "addresses", "host", "port", "security", "ca_file")
_WAYS_TO_LOG_IN = {"password_file", "password_command", "oauth"}


class Draft:
    """A password that was typed is saved for the trial, and removed again if that fails."""

    def __init__(self, config_file: Path | None) -> None:
        self.path = config_path(config_file)
        is_named = config_file or os.environ.get("HAMKEEP_CONFIG")
        if self.path == SYSTEM_CONFIG and os.geteuid() != 0 and not is_named:
            self.path = user_config()
        if user := visited_user(self.path):
            raise UsageError(f"{self.path} is {user.pw_name}'s. Run `hamkeep init` as that user.")
        self.keys: dict[str, Any] = {}
        self.password_file: Path | None = None
        self._state_dir: Path | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        if failure and self.password_file:
            self.password_file.unlink(missing_ok=True)
        if self._state_dir and (owner := state_owner(self.path, self._state_dir)):
            hand_over(self._state_dir.resolve(), owner)

    def set(self, **changes: Any) -> None:
        """Checks the values as the loader will. Paths are taken from the current folder."""
        changes = _without_none(changes)
        for key in changes.keys() & {"ca_file", "password_file"}:
            changes[key] = expand_home(changes[key]).absolute()
        keys = self.keys | changes
        try:
            account = Account.model_validate({"username": "not yet known", **keys})
        except ValidationError as error:
            fault = describe(error.errors()[0])
            what = "address" if fault.key[0] == "addresses" else str(fault.key[-1])
            raise UsageError(f"The {what.replace('_', ' ')} {fault.remedy}.") from None
        self.keys = account.model_dump(mode="json", include=set(keys), exclude_unset=True)

    @property
    def account(self) -> Account:
        """As far as it is known."""
        return Account.model_validate(self.keys)

    @property
    def can_log_in(self) -> bool:
        return not _WAYS_TO_LOG_IN.isdisjoint(self.keys)

    def keep_password(self, password: str) -> None:
        if not password.strip():
            raise UsageError("The password is empty.")
        self.password_file = self.password_file or self._unused_file()
        write_file(self.password_file, password + "\n")
        self.keys["password_file"] = self.password_file.name

    def other_accounts(self) -> tuple[Account, ...]:
        """Those that the config has already. Raises if it has faults or cannot be added to."""
        stand_in = {"username": "the account to come", "host": "localhost", "password_file": "-"}
        return parse_config(self._text(stand_in), self.path).accounts[:-1]

    def config(self) -> tuple[Config, Account]:
        """The config as it would be with the account in it."""
        config = parse_config(self._text(self.keys), self.path)
        self._state_dir = config.state_dir
        return config, config.accounts[-1]

    def save(self) -> None:
        rewrite(self.path, self._text(self.keys))

    def _unused_file(self) -> Path:
        endings = itertools.chain([""], (f"-{number}" for number in itertools.count(2)))
        files = (self.path.with_name(f"{self.account.name}{end}.password") for end in endings)
        return next(file for file in files if not exists(file))

    def _text(self, keys: dict[str, Any]) -> str:
        text = read_text(self.path, "config") if exists(self.path) else NEW_CONFIG
        ordered = {key: keys[key] for key in (*_FIRST_KEYS, *keys) if key in keys}
        return with_account(text, self.path, ordered)


def _without_none(keys: dict[str, Any]) -> dict[str, Any]:
    return {
        key: _without_none(value) if isinstance(value, dict) else value
        for key, value in keys.items()
        if value is not None
    }
