"""A proxy on loopback that watches plain IMAP and breaks it on cue."""

import math
import re
import socket
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

LITERAL = re.compile(rb"\{(\d+)\+?\}\r\n\Z")


@dataclass
class Fault:
    pattern: str
    effect: Callable  # Takes the link and the tag; returns true if the line should still go on.
    nth: int = 1
    times: float = 1
    after: bool = False
    matches: int = 0
    fired: int = 0

    def is_due(self, command):
        if not re.match(self.pattern, command, re.IGNORECASE):
            return False
        self.matches += 1
        return self.nth <= self.matches < self.nth + self.times

    def fire(self, link, tag):
        goes_on = self.effect(link, tag)
        self.fired += 1
        return goes_on


class FaultProxy:
    """Listens on `port` in front of a server, for the length of a `with` block.

    A pattern is matched against the start of a command without its tag, such as "UID MOVE".
    Each `*_at` method returns its `Fault`, whose `fired` shows that it struck, and takes:

    nth: the first match to strike at, counted from now over all connections.
    times: how many matches in a row to strike at; `math.inf` for all.
    after: strike once the server has acted, just ahead of its tagged answer.
    """

    host = "127.0.0.1"

    def __init__(self, server):
        self.upstream = (server.host, server.port)
        self.lock = threading.Lock()
        self.links = set()
        self.heal()
        self.reset_counts()

    def __enter__(self):
        self._listener = socket.create_server((self.host, 0))
        self.port = self._listener.getsockname()[1]
        self._closing = False
        self._acceptor = _in_background(self._accept)
        return self

    def __exit__(self, *_):
        self._closing = True
        socket.create_connection((self.host, self.port)).close()  # Wakes the acceptor.
        self._acceptor.join()
        self._listener.close()
        self.drop_all()

    def drop_at(self, pattern, **when):
        return self.add_fault(pattern, lambda link, _: link.drop(), **when)

    def silence_at(self, pattern, **when):
        """Leave the connection open, but pass nothing more either way."""
        return self.add_fault(pattern, lambda link, _: link.silence(), **when)

    def refuse_at(self, pattern, answer="NO Refused by the proxy", **when):
        return self.add_fault(pattern, lambda link, tag: link.tell(f"{tag} {answer}"), **when)

    def inject_at(self, pattern, line, **when):
        """Send the client an extra line, such as "* 3 EXISTS", and carry on."""
        return self.add_fault(pattern, lambda link, _: link.tell(line) or True, **when)

    def act_at(self, pattern, action, **when):
        """Hold the line while `action(link)` runs, then carry on."""
        return self.add_fault(pattern, lambda link, _: action(link) or True, **when)

    def call_at(self, pattern, hook, *, drop=False, **when):
        """Hold the line while `hook()` runs, then carry on or drop the connection.

        With a hook that kills the client, pass `drop`, or the held command is still obeyed.
        """

        def effect(link, _):
            hook()
            return link.drop() if drop else True

        return self.add_fault(pattern, effect, **when)

    def rewrite(self, pattern, replacement, *, times=math.inf):
        """Apply `re.sub`, on bytes, to each response line. Message contents are left alone."""

        def change(_link, line, literal):
            nonlocal times
            if times > 0 and re.search(pattern, line):
                line, times = re.sub(pattern, replacement, line), times - 1
            return line, literal

        self.edit(change)

    def edit(self, change):
        """Pass each response through `change(link, line, literal)`, which returns the last two."""
        self.edits.append(change)

    def drop_all(self):
        for link in list(self.links):
            link.drop()

    def silence_all(self):
        for link in list(self.links):
            link.silence()

    def heal(self):
        """Forget all faults and rewrites."""
        self.faults = []
        self.edits = []

    def reset_counts(self):
        self.commands = []
        self.bytes_to_client = self.bytes_to_server = 0
        self.peak_connections = self.open_connections

    def count(self, pattern):
        return sum(bool(re.match(pattern, each, re.IGNORECASE)) for each in self.commands)

    @property
    def logins(self):
        """Attempts, whether or not they succeeded."""
        return self.count("LOGIN|AUTHENTICATE")

    @property
    def open_connections(self):
        return len(self.links)

    def add_fault(self, pattern, effect, **when):
        fault = Fault(pattern, effect, **when)
        self.faults.append(fault)
        return fault

    def _accept(self):
        while True:
            client, _ = self._listener.accept()
            if self._closing:
                client.close()
                return
            try:
                link = Link(self, client, socket.create_connection(self.upstream))
            except OSError:
                client.close()
                continue
            self.links.add(link)
            self.peak_connections = max(self.peak_connections, self.open_connections)
            _in_background(link.run)


class Link:
    """One client's connection through the proxy."""

    # Who logged in, the folder that they last opened, and their latest command.
    username = folder = command = None

    def __init__(self, proxy, client, server):
        self._proxy = proxy
        self._client = client
        self._server = server
        self._silent = False
        self._unanswered = {}  # For each tag, the faults that strike at its answer.
        for end in (client, server):
            end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)

    def run(self):
        with self._client, self._server:
            responses = _in_background(self._pass_responses)
            with suppress(OSError), self._client.makefile("rb") as reader:
                while line := reader.readline():
                    self._pass_command(line, reader)
            self.drop()
            responses.join()

    def drop(self):
        self._proxy.links.discard(self)
        for end in (self._client, self._server):
            with suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)

    def silence(self):
        self._silent = True

    def tell(self, line):
        self._to_client(f"{line}\r\n".encode())

    def _pass_command(self, line, reader):
        tag, _, command = line.decode(errors="replace").rstrip().partition(" ")
        # DONE and the answers to a login challenge have no tag.
        if command and not self._admit(tag, command):
            return
        self._to_server(line)
        # A literal follows only if the server has not turned the command down meanwhile.
        while (literal := LITERAL.search(line)) and reader.peek(1) and tag in self._unanswered:
            content = reader.read(int(literal[1]))
            line = reader.readline()
            self._to_server(content + line)

    def _admit(self, tag, command):
        self.command = command
        if named := re.match(r'(LOGIN|SELECT|EXAMINE) ("[^"]*"|\S+)', command, re.IGNORECASE):
            setattr(self, "username" if named[1] == "LOGIN" else "folder", named[2].strip('"'))
        with self._proxy.lock:
            self._proxy.commands.append(command)
            due = [fault for fault in self._proxy.faults if fault.is_due(command)]
        self._unanswered[tag] = [fault for fault in due if fault.after]
        return all(fault.fire(self, tag) for fault in due if not fault.after)

    def _pass_responses(self):
        with suppress(OSError), self._server.makefile("rb") as reader:
            while line := reader.readline():
                tag = line.partition(b" ")[0].decode(errors="replace")
                if all(fault.fire(self, tag) for fault in self._unanswered.pop(tag, [])):
                    self._pass_response(line, reader)
        if not self._silent:
            self.drop()

    def _pass_response(self, line, reader):
        literal = reader.read(int(size[1])) if (size := LITERAL.search(line)) else b""
        for change in self._proxy.edits:
            line, literal = change(self, line, literal)
        self._to_client(line + literal)

    def _to_client(self, data):
        if not self._silent:
            with self._proxy.lock:
                self._proxy.bytes_to_client += len(data)
            self._client.sendall(data)

    def _to_server(self, data):
        if not self._silent:
            with self._proxy.lock:
                self._proxy.bytes_to_server += len(data)
            self._server.sendall(data)


def _in_background(work):
    thread = threading.Thread(target=work, daemon=True)
    thread.start()
    return thread
