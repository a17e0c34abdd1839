"""An account's saved tokens, and their renewal."""

import contextlib
import shlex
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

from oauthlib.oauth2 import Client
from pydantic import BaseModel, Field, ValidationError

from hamkeep.config.errors import HamkeepError, UsageError
from hamkeep.config.files import exists, read_text, write_file
from hamkeep.config.locks import locked
from hamkeep.config.oauth.endpoints import Refused, endpoints_for
from hamkeep.config.schema import Account

TOKEN_FILE = "oauth.json"
RENEW_EARLY_SECONDS = 300
USUAL_LIFETIME_SECONDS = 3600


class Tokens(BaseModel):
    format: Literal[1] = 1
    access_token: str = Field(repr=False)
    refresh_token: str = Field(repr=False)
    expires_at: float

    @classmethod
    def from_answer(cls, answer: dict[str, Any], refresh_token: str = "") -> "Tokens":
        """Microsoft sends a new refresh token each time; Google only at the sign-in."""
        try:
            return cls(
                access_token=answer["access_token"],
                refresh_token=answer.get("refresh_token") or refresh_token,
                expires_at=time.time() + float(answer.get("expires_in", USUAL_LIFETIME_SECONDS)),
            )
        except (KeyError, TypeError, ValueError):
            raise HamkeepError("The sign-in service sent no usable token. Try again.") from None


def save_tokens(tokens: Tokens, state_folder: Path) -> None:
    with _locked(state_folder):
        _write(tokens, state_folder)


def access_token(account: Account, state_folder: Path, rejected: str | None = None) -> str:
    """A token that is valid now, and is not the one that a server has just `rejected`."""
    remedy = f"Run `hamkeep login --account {shlex.quote(account.name)}`."
    if not exists(state_folder / TOKEN_FILE):
        raise UsageError(f"The account {account.name} has not signed in yet. {remedy}")
    with _locked(state_folder):
        try:
            tokens = Tokens.model_validate_json(read_text(state_folder / TOKEN_FILE, "token file"))
            expires_soon = tokens.expires_at - time.time() < RENEW_EARLY_SECONDS
            if expires_soon or tokens.access_token == rejected:
                tokens = _renewed(tokens, account)
                _write(tokens, state_folder)
        except ValidationError:
            raise UsageError(f"The saved sign-in of {account.name} is damaged. {remedy}") from None
        except Refused as refusal:
            raise UsageError(
                f"The sign-in of {account.name} is no longer accepted ({refusal.reason}). {remedy}"
            ) from None
    return tokens.access_token


def _renewed(tokens: Tokens, account: Account) -> Tokens:
    endpoints = endpoints_for(account)
    form = Client(endpoints.client_id).prepare_refresh_body(
        refresh_token=tokens.refresh_token,
        client_id=endpoints.client_id,
        client_secret=endpoints.client_secret,
    )
    return Tokens.from_answer(endpoints.post(endpoints.token_url, form), tokens.refresh_token)


def _write(tokens: Tokens, state_folder: Path) -> None:
    write_file(state_folder / TOKEN_FILE, tokens.model_dump_json())


@contextlib.contextmanager
def _locked(state_folder: Path) -> Iterator[None]:
    """A refresh token may be good for one use, and the daemon and a command can both want it."""
    lock_file = state_folder / "oauth.lock"
    with contextlib.ExitStack() as held:
        try:
            state_folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            lock_file.touch(mode=0o600)
            held.enter_context(locked(lock_file))
        except OSError as error:
            raise HamkeepError(f"Cannot write in {state_folder}: {error.strerror}.") from None
        yield
