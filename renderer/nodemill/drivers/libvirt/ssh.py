"""libvirt accepts `known_hosts` in an ssh URI, but hands it only to its libssh and libssh2 transports."""

import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote, unquote


@contextmanager
def with_known_hosts(uri: str) -> Iterator[str]:
    """The URI to open. If need be, its `command` is a script that gives ssh the file."""
    address, _, query = uri.partition("?")
    # Not parse_qsl, because to libvirt a plus is no space.
    parameters = {name: value for name, _, value in (part.partition("=") for part in query.split("&"))}
    if not (address.partition(":")[0].endswith("+ssh") and parameters.get("known_hosts")):
        yield uri
        return
    # ssh splits the option at spaces, and expands percent signs in it.
    path = unquote(parameters.pop("known_hosts")).replace("\\", "\\\\").replace('"', '\\"').replace("%", "%%")
    command = [unquote(parameters.get("command", "ssh")), "-o", f'UserKnownHostsFile="{path}"']
    with TemporaryDirectory(prefix="nodemill-") as folder:
        script = Path(folder, "ssh")
        script.write_text(f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n')
        script.chmod(0o700)
        parameters["command"] = quote(str(script))
        yield f"{address}?{'&'.join(map('='.join, parameters.items()))}"
