"""A real SMTP server on loopback that asks for TLS and a login."""

import base64
import socket
from contextlib import contextmanager

from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from tests.config.web import server_context


class Postbox:
    def __init__(self, username, secret):
        self.username, self.secret = username, secret
        self.received = []
        self.logins = 0

    def check_password(self, server, session, envelope, mechanism, given):
        self.logins += 1
        right = (given.login.decode(), given.password.decode()) == (self.username, self.secret)
        return AuthResult(success=right, handled=False)

    async def auth_XOAUTH2(self, server, args):
        expected = f"user={self.username}\1auth=Bearer {self.secret}\1\1".encode()
        if await server.challenge_auth("") == expected:
            return AuthResult(success=True)
        await server.challenge_auth(base64.b64encode(b'{"status":"401"}'), encode_to_b64=False)
        return AuthResult(success=False, handled=False)

    async def handle_DATA(self, server, session, envelope):
        if not session.authenticated:
            return "530 Log in first"
        if "nobody@example.org" in envelope.rcpt_tos:
            return "550 No such mailbox"
        self.received.append(envelope)
        return "250 OK"


@contextmanager
def smtp_server(postbox, ca_file, security="starttls", without=()):
    """Yields the settings for `report.smtp`."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    encryption = {"starttls": "tls_context", "tls": "ssl_context"}[security]
    controller = Controller(
        postbox,
        hostname="127.0.0.1",
        port=port,
        server_hostname="localhost",
        authenticator=postbox.check_password,
        auth_require_tls=security == "starttls",
        auth_exclude_mechanism=without,
        **{encryption: server_context(ca_file)},
    )
    controller.start()
    try:
        yield {"host": "127.0.0.1", "port": port, "security": security, "ca_file": ca_file}
    finally:
        controller.stop()
