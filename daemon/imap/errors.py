"""The many errors of imapclient, imaplib and sockets, as the few that call for different acts."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from imapclient import exceptions

from hamkeep.config.errors import HamkeepError
from hamkeep.config.text import printable
from hamkeep.daemon.records.times import HOUR

_THROTTLED = re.compile(
    r"is throttled|\[THROTTLED\]|rate limit|bandwidth limit|too many (commands|requests)", re.I
)
_BACKOFF = re.compile(r"backoff time:? *(\d{1,12}) *milliseconds", re.I)
_LONGEST_BACKOFF = 6 * HOUR
# BAD, as imaplib and `Connection.request` word it, or a NO that means the same.
_UNSUPPORTED = re.compile(
    r"^BAD\b|command error: BAD|not (supported|implemented)|(unknown|unsupported) command", re.I
)


class CommandRefused(HamkeepError):
    """One command was turned down, or its answer made no sense. The connection is still good."""


class CommandUnsupported(CommandRefused):
    """The server does not know the command, so it has not carried out any part of it."""


class ConnectionLost(HamkeepError):
    """The connection is of no further use."""


class Throttled(ConnectionLost):
    """The server wants to be left alone for a while: for `seconds`, if it has said how long."""

    def __init__(self, reply: str, seconds: float | None = None) -> None:
        super().__init__(
            f"the server asks for a pause ({printable(reply)}). Mail waits in the inbox until then."
        )
        self.seconds = seconds


class MailboxUnreachable(ConnectionLost):
    """Microsoft's servers accept the login first, and only then look for the mailbox."""

    def __init__(self) -> None:
        super().__init__(
            'the server accepts the login but does not open the mailbox ("User is authenticated '
            'but not connected"). Usually the sign-in was for another user than `username`: run '
            "`hamkeep login`, and sign in as the mailbox's owner. Otherwise check that IMAP is "
            "enabled for the mailbox, which may take an administrator. It also happens for a "
            "while when too many programs are connected."
        )


class DownloadBrokeOff(ConnectionLost):
    """Perhaps over one message, which has been put off. A new connection will get further."""


class OutOfStep(exceptions.IMAPClientAbortError):  # type: ignore[misc]
    """It is no longer clear where one reply ends and the next begins."""


def account_trouble(reply: str) -> ConnectionLost | None:
    """What a refusal says about the whole account, if it is not just about one command."""
    if backoff := _BACKOFF.search(reply):
        return Throttled(reply, min(int(backoff[1]) / 1000, _LONGEST_BACKOFF))
    if _THROTTLED.search(reply):
        return Throttled(reply)
    return MailboxUnreachable() if "authenticated but not connected" in reply.lower() else None


@contextmanager
def translate_errors(action: str) -> Iterator[None]:
    try:
        yield
    except (exceptions.IMAPClientError, OSError, ValueError) as error:
        raise account_trouble(str(error)) or _translate(error, action) from None


def _translate(error: Exception, action: str) -> HamkeepError:
    cause = printable(str(error))
    not_understood = f"could not understand the server's answer when trying to {action}: {cause}"
    if isinstance(error, OutOfStep):
        return ConnectionLost(not_understood)
    if isinstance(error, exceptions.IMAPClientAbortError | OSError):
        return ConnectionLost(f"lost the connection while trying to {action}: {cause}")
    if isinstance(error, exceptions.ProtocolError | ValueError):
        return CommandRefused(not_understood)
    kind = CommandUnsupported if _UNSUPPORTED.search(cause) else CommandRefused
    return kind(f"the server refused to {action}: {cause}")
