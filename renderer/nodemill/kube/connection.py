"""A connection to an API server, with the TLS settings, the proxy and the login of its kubeconfig."""

import ssl
import threading
from tempfile import NamedTemporaryFile
from typing import Any
from urllib.parse import urlsplit

import urllib3

from nodemill.kube.credentials import Credentials, Login, impersonation_headers
from nodemill.kube.kubeconfig import Access, load_context, unquoted_errors
from nodemill.kube.proxies import proxy_for
from nodemill.kube.tls import pool_manager, trusting

_MOST_CONNECTIONS = 32


class Connection:
    def __init__(self, access: Access) -> None:
        self._context = context = load_context(access)
        self._pools: dict[bytes, urllib3.PoolManager] = {}  # by client certificate
        self._opening = threading.Lock()
        with unquoted_errors(context.source):
            server = context.cluster["server"].rstrip("/")
            url = urlsplit(server if "://" in server else f"http://{server}")
            self.server: str = url._replace(netloc=url.netloc.rpartition("@")[2]).geturl()
            self._proxy = context.cluster.get("proxy-url") or proxy_for(url)
            self._impersonation = list(impersonation_headers(context.user))
            self._login = Login(context) if url.scheme == "https" else None  # no credentials in the clear
        self._prepare({})

    def request(self, method: str, path: str, headers: dict[str, str], **options: Any) -> Any:
        pool, all_headers, credentials = self._prepare(headers)
        response = pool.request(method, self.server + path, headers=all_headers, **options)
        if response.status == 401 and self._login:
            self._login.was_refused(credentials)
        return response

    def _prepare(self, given: dict[str, str]) -> tuple[urllib3.PoolManager, urllib3.HTTPHeaderDict, Credentials]:
        headers = urllib3.HTTPHeaderDict(given)
        with self._opening, unquoted_errors(self._context.source):
            credentials = self._login.credentials() if self._login else Credentials()
            for name, value in (*self._impersonation, ("Authorization", credentials.authorization)):
                if not value.isprintable():
                    self._context.refuse(f"its text for the header {name} has a line break or a control character")
                if value:
                    headers.add(name, value.encode().decode("latin-1"))  # so that it is sent as UTF-8
            if credentials.certificate not in self._pools:
                self._pools = {credentials.certificate: self._open(credentials.certificate)}
            return self._pools[credentials.certificate], headers, credentials

    def _open(self, certificate: bytes) -> urllib3.PoolManager:
        tls, name = self._tls(certificate), self._context.cluster.get("tls-server-name")
        return pool_manager(self._context, self._proxy, tls, maxsize=_MOST_CONNECTIONS, server_hostname=name)

    def _tls(self, certificate: bytes) -> ssl.SSLContext:
        context = self._context
        tls = trusting(context, context.cluster, "certificate-authority")
        if context.cluster.get("insecure-skip-tls-verify") is True:
            tls.check_hostname, tls.verify_mode = False, ssl.CERT_NONE
            urllib3.disable_warnings(urllib3.exceptions.InsecureRequestWarning)
        if certificate:
            with NamedTemporaryFile(buffering=0) as file:  # ssl reads a key from nothing else
                file.write(certificate)
                try:
                    tls.load_cert_chain(file.name, password="")
                except ssl.SSLError:
                    context.refuse("its client certificate and key are no pair in PEM")
        return tls
