"""Another project's chart, in a chart repository and in an OCI registry on loopback."""

import contextlib
import functools
import shutil
import socket
import subprocess
import threading
from dataclasses import dataclass
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

from tests.support.certificates import self_signed
from tests.support.engines import ROOT, run_helm
from tests.support.proxy import running_tls_proxy
from tools.binaries import binary
from tools.control_plane import free_ports, wait_until

CLUSTER_CHART = ROOT / "tests/data/cluster-chart"
# By version, a number in its defaults. A change to that replaces the control plane.
_VERSIONS = {"1.0.0": 7, "1.0.1": 7, "1.1.0": 30}


@dataclass(frozen=True)
class ChartServers:
    repository: str
    registry: str
    requests: list[str]  # that the repository has had


@contextlib.contextmanager
def serving(handler):
    """Gives the server's URL."""
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,)).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


@contextlib.contextmanager
def published_charts(folder):
    requests = []

    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            requests.append(self.path)

    with serving(functools.partial(Handler, directory=folder)) as repository, running_registry() as registry:
        for version, days in _VERSIONS.items():
            values = shutil.copytree(CLUSTER_CHART, folder / version) / "values.yaml"
            values.write_text(values.read_text().replace("7", str(days)))
            _helm("package", values.parent, f"--version={version}", f"--destination={folder}")
            _helm("push", folder / f"cluster-{version}.tgz", registry, "--plain-http")
        _helm("repo", "index", folder)
        yield ChartServers(repository, registry, requests)


@contextlib.contextmanager
def registry_with_tls(folder):
    """Gives its host and port, and the file of its certificate."""
    certificate = folder / "registry.pem"
    certificate.write_text("".join(self_signed("registry", "localhost")))
    with running_registry() as url, running_tls_proxy(urlsplit(url).port, certificate) as proxy:
        yield f"localhost:{proxy.server_address[1]}", certificate


@contextlib.contextmanager
def running_registry():
    (port,) = free_ports(1)

    def is_listening():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    command = [binary("crane"), "registry", "serve", f"--address=127.0.0.1:{port}"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as server:
        try:
            wait_until(is_listening, "the registry listens")
            yield f"oci://127.0.0.1:{port}/charts"
        finally:
            server.kill()


def _helm(*arguments):
    result = run_helm("helm4", *arguments)
    assert result.status == 0, result.err
