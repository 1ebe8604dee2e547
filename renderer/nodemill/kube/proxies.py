"""The proxy that the environment names for a server. Go's rules differ from Python's, and kubectl has Go's."""

import os
import re
from contextlib import suppress
from ipaddress import ip_address, ip_network
from urllib.parse import SplitResult


def proxy_for(server: SplitResult) -> str:
    proxy, host = _variable(f"{server.scheme}_proxy"), server.hostname or ""
    port = server.port or (443 if server.scheme == "https" else 80)
    exceptions = filter(None, (entry.strip() for entry in _variable("no_proxy").lower().split(",")))
    if not proxy or _is_loopback(host) or any(_matches(entry, host, port) for entry in exceptions):
        return ""
    return proxy if "://" in proxy else f"http://{proxy}"


def _variable(name: str) -> str:
    return os.environ.get(name.upper()) or os.environ.get(name, "")


def _is_loopback(host: str) -> bool:
    return host == "localhost" or _is_in(host, "127.0.0.0/8") or _is_in(host, "::1")


def _matches(entry: str, host: str, port: int) -> bool:
    """`example.org` is that host and all under it, and `.example.org` only those under it."""
    if with_port := re.fullmatch(r"(?:\[(.+)\]|([^:]+)):([0-9]+)", entry):
        return int(with_port[3]) == port and _matches(with_port[1] or with_port[2], host, port)
    domain = entry.removeprefix("*.").removeprefix(".")
    return (
        entry in ("*", host) or _is_in(host, entry) or (host.endswith(f".{domain}") and not _is_in(host, "0.0.0.0/0"))
    )


def _is_in(host: str, network: str) -> bool:
    with suppress(ValueError):
        return ip_address(host) in ip_network(network, strict=False)
    return False
