"""Proxies on loopback that lead every connection to one port: one speaks HTTP CONNECT and SOCKS5, and one TLS."""

import contextlib
import select
import socket
import socketserver
import ssl
import threading
from base64 import b64decode
from http.client import parse_headers


def _relay(client, port):
    with socket.create_connection(("127.0.0.1", port)) as upstream, contextlib.suppress(OSError):
        other = {upstream: client, client: upstream}
        while data := (ready := select.select(list(other), [], [])[0][0]).recv(65536):
            other[ready].sendall(data)


class _Tunnel(socketserver.StreamRequestHandler):
    rbufsize = 0

    def handle(self):
        first = self.rfile.read(1)
        host, login = self._socks() if first == b"\x05" else self._connect()
        self.server.seen.add((host, login))
        _relay(self.connection, self.server.target)

    def _connect(self):
        host = self.rfile.readline().split()[1].decode().rpartition(":")[0]
        headers = parse_headers(self.rfile)
        self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
        return host, b64decode(headers.get("Proxy-Authorization", "").removeprefix("Basic ")).decode()

    def _socks(self):
        has_login, login = 2 in self._counted(), ""
        self.wfile.write(bytes([5, 2 * has_login]))
        if has_login:
            self.rfile.read(1)
            login = f"{self._counted().decode()}:{self._counted().decode()}"
            self.wfile.write(b"\x01\x00")
        is_name = self.rfile.read(4)[3] == 3
        host = self._counted().decode() if is_name else socket.inet_ntoa(self.rfile.read(4))
        self.rfile.read(2)
        self.wfile.write(b"\x05\x00\x00\x01" + bytes(6))
        return host, login

    def _counted(self):
        return self.rfile.read(self.rfile.read(1)[0])


def running_proxy(target):
    """Its `seen` has the host and the login of each tunnel."""
    return _serving(_Tunnel, target)


def running_tls_proxy(target, certificate):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate)

    def decrypt(connection, *_):
        with context.wrap_socket(connection, server_side=True) as client:
            _relay(client, target)

    return _serving(decrypt, target)


@contextlib.contextmanager
def _serving(handler, target):
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), handler) as server:
        server.daemon_threads, server.target, server.seen = True, target, set()
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()
