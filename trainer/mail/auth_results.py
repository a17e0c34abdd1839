"""Reading one Authentication-Results field (RFC 8601) or Received-SPF field (RFC 7208).

Both repeat the sender's own words in comments and quoted strings, which may mimic a result.
"""

import re
from typing import NamedTuple

from hamkeep.config.addresses import normalise_address
from hamkeep.trainer.mail.field_syntax import split_comments

_MAX_REPORT_CHARS = 8_000
_QUOTED = r'"(?:[^"\\]++|\\.)*+"'
_CLAUSE = re.compile(rf'(?:[^;"]++|{_QUOTED})++')
_WORD = re.compile(rf'(?:[^\s"]++|{_QUOTED})++')
_QUOTED_OR_SPACED_SIGN = re.compile(rf"({_QUOTED})| ?([=./]) ?")
_ESCAPE_OR_QUOTE = re.compile(r'\\(.)|"')
_HOST = re.compile(r"[\w.-]{1,253}")
# For each method, the properties that can name the domain that it checked, the best first.
_DOMAIN_PROPERTIES = {
    "spf": ("smtp.mailfrom", "smtp.mail"),
    "dkim": ("header.d", "header.i"),
    "dmarc": ("header.from",),
}


class Check(NamedTuple):
    """One result of SPF, DKIM or DMARC, and the domain that it is about, if it names one."""

    method: str
    result: str
    domain: str = ""


class Report(NamedTuple):
    author: str
    """The server that the field names as its writer. Microsoft's and Received-SPF name none."""
    checks: tuple[Check, ...]


def read_report(text: str) -> Report:
    """What a field says, given its value in lower case. A malformed field gives no pass."""
    clauses, is_well_formed = _clauses(text)
    first = clauses[0][0] if clauses else ""
    author = "" if "=" in _outside_quotes(first) else _unquote(first).partition("/")[0]
    checks = filter(None, map(_read_check, clauses))
    return Report(author, tuple(c for c in checks if is_well_formed or c.result != "pass"))


def spf_as_report(text: str) -> str:
    """The value of a Received-SPF field, in the syntax of Authentication-Results."""
    clauses, is_well_formed = _clauses(text)
    if not clauses:
        return "spf="
    words = [word for clause in clauses for word in clause]
    envelopes = [word.partition("=")[2] for word in words if word.startswith("envelope-from=")]
    names_envelope = is_well_formed and len(envelopes) == 1 and "identity=helo" not in words
    domain = _domain_in(envelopes[0]) if names_envelope else ""
    return f"spf={words[0]}" + (f" smtp.mailfrom={domain}" if domain else "")


def _clauses(text: str) -> tuple[list[list[str]], bool]:
    """The words between the semicolons, without comments, and whether the field is well formed."""
    texts, _, is_well_formed = split_comments(text[:_MAX_REPORT_CHARS])
    bare = " ".join(" ".join(texts).split())
    if " =" in bare or "= " in bare or " ." in bare or ". " in bare or "/" in bare:
        bare = _QUOTED_OR_SPACED_SIGN.sub(r"\1\2", bare)
    clauses = [words for clause in _CLAUSE.findall(bare) if (words := _WORD.findall(clause))]
    return clauses, is_well_formed and len(text) <= _MAX_REPORT_CHARS


def _read_check(words: list[str]) -> Check | None:
    method, _, result = words[0].partition("=")
    method = method.partition("/")[0]
    if method not in _DOMAIN_PROPERTIES or not result.isalpha():
        return None
    properties = dict(word.partition("=")[::2] for word in reversed(words[1:]))
    value = next(filter(None, map(properties.get, _DOMAIN_PROPERTIES[method])), "")
    # A value that is no domain must not look like an absent one, which DMARC may leave out.
    return Check(method, result, value and (_domain_in(value) or "?"))


def _domain_in(value: str) -> str:
    host = _unquote(value).strip("<>").rpartition("@")[2]
    return normalise_address(host.rstrip(".")) if _HOST.fullmatch(host) else ""


def _unquote(word: str) -> str:
    return _ESCAPE_OR_QUOTE.sub(r"\1", word) if '"' in word else word


def _outside_quotes(word: str) -> str:
    return word.partition('"')[0]
