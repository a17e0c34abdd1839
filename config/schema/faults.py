"""Putting what is wrong with a config into words, none of them taken from its values."""

import difflib
import re
from typing import NamedTuple

from pydantic_core import ErrorDetails

from hamkeep.config.document import KeyPath
from hamkeep.config.schema import known_keys

_NUMBER = "must be a number, with a point for decimals and no unit"
_WHOLE_NUMBER = "must be a whole number"
_YES_OR_NO = "must be true or false"
_REMEDIES = {
    "missing": "is missing; add it",
    "bool_parsing": _YES_OR_NO,
    "bool_type": _YES_OR_NO,
    "float_parsing": _NUMBER,
    "float_type": _NUMBER,
    "finite_number": _NUMBER,
    "int_parsing": _WHOLE_NUMBER,
    "int_type": _WHOLE_NUMBER,
    "greater_than": "must be more than {gt:g}",
    "greater_than_equal": "must be at least {ge:g}",
    "less_than_equal": "must be at most {le:.7g}",
    "literal_error": "must be {expected}",
    "model_type": "must hold keys, each on its own line as `key: value`",
    "path_type": "must be one path",
    "string_type": "must be one piece of text; put it in quotes",
    "tuple_type": "must be a list; begin each item with `- `",
    "value_error": "{error}",
}
_SYNONYMS = {
    "email": "username",
    "login": "username",
    "server": "host",
    "ssl": "security",
    "tls": "security",
    "user": "username",
}


class Fault(NamedTuple):
    key: KeyPath
    remedy: str


def key_name(key: KeyPath) -> str:
    """`accounts[0].port`. What does not look like a key may be a mistyped secret."""
    steps = (
        f"[{step}]" if isinstance(step, int) else f".{step if _is_word(step) else '(a key)'}"
        for step in key
    )
    return "".join(steps).removeprefix(".") or "the file"


def _is_word(text: str) -> bool:
    return re.fullmatch(r"[a-z_]{1,40}2?", text) is not None


def describe(error: ErrorDetails) -> Fault:
    if error["type"] == "extra_forbidden":
        return Fault(error["loc"], _unknown_key(error["loc"]))
    remedy = _REMEDIES.get(error["type"], "is not understood; see the config reference")
    return Fault(error["loc"], remedy.format(**error.get("ctx", {})))


def _unknown_key(path: KeyPath) -> str:
    *parents, key = (step for step in path if isinstance(step, str))
    if key == "password":
        return "does not belong in the config; put it in a file and name that in `password_file`"
    siblings = [known[-1] for known in known_keys() if list(known[:-1]) == parents]
    homes = [".".join(known[:-1]) for known in known_keys() if known[-1] == key]
    if homes:
        return "belongs " + " or ".join(
            f"under `{home}`" if home else "at the top" for home in homes
        )
    if nearest := difflib.get_close_matches(_SYNONYMS.get(key, key), siblings, n=1):
        return f"is not a known key; did you mean `{nearest[0]}`?"
    return f"is not a known key; the keys here are {', '.join(sorted(siblings))}"
