"""An OIDC issuer on loopback. It takes each refresh token once, and its ID tokens have expired already."""

import contextlib
import json
import threading
from base64 import b64decode, urlsafe_b64encode
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, unquote_plus


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self._answer(200, token_endpoint=f"{self.server.url}/token")

    def do_POST(self):
        issuer, form = self.server, dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        login = b64decode(self.headers.get("Authorization", "").removeprefix("Basic ")).decode()
        if (form["refresh_token"], unquote_plus(login.partition(":")[2])) != (issuer.refresh_token, issuer.secret):
            return self._answer(400, error="invalid_grant")
        issuer.refresh_token += "0"
        claims = urlsafe_b64encode(json.dumps({"exp": len(issuer.refresh_token)}).encode()).decode().rstrip("=")
        issuer.id_token = f"e30.{claims}.e30"
        return self._answer(200, access_token="a", id_token=issuer.id_token, refresh_token=issuer.refresh_token)

    def _answer(self, status, **fields):
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(fields).encode())


@contextlib.contextmanager
def running_issuer(secret):
    with HTTPServer(("127.0.0.1", 0), _Handler) as issuer:
        issuer.url, issuer.secret, issuer.refresh_token = f"http://127.0.0.1:{issuer.server_port}", secret, "hunter0"
        threading.Thread(target=issuer.serve_forever, daemon=True).start()
        try:
            yield issuer
        finally:
            issuer.shutdown()
