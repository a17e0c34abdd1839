"""imapclient and imaplib, made tolerant of real servers. Only this module uses their private parts.

All state belongs to one connection, so each thread can have a connection of its own.
"""

import imaplib
import re
import socket
import ssl
import sys
from collections import Counter, defaultdict
from contextlib import suppress
from functools import partial
from typing import Any

from imapclient import IMAPClient, SocketTimeout, imap_utf7
from imapclient.exceptions import IMAPClientError

from hamkeep.config.providers import Server
from hamkeep.daemon.imap.errors import OutOfStep, Throttled
from hamkeep.daemon.imap.readiness import wait_until_readable
from hamkeep.daemon.imap.replies import Piece, tidy_line
from hamkeep.daemon.imap.trace import Trace

# A command's untagged replies and response codes, by kind.
Replies = defaultdict[str, list[Piece]]

_NEWS = frozenset(("EXISTS", "EXPUNGE", "FETCH"))
_MOST_STRAY_LINES = 20
# What RFC 9051 (appendix E) makes part of IMAP4rev2, so that servers need not list it.
_PART_OF_REV2 = frozenset(("ENABLE", "IDLE", "MOVE", "NAMESPACE", "UIDPLUS"))
_TRY_LATER = re.compile(r"\[(UNAVAILABLE|LIMIT|INUSE)\]|try again later", re.IGNORECASE)
# Yahoo says "try again later" of one broken message too, and finding that one takes ten refusals.
_MOST_TRY_LATERS = 15


class _Stream(imaplib.IMAP4):
    """Tidies each line before imaplib sees it, as imaplib gives up at the first surprise."""

    # The standard library's type stubs are wrong about these.
    tagpre: Any
    file: Any

    def __init__(
        self, server: Server, context: ssl.SSLContext, timeout: float, trace: Trace | None
    ) -> None:
        self._implicit_tls = context if server.security == "tls" else None
        self._trace = trace
        self._follows_literal = self._command_had_literal = False
        super().__init__(server.host, server.port, timeout)

    def _create_socket(self, timeout: float) -> socket.socket:
        plain = socket.create_connection((self.host, self.port), timeout)
        # Some commands are sent in pieces, each of which would wait 40 ms for an ACK.
        plain.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        if self._implicit_tls:
            return self._implicit_tls.wrap_socket(plain, server_hostname=self.host)
        return plain

    def _get_capabilities(self) -> None:
        super()._get_capabilities()  # type: ignore[misc]
        if "IMAP4REV2" in self.capabilities:
            self.capabilities += ("IMAP4",)  # Or imaplib would hang up.

    def send(self, data: Any) -> None:
        self._command_had_literal = False
        if self._trace:
            self._trace.sent(data, is_command=data.startswith(self.tagpre))
        super().send(data)

    def read(self, size: int) -> bytes:
        self._follows_literal = self._command_had_literal = True
        if self._trace:
            self._trace.left_out(size)
        return super().read(size)

    def readline(self) -> bytes:
        for _ in range(_MOST_STRAY_LINES):
            try:
                line = super().readline()
            except self.error as error:
                raise OutOfStep(str(error)) from None
            if not line.endswith(b"\n"):
                return b""  # The server has hung up.
            usable = (
                self._end_of_reply(line) if self._follows_literal else tidy_line(line, self.tagpre)
            )
            self._follows_literal = False
            if self._trace:
                self._trace.received(line, may_be_mail=self._command_had_literal and not usable)
            if usable:
                return usable
            # Skipping on could take the rest of a stranger's message for the server's own words.
            if self._command_had_literal and line.strip():
                raise OutOfStep("a message is not of the length that was announced")
        raise OutOfStep("it is not IMAP")

    def _end_of_reply(self, line: bytes) -> bytes | None:
        rest = line.rstrip()
        is_plausible = not rest or (rest[:1] in b" )" and rest[-1:] in b")}")
        return rest + b"\r\n" if is_plausible else None

    def has_buffered_input(self) -> bool:
        if sys.version_info >= (3, 14):
            # imaplib now has a buffer of its own, and a peek at its file would take bytes from it.
            is_decrypted = isinstance(self.sock, ssl.SSLSocket) and self.sock.pending() > 0
            return is_decrypted or any(self._readbuf)
        timeout = self.sock.gettimeout()
        self.sock.setblocking(False)
        try:
            return bool(self.file.peek(1))
        except (BlockingIOError, ssl.SSLWantReadError):
            return False
        finally:
            self.sock.settimeout(timeout)


