"""IDLE without imapclient's `idle_check`, which misses buffered lines and spins after a hang-up."""

import select
import ssl
import sys

from imapclient import IMAPClient

from hamkeep.daemon.imap.errors import CommandRefused, ConnectionLost, translate_errors


def wait_for_news(client: IMAPClient, seconds: float, interrupt: int) -> None:
    """Until the server speaks or `interrupt` is readable. The next look finds out what is new."""
    try:
        with translate_errors("wait for new mail"):
            client.idle()
            if not _has_buffered_input(client):
                select.select([client.socket(), interrupt], [], [], seconds)
            client.idle_done()
    except CommandRefused as error:
        if "b'* " in str(error):
            # News that comes before the "+" leaves imapclient out of step with the server.
            raise ConnectionLost(str(error)) from None
        raise


def _has_buffered_input(client: IMAPClient) -> bool:
    socket = client.socket()
    if sys.version_info >= (3, 14):
        # imaplib now has a buffer of its own, and a peek at its file would take bytes from it.
        is_decrypted = isinstance(socket, ssl.SSLSocket) and socket.pending() > 0
        return is_decrypted or any(client._imap._readbuf)
    timeout = socket.gettimeout()
    socket.setblocking(False)
    try:
        return bool(client._imap.file.peek(1))
    except (BlockingIOError, ssl.SSLWantReadError):
        return False
    finally:
        socket.settimeout(timeout)
