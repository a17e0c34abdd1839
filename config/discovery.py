"""Finding the IMAP server that belongs to an address."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any
from xml.etree import ElementTree

import dns.exception
import dns.resolver
import requests
from pydantic import TypeAdapter

from hamkeep.config.providers import Server, domain_of, provider_for, provider_for_mx
from hamkeep.config.values import Host, Port, Security

TIMEOUT_SECONDS = 5
MAX_AUTOCONFIG_BYTES = 200_000
_SOCKET_TYPES: dict[str, Security] = {"SSL": "tls", "STARTTLS": "starttls"}
_SERVICES: dict[str, Security] = {"_imaps._tcp": "tls", "_imap._tcp": "starttls"}


@dataclass(frozen=True)
class Found:
    server: Server
    username: str
    source: str
    authenticated: bool
    """False if only DNS says so: anyone on the path could have forged that."""


def fetch_https(url: str) -> bytes:
    """Empty on any failure."""
    try:
        with requests.Session() as session:
            del session.adapters["http://"]  # So that no redirect leads off TLS.
            with session.get(url, timeout=TIMEOUT_SECONDS, stream=True) as response:
                response.raise_for_status()
                return next(response.iter_content(MAX_AUTOCONFIG_BYTES), b"")
    except (requests.RequestException, ValueError):
        return b""


def query_dns(name: str, kind: str) -> list[Any]:
    """Empty on any failure."""
    try:
        return list(dns.resolver.resolve(f"{name}.", kind, lifetime=TIMEOUT_SECONDS))
    except dns.exception.DNSException:
        return []


@dataclass(frozen=True)
class Discovery:
    fetch: Callable[[str], bytes] = fetch_https
    query: Callable[[str, str], list[Any]] = query_dns

    def find(self, address: str) -> Found | None:
        """Asks no more than it needs to, and the sources that can be trusted first."""
        for source in (self._preset, self._autoconfig, self._mx, self._srv):
            if found := next(source(address), None):
                return found
        return None

    def _preset(self, address: str) -> Iterator[Found]:
        if provider := provider_for(address, None):
            yield Found(provider.imap, address, f"the preset for {provider.name}", True)

    def _autoconfig(self, address: str) -> Iterator[Found]:
        domain = domain_of(address)
        for site in (f"autoconfig.{domain}", f"{domain}/.well-known/autoconfig"):
            yield from _read_autoconfig(self.fetch(f"https://{site}/mail/config-v1.1.xml"), address)

    def _mx(self, address: str) -> Iterator[Found]:
        records = self.query(domain_of(address), "MX")
        # A backup exchanger says nothing of where the mailbox is.
        if first := min(records, key=lambda record: record.preference, default=None):
            exchanger = first.exchange.to_text(omit_final_dot=True).lower()
            if provider := provider_for_mx(exchanger):
                source = f"the domain's MX record, which points to {provider.name}"
                yield Found(provider.imap, address, source, False)

    def _srv(self, address: str) -> Iterator[Found]:
        for service, security in _SERVICES.items():
            records = self.query(f"{service}.{domain_of(address)}", "SRV")
            for record in sorted(records, key=lambda record: (record.priority, -record.weight)):
                if server := _checked(record.target.to_text(), record.port, security):
                    yield Found(server, address, "the domain's SRV record", False)


def _read_autoconfig(xml: bytes, address: str) -> list[Found]:
    """The encrypted IMAP servers in a file of Thunderbird's autoconfig format, TLS first."""
    try:
        root = ElementTree.fromstring(xml)
    except (ElementTree.ParseError, LookupError, ValueError):
        return []
    found = []
    for entry in root.iterfind("emailProvider/incomingServer[@type='imap']"):
        host, port, socket_type, username = (
            _fill_in(entry.findtext(tag, ""), address)
            for tag in ("hostname", "port", "socketType", "username")
        )
        security = _SOCKET_TYPES.get(socket_type.upper())
        if security and (server := _checked(host, port, security)):
            login = username if username and username.isprintable() else address
            found.append(Found(server, login, "the domain's autoconfig file", True))
    return sorted(found, key=lambda each: each.server.security != "tls")


def _fill_in(template: str, address: str) -> str:
    return (
        template.strip()
        .replace("%EMAILADDRESS%", address)
        .replace("%EMAILLOCALPART%", address.rpartition("@")[0])
        .replace("%EMAILDOMAIN%", domain_of(address))
    )


def _checked(host: str, port: str | int, security: Security) -> Server | None:
    try:
        place: tuple[str, int] = TypeAdapter(tuple[Host, Port]).validate_python((host, port))
    except ValueError:
        return None
    return Server(*place, security)
