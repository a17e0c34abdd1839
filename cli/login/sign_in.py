"""Taking the user through an OAuth sign-in."""

import os
import select
import sys
import threading
import time
import webbrowser
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import Any

import typer

from hamkeep.config.errors import HamkeepError
from hamkeep.config.oauth.endpoints import Endpoints, endpoints_for
from hamkeep.config.oauth.flows import BrowserFlow, DeviceFlow
from hamkeep.config.oauth.tokens import Tokens, save_tokens
from hamkeep.config.schema import Account
from hamkeep.config.text import printable

PATIENCE_SECONDS = 900


def sign_in(account: Account, state_folder: Path, *, open_browser: bool = True) -> None:
    endpoints = endpoints_for(account)
    if endpoints.device_url:
        tokens = _on_any_device(endpoints, account.username)
    else:
        tokens = _in_a_browser(endpoints, account.username, open_browser)
    save_tokens(tokens, state_folder)


def _on_any_device(endpoints: Endpoints, username: str) -> Tokens:
    flow = DeviceFlow(endpoints)
    typer.echo(
        f"On any device, open {printable(flow.code.url)}\n"
        f"Enter the code {printable(flow.code.user_code)} and sign in as {username}. Waiting...",
        err=True,
    )
    return flow.finish()


def _in_a_browser(endpoints: Endpoints, username: str, open_browser: bool) -> Tokens:
    with _Listener() as listener:
        flow = BrowserFlow(endpoints, username, listener.server_port)
        typer.echo(
            f"Open this address in a browser and sign in as {username}:\n\n{flow.url}\n\n"
            "A browser on another machine ends on a page that does not load.\n"
            "Paste that page's address here. Waiting...",
            err=True,
        )
        if open_browser and _has_desktop():
            threading.Thread(target=webbrowser.open, args=[flow.url], daemon=True).start()
        return flow.finish(_await_answer(flow, listener))


def _has_desktop() -> bool:
    """Without one, `webbrowser` would start a text browser in this very terminal."""
    return sys.platform == "darwin" or bool({"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys())


def _await_answer(flow: BrowserFlow, listener: "_Listener") -> str:
    """Whichever comes first: the browser's request, or its address pasted in."""
    sources: list[Any] = [listener, sys.stdin]
    deadline = time.monotonic() + PATIENCE_SECONDS
    while ready := select.select(sources, [], [], max(0, deadline - time.monotonic()))[0]:
        if listener in ready:
            listener.handle_request()
            if flow.is_answered_by(listener.last_path):
                return listener.last_path
        elif not (line := sys.stdin.readline()):
            sources.remove(sys.stdin)
        elif flow.is_answered_by(line):
            return line.strip()
        elif line.strip():
            typer.echo(f"That is not it. The address begins with {flow.redirect_url}", err=True)
    raise HamkeepError("The sign-in was not finished in time. Try again.")


class _Listener(HTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Page)
        self.last_path = ""


class _Page(BaseHTTPRequestHandler):
    server: _Listener
    timeout = 2  # Browsers open spare connections on which they send nothing.

    def do_GET(self) -> None:
        self.server.last_path = self.path
        self.send_response(200)
        self.send_header("Content-Type", "text/plain")
        self.end_headers()
        self.wfile.write(b"You can close this page and go back to hamkeep.\n")

    def log_message(self, format: str, *args: Any) -> None:
        """The request line holds the authorization code."""
