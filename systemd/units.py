"""Fitting the shipped units to this installation and this config."""

import os
import re
import site
import sys
from collections.abc import Iterable, Iterator
from importlib.resources import files
from pathlib import Path

from hamkeep.config import credentials
from hamkeep.config.errors import UsageError
from hamkeep.config.files import exists
from hamkeep.config.schema import Config
from hamkeep.systemd.manager import Manager

_TEMPLATES = {Manager.SYSTEM: "hamkeep.service", Manager.USER: "hamkeep-user.service"}
# What ProtectHome= and PrivateTmp= hide from the system service.
_HIDDEN = ("/home", "/root", "/run/user", "/tmp", "/var/home", "/var/tmp")
_CREDENTIALS_SINCE = 247
_GROWING_DELAY_SINCE = 254


def render(manager: Manager, config: Config, config_file: Path) -> str:
    text = files(__package__).joinpath(_TEMPLATES[manager]).read_text(encoding="utf-8")
    version = manager.version()
    if manager is Manager.SYSTEM:
        _require_passwords_to_arrive(config, version)
    program = f"{_quote(sys.executable)} {_argument(_script())}"
    lines = [f"ExecStart={program} run --config {_argument(config_file)}"]
    lines += [f"Environment={_quote(pair)}" for pair in _environment(manager, config)]
    lines += [
        f"LoadCredential={name}:{str(file).replace('%', '%%')}"
        for name, file in _credentials(manager, config).items()
    ]
    if manager is Manager.SYSTEM:
        lines += [f"BindReadOnlyPaths={_quote(f'-{path}')}" for path in _to_reveal(config)]
    if any(not line.isprintable() for line in lines):
        raise UsageError("A path has a control character in it, which no unit file can hold.")
    text = re.sub(r"(?m)^ExecStart=.*", lambda _: "\n".join(lines), text)
    if (version or 0) >= _GROWING_DELAY_SINCE:
        text = text.replace("\n#Restart", "\nRestart")
    return text


def serves(manager: Manager, config_file: Path) -> bool:
    """Whether a unit is installed that runs on this config."""
    try:
        return f" --config {_argument(config_file)}\n" in manager.unit_file.read_text()
    except OSError:
        return False


def _argument(path: Path) -> str:
    """In a command's arguments, and only there, systemd also expands $."""
    return _quote(str(path).replace("$", "$$"))


def _quote(word: str) -> str:
    """As systemd.syntax(7) has it."""
    word = word.replace("%", "%%")
    if re.fullmatch(r"[\w@%+=:,./-]+", word):
        return word
    return '"' + word.replace("\\", "\\\\").replace('"', '\\"') + '"'


def _script() -> Path:
    if re.search(r"/(archive-v\d+|pipx/\.cache|\.cache/pipx)/", sys.prefix):
        raise UsageError(
            "This hamkeep runs from a cache that may be emptied. "
            "Install it with `uv tool install` or `pipx install`, and run that one."
        )
    return Path(sys.argv[0]).resolve()


def _environment(manager: Manager, config: Config) -> Iterator[str]:
    """What the service needs of this shell's environment to find the same files and programs."""
    if Path(__file__).is_relative_to(site.getuserbase()) and site.ENABLE_USER_SITE:
        yield f"PYTHONUSERBASE={site.getuserbase()}"
    if manager is Manager.USER:
        names = ["XDG_STATE_HOME"]
        if any(login.password_command for login in config.logins):
            names.append("PATH")
        yield from (f"{name}={os.environ[name]}" for name in names if name in os.environ)


def _require_passwords_to_arrive(config: Config, version: int | None) -> None:
    """systemd passes over a line that it cannot use, and the service then has no password."""
    names = [login.password_credential for login in config.logins if login.password_credential]
    if not all(name.isascii() for name in names):
        raise UsageError("systemd takes only ASCII in a `password_credential`. Rename it.")
    needs_credentials = names or any(login.password_file for login in config.logins)
    if needs_credentials and version and version < _CREDENTIALS_SINCE:
        raise UsageError(
            f"systemd {version} cannot hand a password to the system service; that needs "
            f"{_CREDENTIALS_SINCE}. Install the user service with --user."
        )


def _credentials(manager: Manager, config: Config) -> dict[str, Path]:
    named = [login.password_credential for login in config.logins if login.password_credential]
    found = {name: credentials.stored(name) for name in named}
    if manager is Manager.SYSTEM:
        private = (file for login in config.logins for file in (login.password_file, login.ca_file))
        found |= {credentials.name_for(file): file for file in private if file}
    # A missing file would keep the whole service from starting, not just one account.
    return {name: file for name, file in found.items() if exists(file)}


def _to_reveal(config: Config) -> list[Path]:
    """The hidden folders that hold hamkeep, its Python or outside mail."""
    needed = {
        *(Path(folder) for folder in (sys.prefix, sys.base_prefix, *sys.path[1:]) if folder),
        *map(_installation_of, _link_chain(Path(sys.executable))),
        _script(),
        Path(__file__).resolve().parents[1],
        *config.outside_mail.ham,
        *config.outside_mail.spam,
    }
    needed |= {path.resolve() for path in needed}
    return _outermost(path for path in needed if _lies_in(path, _HIDDEN) and exists(path))


def _link_chain(path: Path) -> Iterator[Path]:
    yield path
    if path.is_symlink():
        yield from _link_chain(Path(os.path.normpath(path.parent / path.readlink())))


def _installation_of(python: Path) -> Path:
    """The folder above `bin` if it is a whole Python; for ~/bin it would be the whole home."""
    prefix = python.parents[1]
    return prefix if any(prefix.glob("lib/python3*/os.py")) else python.parent


def _outermost(paths: Iterable[Path]) -> list[Path]:
    kept: list[Path] = []
    for path in sorted(paths):
        if not _lies_in(path, kept):
            kept.append(path)
    return kept


def _lies_in(path: Path, folders: Iterable[str | Path]) -> bool:
    return any(path.is_relative_to(folder) for folder in folders)
