"""Rules that span several keys.

They read the file's own data, not the finished models, so that their faults are reported together
with those of single keys.
"""

from collections.abc import Iterator
from typing import Any

from hamkeep.config.document import KeyPath
from hamkeep.config.providers import domain_of, provider_for
from hamkeep.config.schema import Folders
from hamkeep.config.schema.faults import Fault
from hamkeep.config.values import is_address_of, is_loopback, name_from

Keys = dict[Any, Any]
_PASSWORD_KEYS = ("password_file", "password_command", "password_credential")
_ALSO_USABLE_AS = {
    "inbox": ("filter",),
    "archive": ("filter", "ignore"),
    "sent": ("ignore",),
    "trash": ("ignore",),
}


def broken_rules(data: object) -> Iterator[Fault]:
    if not isinstance(data, dict):
        return
    listed = data.get("accounts")
    if listed == []:
        yield Fault(("accounts",), "is empty; `hamkeep init` adds one")
    accounts = {
        index: account
        for index, account in enumerate(listed if isinstance(listed, list) else [])
        if isinstance(account, dict)
    }
    for index, account in accounts.items():
        yield from _account_rules(account, ("accounts", index))
    yield from _unique_names(accounts)
    yield from _reachable_readers(_section(data, "report"), accounts)
    if smtp := _smtp_of(data):
        users = [account for account in accounts.values() if not _smtp_of(account)]
        yield from _smtp_rules(smtp, users, ("report", "smtp"))


def _section(keys: Keys, name: str) -> Keys:
    section = keys.get(name)
    return section if isinstance(section, dict) else {}


def _smtp_of(keys: Keys) -> Keys:
    return _section(_section(keys, "report"), "smtp")


def _text(keys: Keys, name: str) -> str:
    value = keys.get(name)
    return value.strip().lower() if isinstance(value, str) else ""


def _texts(keys: Keys, name: str) -> list[str]:
    value = keys.get(name)
    return [
        item for item in (value if isinstance(value, list) else [value]) if isinstance(item, str)
    ]


def _is_local(keys: Keys) -> bool:
    return is_loopback(_text(keys, "host").strip("[]"))


def _account_rules(account: Keys, at: KeyPath) -> Iterator[Fault]:
    yield from _encrypted(account, at)
    yield from _one_of((*_PASSWORD_KEYS, "oauth"), account, at)
    yield from _distinct_folders(_section(account, "folders"), (*at, "folders"))
    if smtp := _smtp_of(account):
        yield from _smtp_rules(smtp, [account], (*at, "report", "smtp"))
    username, host = _text(account, "username"), _text(account, "host")
    if username and "@" not in username and not host:
        yield Fault((*at, "host"), "is missing; add it, as the username is not an address")
    oauth, provider = _section(account, "oauth"), provider_for(username, host or None)
    if oauth and not (provider and provider.oauth) and not _names_endpoints(oauth):
        yield Fault((*at, "oauth", "provider"), "is missing; add google or microsoft")


def _names_endpoints(oauth: Keys) -> bool:
    has_start = "authorization_url" in oauth or "device_url" in oauth
    return "provider" in oauth or (has_start and "token_url" in oauth)


def _encrypted(server: Keys, at: KeyPath) -> Iterator[Fault]:
    if _text(server, "security") == "none" and not _is_local(server):
        yield Fault(
            (*at, "security"),
            "may be none only for a loopback host, as the password would travel unencrypted; "
            "use tls or starttls",
        )


def _one_of(choices: tuple[str, ...], keys: Keys, at: KeyPath) -> Iterator[Fault]:
    given = [choice for choice in choices if choice in keys]
    if not given and "password" not in keys:
        yield Fault(at, f"has no way to log in; add one of {', '.join(choices)}")
    elif len(given) > 1:
        yield Fault((*at, given[1]), f"cannot stand beside `{given[0]}`; keep one of them")


def _distinct_folders(folders: Keys, at: KeyPath) -> Iterator[Fault]:
    """Spam moved into a folder that is filtered, emptied or read as good mail does harm."""
    first_use = {"INBOX": "inbox"}
    for key in Folders.model_fields:
        for name in _texts(folders, key):
            use = first_use.setdefault("INBOX" if name.upper() == "INBOX" else name, key)
            if use != key and key not in _ALSO_USABLE_AS.get(use, ()):
                other = "the inbox" if use == "inbox" else f"`{use}`"
                yield Fault((*at, key), f"names the same folder as {other}; choose another")


def _unique_names(accounts: dict[int, Keys]) -> Iterator[Fault]:
    first_with: dict[str, int] = {}
    for index, account in accounts.items():
        username = _text(account, "username")
        name = _text(account, "name") or (username and name_from(username))
        if name and (first := first_with.setdefault(name, index)) != index:
            yield Fault(
                ("accounts", index, "name"),
                f"is the same as that of accounts[{first}]; give each account its own",
            )


def _reachable_readers(general: Keys, accounts: dict[int, Keys]) -> Iterator[Fault]:
    """Without SMTP, a report can only be put into one of the config's own mailboxes."""
    readers: dict[KeyPath, str] = {}
    if not general.get("smtp"):
        readers["report", "summary_to"] = _text(general, "summary_to")
    for index, account in accounts.items():
        own = _section(account, "report")
        if not (general | own).get("smtp"):
            at: KeyPath = ("accounts", index, "report", "to") if "to" in own else ("report", "to")
            readers[at] = _text(general | own, "to")
    for at, address in readers.items():
        if "@" in address and not any(
            is_address_of(address, _text(each, "username"), _texts(each, "addresses"))
            for each in accounts.values()
        ):
            yield Fault(
                at,
                "is the address of no account here, so it needs `report.smtp`; add that, list "
                "the address under its account's `addresses`, or remove this key",
            )


def _smtp_rules(smtp: Keys, accounts: list[Keys], at: KeyPath) -> Iterator[Fault]:
    yield from _encrypted(smtp, at)
    if "username" in smtp:
        yield from _one_of(_PASSWORD_KEYS, smtp, at)
        return
    if any(key in smtp for key in _PASSWORD_KEYS):
        yield Fault((*at, "username"), "is missing; add the login that the password belongs to")
        return
    servers = {_text(each, "host") or domain_of(_text(each, "username")) for each in accounts}
    if len(servers) > 1 and not _is_local(smtp):
        yield Fault(
            (*at, "username"),
            "is missing; add it and a password, or this one server would be sent the passwords "
            "of accounts at other providers",
        )
