"""An IMAP server inside this process. It listens on loopback and keeps its mail in memory."""

import asyncio
from argparse import Namespace
from concurrent.futures import Future
from threading import Thread
from typing import Self

from proxyprotocol.sock import SocketInfoLocal
from pymap.backend.dict import Config, Login
from pymap.concurrent import Subsystem
from pymap.imap import IMAPServer
from pymap.user import UserMetadata
from pysasl.hashing import Cleartext

HOST = "127.0.0.1"


class EmbeddedServer:
    """Serves plain IMAP on `host` and `port` for the length of a `with` block.

    Only pymap's IMAP service is started, not its admin or managesieve services.
    """

    host = HOST
    port: int

    def __init__(self) -> None:
        self._login = Login(_Settings())

    def add_user(self, username: str, password: str) -> None:
        """Create an account with an empty inbox, or change the password of one that exists."""
        self._login.users_dict[username] = UserMetadata(
            self._login.config, username, password=password
        )

    def __enter__(self) -> Self:
        listening: Future[int] = Future()
        self._thread = Thread(target=asyncio.run, args=[self._serve(listening)], daemon=True)
        self._thread.start()
        self.port = listening.result()
        return self

    def __exit__(self, *_: object) -> None:
        self._loop.call_soon_threadsafe(self._stopping.set)
        self._thread.join()

    async def _serve(self, listening: Future[int]) -> None:
        self._loop = asyncio.get_running_loop()
        self._stopping = asyncio.Event()
        self._sessions: dict[asyncio.Task[None], asyncio.StreamWriter] = {}
        try:
            listener = await asyncio.start_server(self._accept, HOST, 0)
        except OSError as error:
            listening.set_exception(error)
            return
        listening.set_result(listener.sockets[0].getsockname()[1])
        await self._stopping.wait()
        listener.close()
        for writer in self._sessions.values():
            writer.transport.abort()
        await asyncio.gather(*self._sessions, return_exceptions=True)

    def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        imap = IMAPServer(self._login, self._login.config)
        session = asyncio.create_task(imap(reader, writer, SocketInfoLocal(writer)))
        self._sessions[session] = writer
        session.add_done_callback(self._sessions.pop)


class _Settings(Config):
    def __init__(self) -> None:
        super().__init__(
            Namespace(proxy_protocol=None),
            host=HOST,
            port=0,
            tls_enabled=False,
            hash_context=Cleartext(),
            cpu_subsystem=Subsystem.for_asyncio(),
            invalid_user_sleep=0,
            demo_data=False,
            demo_user="",
            demo_password="",
        )

    @property
    def greeting(self) -> bytes:
        # pymap's own greeting looks this machine up in the DNS, which can stall when offline.
        return b"Ready"
