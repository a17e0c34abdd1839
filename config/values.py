"""The kinds of value that config keys take.

The loader hands every scalar over as text, so it is the key that decides what `012345`, `no` or
`18:30` means. No message here repeats a value: it may be a password typed in the wrong place.
"""

import datetime
import functools
import ipaddress
import re
import unicodedata
import zoneinfo
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Literal, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field, ValidationInfo

from hamkeep.config.addresses import normalise_address
from hamkeep.config.paths import resolve

MAX_NAME_LENGTH = 64
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_DOMAIN = r"[\w-]+(\.[\w-]+)*"


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def is_address_of(address: str, username: str, addresses: Iterable[str]) -> bool:
    """Whether mail to `address` reaches that account. A login like `ann` fits ann@ any domain."""
    known = {each.lower() for each in (username, *addresses)}
    return bool(known & {address.lower(), address.lower().partition("@")[0]})


def name_from(username: str) -> str:
    """An account name that is safe as the name of a folder, a file and a systemd credential."""
    safe = re.sub(r"[^a-z0-9@._-]+", "-", username.strip().lower())
    return safe.strip("@._-")[:MAX_NAME_LENGTH] or "account"


def _name(text: str) -> str:
    text = unicodedata.normalize("NFC", text)
    if len(text) > MAX_NAME_LENGTH or not re.fullmatch(r"\w([\w@.+ -]*\w)?", text):
        raise ValueError(
            f"names a folder, so use up to {MAX_NAME_LENGTH} letters and digits, "
            "with spaces or . _ - + @ between them"
        )
    return text


def _line(text: str) -> str:
    if not text.strip() or re.search(r"[\x00-\x1f\x7f]", text):
        raise ValueError("must be one line of text, and not empty")
    return text.strip()


def _host(text: str) -> str:
    host = text.lower().strip("[]").removesuffix(".")
    try:
        return str(ipaddress.ip_address(host))
    except ValueError:
        if re.fullmatch(_DOMAIN, host) and max(map(len, host.split("."))) < 64:
            return host
    raise ValueError("must be a bare host name like imap.example.org; a port goes under `port`")


def _address(text: str) -> str:
    if not re.fullmatch(rf"[^\s@<>,;]+@{_DOMAIN}", text):
        raise ValueError("must be one bare address, like me@example.org")
    return text


def normal_sender(text: str) -> str:
    """An entry of `allow` or `block` in the one spelling in which it is compared."""
    bare = text.strip().removeprefix("*@").removeprefix("@").removeprefix("*.")
    sender = normalise_address(bare)
    if not sender.isprintable() or not re.fullmatch(rf"([^\s@<>,;*]+@)?{_DOMAIN}", sender):
        raise ValueError("must be one address or domain, like news@example.org or example.org")
    return sender


def _https_url(text: str) -> str:
    if not re.fullmatch(r"https://[^\s/]\S*", text):
        raise ValueError("must be an address that begins with https://")
    return text


def _location(path: Path, info: ValidationInfo) -> Path:
    if re.search(r"[\0\ud800-\udc7f\udd00-\udfff]", str(path)):  # No file name can hold these.
        raise ValueError("must be a path")
    return resolve(path, info.context["file"]) if info.context else path


def _weekday(value: object) -> object:
    text = str(value).lower()
    return text[:3] if text in _WEEKDAYS else text


def _time_of_day(value: object) -> object:
    if isinstance(value, datetime.time):
        return value
    match = re.fullmatch(r"([01]?\d|2[0-3]):([0-5]\d)(?::([0-5]\d))?", str(value))
    if not match:
        raise ValueError("must be a time on the 24-hour clock, like 08:00 or 18:30")
    hour, minute, second = map(int, match.groups("0"))
    return datetime.time(hour, minute, second)


@functools.cache
def _timezone(text: str) -> str:
    for zone in zoneinfo.available_timezones():
        if zone.lower() == text.lower():
            return zone
    raise ValueError("must be the name of a time zone, like Europe/Berlin or UTC")


def _percentage(value: object) -> object:
    if isinstance(value, str) and re.fullmatch(r"\d+(\.\d+)? ?%", value):
        return float(value[:-1].strip() + "e-2")
    return value


LowerCase = BeforeValidator(lambda value: value.lower() if isinstance(value, str) else value)
_Item = TypeVar("_Item")
Many = Annotated[
    tuple[_Item, ...], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
]
Line = Annotated[str, AfterValidator(_line)]
Name = Annotated[Line, AfterValidator(_name)]
Host = Annotated[Line, AfterValidator(_host)]
Port = Annotated[int, Field(ge=1, le=65535)]
Security = Annotated[Literal["tls", "starttls", "none"], LowerCase]
Address = Annotated[Line, AfterValidator(_address)]
Sender = Annotated[Line, AfterValidator(normal_sender)]
HttpsUrl = Annotated[Line, AfterValidator(_https_url)]
Location = Annotated[Path, AfterValidator(_location)]
Weekday = Annotated[
    Literal["mon", "tue", "wed", "thu", "fri", "sat", "sun"], BeforeValidator(_weekday)
]
TimeOfDay = Annotated[datetime.time, BeforeValidator(_time_of_day)]
Timezone = Annotated[Line, AfterValidator(_timezone)]
Share = Annotated[float, BeforeValidator(_percentage)]
