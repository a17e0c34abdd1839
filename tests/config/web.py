"""An HTTPS server on loopback, and a made-up OAuth provider that runs on it."""

import base64
import hashlib
import json
import ssl
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

import trustme


def server_context(ca_file):
    """A context for a server on loopback. Its authority's certificate is written to the file."""
    authority = trustme.CA()
    authority.cert_pem.write_to_path(ca_file)
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    return context


@contextmanager
def serve(answer, context=None):
    """Yields the base URL. `answer(path, form)` returns the status, headers and body."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            posted = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
            url = urlsplit(self.path)
            status, headers, body = answer(url.path, dict(parse_qsl(posted or url.query)))
            self.send_response(status)
            for name, value in {"Content-Length": len(body.encode()), **headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body.encode())

        do_POST = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        if context:
            server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"{'https' if context else 'http'}://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


class TokenService:
    """Strict where real ones are: PKCE, the client's id and secret, and single-use tokens."""

    CLIENT = {"client_id": "made-up-id", "client_secret": "made-up-secret"}  # noqa: RUF012

    def __init__(self, username):
        self.username = username
        self.lifetime = 3600
        self.rotates = True
        self.errors = []
        self.issued = 0
        self.access_token = self.refresh_token = self.authorized = None

    def __call__(self, path, form):
        if path == "/authorize":
            self.authorized = form
            query = urlencode({"code": "the-code", "state": form["state"]})
            return 302, {"Location": f"{form['redirect_uri']}?{query}"}, ""
        body = {"/device": self._device, "/token": self._token, "/check": self._check}[path](form)
        return 400 if "error" in body else 200, {}, json.dumps(body)

    def _device(self, form):
        assert form["client_id"] == self.CLIENT["client_id"]
        return {
            "device_code": "the-device",
            "user_code": "WXYZ-1234",
            "verification_uri": "https://login.example/device",
            "expires_in": 60,
            "interval": 0,
        }

    def _token(self, form):
        if self.errors:
            return {"error": self.errors.pop(0)}
        if not (self.CLIENT.items() <= form.items() and self._is_granted(form)):
            return {"error": "invalid_grant", "error_description": "Expired or revoked."}
        self.issued += 1
        self.access_token = f"access-{self.issued}"
        answer = {"access_token": self.access_token, "expires_in": self.lifetime}
        if self.rotates or form["grant_type"] != "refresh_token":
            answer["refresh_token"] = self.refresh_token = f"refresh-{self.issued}"
        return answer

    def _is_granted(self, form):
        if form["grant_type"] == "refresh_token":
            return form["refresh_token"] == self.refresh_token
        if form["grant_type"] == "urn:ietf:params:oauth:grant-type:device_code":
            return form["device_code"] == "the-device"
        digest = hashlib.sha256(form["code_verifier"].encode()).digest()
        expected = {
            "code_challenge": base64.urlsafe_b64encode(digest).decode().rstrip("="),
            "code_challenge_method": "S256",
            "redirect_uri": form["redirect_uri"],
        }
        return form["code"] == "the-code" and expected.items() <= self.authorized.items()

    def _check(self, form):
        """What the mail server asks."""
        return {"email": self.username, "active": str(form["token"] == self.access_token).lower()}