class Connection(IMAPClient):  # type: ignore[misc]
    """imapclient's client, and `request` for commands whose replies it reads too strictly."""

    def __init__(
        self,
        server: Server,
        context: ssl.SSLContext,
        timeout: SocketTimeout,
        trace: Trace | None = None,
    ) -> None:
        self._open_stream = partial(_Stream, server, context, timeout.connect, trace)
        self._wire_names: dict[str, bytes] = {}
        self._try_laters: Counter[str] = Counter()
        super().__init__(server.host, server.port, ssl=server.security == "tls", timeout=timeout)
        self.normalise_times = False
        # imapclient has imaplib format every reply for a debug log, mail and passwords included.
        self._imap.debug = 0

    def _create_IMAP4(self) -> _Stream:
        return self._open_stream()

    def has_capability(self, capability: str) -> bool:
        return bool(super().has_capability(capability)) or (
            capability in _PART_OF_REV2 and self._speaks_only_rev2()
        )

    def _speaks_only_rev2(self) -> bool:
        listed = self.capabilities()
        return b"IMAP4REV2" in listed and b"IMAP4REV1" not in listed

    def folder_name(self, wire_name: bytes) -> str:
        """A listed name as text. It goes back to the server as it came, valid or not."""
        name = wire_name.decode(errors="replace")
        if wire_name.isascii() and not self._speaks_only_rev2():
            with suppress(UnicodeError):
                name = imap_utf7.decode(wire_name)
        self._wire_names[name] = wire_name
        return name

    def quote(self, folder: str) -> bytes:
        encode = str.encode if self._speaks_only_rev2() else imap_utf7.encode
        wire_name = self._wire_names.get(folder) or encode(folder)
        return b'"' + re.sub(rb'["\\]', rb"\\\g<0>", wire_name) + b'"'

    # How imapclient's own commands name a folder.
    _normalise_folder = quote

    def request(self, command: str, *arguments: str | bytes, keep: tuple[str, ...] = ()) -> Replies:
        """Returns the replies of the kinds to `keep`. Raises unless the server says OK."""
        self._take(keep)
        self._complete(self._imap._command(*command.split(), *arguments), command)
        return self._take(keep)

    def open(self, folder: str, *, writable: bool) -> Replies:
        """Returns all that the server says. News of the folder before is forgotten."""
        self.forget_news()
        # Otherwise imaplib refuses every command once a folder has turned out to be read-only.
        self._imap.is_readonly = True
        self._imap.state = "AUTH"
        self.request("SELECT" if writable else "EXAMINE", self.quote(folder))
        self._imap.state = "SELECTED"
        return self._take(tuple(self._imap.untagged_responses))

    def has_news(self) -> bool:
        """Whether the server has mentioned a change in the open folder."""
        return not _NEWS.isdisjoint(self._imap.untagged_responses)

    def forget_news(self) -> None:
        self._imap.untagged_responses.clear()

    def wait_for_news(self, seconds: float, *interrupts: int) -> None:
        """IDLE until the server speaks or one of the descriptors is readable.

        imapclient's own fails on news ahead of the "+", misses buffered lines, and spins after a
        hang-up.
        """
        stream, spoke_early = self._imap, False
        tag = stream._command("IDLE")
        while stream._get_response() is not None:
            if stream.tagged_commands[tag]:
                self._complete(tag, "IDLE")
                raise IMAPClientError("IDLE ended before it began")
            stream._check_bye()
            spoke_early = self.has_news()
        if not (spoke_early or stream.has_buffered_input()):
            wait_until_readable([self.socket().fileno(), *interrupts], seconds)
        stream.send(b"DONE\r\n")
        self._complete(tag, "IDLE")

    def _take(self, kinds: tuple[str, ...]) -> Replies:
        stored = self._imap.untagged_responses
        return defaultdict(list, {kind: stored.pop(kind) for kind in kinds if kind in stored})

    def _complete(self, tag: bytes, command: str) -> None:
        status, (text,) = self._imap._get_tagged_response(tag)
        if status == "OK":
            self._try_laters[command] = 0
            return
        reply = f"{status} {text.decode(errors='replace')}"
        self._try_laters[command] += bool(_TRY_LATER.search(reply))
        if self._try_laters[command] >= _MOST_TRY_LATERS:
            self._try_laters.clear()
            raise Throttled(reply)
        raise IMAPClientError(reply)
