"""What a login needs: a password from a file, a command or a credential, or an OAuth token."""

import re
import subprocess
from base64 import b64encode
from dataclasses import dataclass, field
from pathlib import Path

from hamkeep.config import credentials
from hamkeep.config.errors import HamkeepError, UsageError
from hamkeep.config.files import read_text
from hamkeep.config.schema import Account, Login
from hamkeep.config.text import printable

COMMAND_TIMEOUT_SECONDS = 60


@dataclass(frozen=True)
class Secret:
    username: str
    value: str = field(repr=False)
    is_token: bool = False

    def xoauth2(self) -> bytes:
        return f"user={self.username}\1auth=Bearer {self.value}\1\1".encode()

    def plain(self) -> bytes:
        return f"\0{self.username}\0{self.value}".encode()

    def redact(self, reply: str) -> str:
        """A server's reply made fit to show. Some repeat the command that they refuse."""
        quoted = self.value.replace("\\", "\\\\").replace('"', '\\"')
        forms = [b64encode(form).decode() for form in (self.xoauth2(), self.plain())]
        forms += [b64encode(self.value.encode()).decode()]
        forms += [repr(text.encode())[2:-1] for text in (quoted, self.value)]
        for form in (*forms, quoted, self.value):
            reply = reply.replace(form, "***")
        return printable(reply)


def secret_for(account: Account, state_folder: Path, rejected: str | None = None) -> Secret:
    """An OAuth token is renewed if it is about to run out, or is the one just `rejected`."""
    if account.oauth is None:
        return Secret(account.username, read_password(account))
    from hamkeep.config.oauth.tokens import access_token  # Its HTTP library is large.

    return Secret(account.username, access_token(account, state_folder, rejected), is_token=True)


def read_password(login: Login) -> str:
    """Raises `UsageError` if the set-up is wrong, `HamkeepError` if a later try may succeed."""
    if login.password_command:
        return _from_command(login.password_command)
    if login.password_credential:
        return _from_credential(login.password_credential)
    if login.password_file:
        return _from_file(credentials.readable_copy(login.password_file))
    raise UsageError("No password is set. Add `password_file` to the config.")


def _from_credential(name: str) -> str:
    try:
        return _from_file(credentials.received(name) or credentials.stored(name))
    except UsageError as error:
        raise UsageError(
            f"The systemd credential {name} is not available. {error} Put the password there and "
            "run `hamkeep service install`, or give the unit a LoadCredential= line of your own."
        ) from None


def _from_file(path: Path) -> str:
    lines = _filled_lines(read_text(path, "password file"))
    if len(lines) != 1:
        fault = "has several lines" if lines else "is empty"
        raise UsageError(f"The password file {path} {fault}. Put only the password in it.")
    return lines[0]


def _from_command(command: str) -> str:
    # Neither the command nor its output is quoted in an error: either may hold the password.
    try:
        result = subprocess.run(
            command,
            shell=True,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            timeout=COMMAND_TIMEOUT_SECONDS,
        )
        lines = _filled_lines(result.stdout.decode("utf-8-sig"))
    except subprocess.TimeoutExpired:
        fault = f"did not finish in {COMMAND_TIMEOUT_SECONDS} seconds"
    except ValueError:
        fault = "or its output is not UTF-8 text"
    else:
        if lines and not result.returncode:
            return lines[0]
        fault = f"ended with status {result.returncode}" if result.returncode else "printed nothing"
    raise HamkeepError(f"The password_command {fault}. Run it by hand to see why.")


def _filled_lines(text: str) -> list[str]:
    """Spaces may be part of a password, so only line ends and blank lines are dropped."""
    return [line for line in re.split(r"[\r\n]", text) if line.strip()]
