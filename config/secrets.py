"""Fetching a password from a file, a command or a systemd credential."""

import hashlib
import os
import re
import subprocess
from base64 import b64encode
from dataclasses import dataclass, field
from pathlib import Path

from hamkeep.config.errors import HamkeepError, UsageError
from hamkeep.config.files import read_text
from hamkeep.config.schema import Account, Login
from hamkeep.config.text import printable

COMMAND_TIMEOUT_SECONDS = 60
CREDENTIAL_STORE = Path("/etc/credstore")


@dataclass(frozen=True)
class Credentials:
    username: str
    secret: str = field(repr=False)
    is_token: bool = False

    def xoauth2(self) -> bytes:
        return f"user={self.username}\1auth=Bearer {self.secret}\1\1".encode()

    def plain(self) -> bytes:
        return f"\0{self.username}\0{self.secret}".encode()

    def redact(self, reply: str) -> str:
        """A server's reply made fit to show. Some repeat the command that they refuse."""
        quoted = self.secret.replace("\\", "\\\\").replace('"', '\\"')
        forms = [b64encode(form).decode() for form in (self.xoauth2(), self.plain())]
        forms += [b64encode(self.secret.encode()).decode()]
        forms += [repr(text.encode())[2:-1] for text in (quoted, self.secret)]
        for form in (*forms, quoted, self.secret):
            reply = reply.replace(form, "***")
        return printable(reply)


def credentials_for(account: Account, state_folder: Path) -> Credentials:
    return Credentials(account.username, read_password(account))


def read_password(login: Login) -> str:
    """Raises `UsageError` if the set-up is wrong, `HamkeepError` if a later try may succeed."""
    if login.password_command:
        return _from_command(login.password_command)
    if login.password_credential:
        return _from_credential(login.password_credential)
    if login.password_file:
        # The system service cannot read root's files, so systemd hands it a copy of each.
        copy = _credential(credential_name(login.password_file))
        return _from_file(copy or login.password_file)
    raise UsageError("No password is set. Add `password_file` to the config.")


def credential_name(password_file: Path) -> str:
    """The name under which the system service receives a password file."""
    return "file-" + hashlib.sha256(bytes(password_file)).hexdigest()[:12]


def _credential(name: str) -> Path | None:
    folder = os.environ.get("CREDENTIALS_DIRECTORY")
    return Path(folder, name) if folder and Path(folder, name).exists() else None


def _from_credential(name: str) -> str:
    stored = CREDENTIAL_STORE / name
    if path := _credential(name) or (os.access(stored, os.R_OK) and stored):
        return _from_file(path)
    raise UsageError(
        f"The systemd credential {name} is not available. Put the password in {stored} and "
        "run `hamkeep service install`, or give the unit a LoadCredential= line of your own."
    )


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
