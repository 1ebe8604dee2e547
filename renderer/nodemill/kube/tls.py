"""Connections with TLS to a server that a kubeconfig names, also through a proxy."""

import ssl
from typing import Any
from urllib.parse import unquote, urlsplit

import urllib3

from nodemill.common.trees import Map
from nodemill.kube.kubeconfig import Context, file_or_data


def trusting(context: Context, entry: Map, field: str) -> ssl.SSLContext:
    """The authority in that field of the entry, or else those of the system."""
    authority = file_or_data(context, entry, field)
    try:
        tls = ssl.create_default_context(cadata=authority.decode("ascii", errors="ignore") or None)
    except ssl.SSLError:
        context.refuse(f"its {field} is no certificate in PEM")
    tls.verify_flags = ssl.VERIFY_X509_PARTIAL_CHAIN  # and not strict, which older clusters' CAs would fail
    return tls


def pool_manager(context: Context, proxy_url: str | None, tls: ssl.SSLContext, **options: Any) -> urllib3.PoolManager:
    options |= {"ssl_context": tls, "cert_reqs": tls.verify_mode}
    if not proxy_url:
        return urllib3.PoolManager(**options)
    proxy = urlsplit(proxy_url)
    address = proxy.netloc.rpartition("@")[2]
    user, password = unquote(proxy.username or ""), unquote(proxy.password or "")
    if proxy.scheme in ("socks5", "socks5h"):
        from urllib3.contrib.socks import SOCKSProxyManager

        return SOCKSProxyManager(f"socks5h://{address}", user or None, password, **options)  # it resolves names
    if proxy.scheme not in ("http", "https"):
        context.refuse("its proxy's URL has to start with http://, https:// or socks5://")
    login = urllib3.make_headers(proxy_basic_auth=f"{user}:{password}".encode().decode("latin-1")) if user else {}
    return urllib3.ProxyManager(f"{proxy.scheme}://{address}", proxy_headers=login, proxy_ssl_context=tls, **options)
