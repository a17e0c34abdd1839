"""One spelling for each address and domain, so that they can be compared as text."""

import unicodedata

_MAX_DOMAIN_CHARS = 253


def normalise_address(address_or_domain: str) -> str:
    """In lower case, with an international domain in the xn-- form that mail servers use."""
    if address_or_domain.isascii():
        return address_or_domain.lower()
    local, at, domain = unicodedata.normalize("NFC", address_or_domain.lower()).rpartition("@")
    return local + at + _to_ascii(domain)


def _to_ascii(domain: str) -> str:
    """What is no valid domain stays as it is."""
    import idna

    if domain.isascii() or len(domain) > _MAX_DOMAIN_CHARS:
        return domain
    try:
        return idna.encode(domain, uts46=True).decode()
    except UnicodeError:
        return domain
