"""Runs nodemill and watches its calls to the backend: spy.py LOG KINDS ARGUMENT...

It logs the kind of each call. KINDS is a file of the kinds of write to let pass, and the process kills itself after the
first write of any other. With - for KINDS, all pass.
"""

import contextlib
import os
import re
import signal
import sys
from pathlib import Path

from keystoneauth1.session import Session

from nodemill.cli import main
from nodemill.kube.transport import Transport

_LIBVIRT_WRITES = {
    "virConnect": "createXML defineXML",
    "virDomain": "create destroy resume setAutostart setMetadata shutdown undefineFlags",
    "virNetwork": "update",
    "virStoragePool": "createXML createXMLFrom refresh",
    "virStorageVol": "delete resize upload",
    "virStream": "finish",
}


def watch(owner, method, kind_of):
    original = getattr(owner, method)

    def watched(*arguments, **options):
        result = original(*arguments, **options)
        kind = kind_of(*arguments, **options)
        with open(log, "a") as file:
            file.write(f"{kind}\n")
        if passing is not None and kind not in passing and not kind.startswith("read"):
            os.kill(os.getpid(), signal.SIGKILL)
        return result

    setattr(owner, method, watched)


def kubernetes_kind(transport, method, path, *_, **query):
    resource = path.split("/")[-1 if method == "POST" else -2]  # a POST names no object
    return f"{'read' if method == 'GET' or query.get('dryRun') else method} {resource}"


def request_kind(session, url, method, **_):
    is_read = method == "GET" or "/auth/tokens" in url
    return f"{'read' if is_read else method} {re.sub('[0-9a-f-]{32,}', 'ID', url)}"


if __name__ == "__main__":
    log, kinds, *command = sys.argv[1:]
    passing = None if kinds == "-" else Path(kinds).read_text().splitlines()
    watch(Session, "request", request_kind)
    watch(Transport, "request", kubernetes_kind)
    with contextlib.suppress(ImportError):
        import libvirt

        for name, methods in _LIBVIRT_WRITES.items():
            for method in methods.split():
                watch(getattr(libvirt, name), method, lambda *_, kind=f"{name}.{method}", **__: kind)
    if page_size := os.environ.get("PAGE_SIZE"):
        from nodemill.drivers.openstack import cloud

        cloud.PAGE_SIZE = int(page_size)
    sys.exit(main(command))
