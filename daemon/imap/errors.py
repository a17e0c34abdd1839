"""The many errors of imapclient, imaplib and sockets, as the two that call for different acts."""

from collections.abc import Iterator
from contextlib import contextmanager

from imapclient import exceptions

from hamkeep.config.errors import HamkeepError
from hamkeep.config.text import printable


class ConnectionLost(HamkeepError):
    """The connection is of no further use."""


class CommandRefused(HamkeepError):
    """The server said no to one command."""


@contextmanager
def translate_errors(action: str) -> Iterator[None]:
    try:
        yield
    except exceptions.IMAPClientReadOnlyError:
        raise CommandRefused(f"the server refused to {action}: the folder is read-only") from None
    except (
        exceptions.IMAPClientAbortError,
        exceptions.ProtocolError,
        OSError,
        ValueError,
    ) as error:
        cause = printable(str(error))
        raise ConnectionLost(f"lost the connection while trying to {action}: {cause}") from None
    except exceptions.IMAPClientError as error:
        raise CommandRefused(f"the server refused to {action}: {printable(str(error))}") from None
