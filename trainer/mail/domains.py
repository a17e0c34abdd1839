"""The registered domain of a host or an address."""

from functools import lru_cache

_SECOND_LEVELS = frozenset(
    ("ac", "co", "com", "edu", "go", "gob", "gov", "ltd", "me", "ne", "net", "nhs", "or", "org")
)


def registered_domain(host: str) -> str:
    """The registered domain of a host name: example.co.uk for mail.example.co.uk.

    A rule of thumb, not the Public Suffix List, whose updates would change stored keys.
    """
    labels = host.rstrip(".").rsplit(".", 3)
    under_country = len(labels) > 2 and len(labels[-1]) == 2 and labels[-2] in _SECOND_LEVELS
    return ".".join(labels[-3 if under_country else -2 :])


@lru_cache(256)
def domain_of(address: str) -> str:
    """The registered domain of an address or a host."""
    return registered_domain(address.rpartition("@")[2])
