"""From an account's settings to the server that they mean."""

import functools
import socket
import ssl
import time
from pathlib import Path

from hamkeep.config.credentials import readable_copy
from hamkeep.config.errors import HamkeepError, UsageError
from hamkeep.config.providers import Server, provider_for
from hamkeep.config.schema import Account, Smtp
from hamkeep.config.values import Security

_IMAP_PORTS: dict[Security, int] = {"tls": 993, "starttls": 143, "none": 143}
_SMTP_PORTS: dict[Security, int] = {"starttls": 587, "tls": 465, "none": 25}
# A change to the system's certificates takes effect within this time.
_TRUST_SECONDS = 600


def imap_server(account: Account) -> Server:
    if provider := provider_for(account.username, account.host):
        return _adjusted(provider.imap, account, _IMAP_PORTS)
    if account.host:
        return _adjusted(Server(account.host), account, _IMAP_PORTS)
    return _adjusted(_discovered(account.username), account, _IMAP_PORTS)


@functools.cache
def _discovered(address: str) -> Server:
    """No user is there to check the host, so one that only DNS suggests is refused."""
    from hamkeep.config.discovery import Discovery  # Its HTTP and DNS libraries are large.

    found = Discovery().find(address)
    if found is None:
        raise HamkeepError(
            f"No IMAP server was found for {address}. Check the network, or add `host` to the "
            "account."
        )
    if not found.authenticated:
        # Not a UsageError: the domain's autoconfig site may only be down for now.
        raise HamkeepError(
            f"The server of {address} may be {found.server}, going by {found.source}. DNS can be "
            f"forged, so no password was sent. If that is right, add `host: {found.server.host}` "
            f"and `port: {found.server.port}` to the account."
        )
    return found.server


def smtp_server(smtp: Smtp) -> Server:
    return _adjusted(Server(smtp.host, 587, "starttls"), smtp, _SMTP_PORTS)


def _adjusted(usual: Server, settings: Account | Smtp, ports: dict[Security, int]) -> Server:
    """Fills in the port from `security`, or the reverse. No port ever turns encryption off."""
    security = usual.security
    if "security" in settings.model_fields_set:
        security = settings.security
    elif settings.port in (ports["tls"], ports["starttls"]):
        security = "tls" if settings.port == ports["tls"] else "starttls"
    usual_port = usual.port if security == usual.security else ports[security]
    return Server(usual.host, settings.port or usual_port, security)


def tls_context(ca_file: Path | None) -> ssl.SSLContext:
    """Always verifies the certificate and the host name."""
    if ca_file is None:
        return _system_context(ssl.get_default_verify_paths(), int(time.time() // _TRUST_SECONDS))
    try:
        context = ssl.create_default_context(cafile=readable_copy(ca_file))
    except OSError as error:
        cause = "it holds no PEM certificate" if isinstance(error, ssl.SSLError) else error.strerror
        raise UsageError(f"Cannot use the ca_file {ca_file}: {cause}.") from None
    # Home-made certificates seldom meet the strict profile that Python 3.13 turns on.
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
    return context


@functools.lru_cache(1)
def _system_context(_paths: object, _period: int) -> ssl.SSLContext:
    """Loading the system's certificates is slow, so connections share them for a while."""
    return ssl.create_default_context()


def network_fault(error: OSError, server: Server) -> str:
    """Why a server could not be reached, and what to do."""
    if isinstance(error, ssl.SSLCertVerificationError):
        return (
            f"The certificate of {server} cannot be trusted: {error.verify_message.rstrip('.')}. "
            "Check `host`; for a self-signed server, name its certificate in `ca_file`."
        )
    if isinstance(error, ssl.SSLError) and not isinstance(error, ssl.SSLEOFError):
        return (
            f"No TLS connection to {server} could be made ({error.reason}). Check `port` and "
            "`security`: the port may expect starttls."
        )
    if isinstance(error, socket.gaierror):
        return f"The host {server.host} was not found. Check its spelling and the network."
    if isinstance(error, TimeoutError):
        return f"{server} did not answer in time. Check the network, `port` and `security`."
    cause = error.strerror or "the connection was closed"
    return f"Cannot reach {server}: {cause}. Check `host` and `port`, and that the server is up."
