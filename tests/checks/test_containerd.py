"""The real containerd pulls with our files and commands. A proxy leads every registry's name to one on loopback."""

import contextlib
import gzip
import json
import os
import ssl
import subprocess
import tempfile
import threading
from base64 import b64decode
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from tests.support.certificates import self_signed
from tests.support.debian import unpacked
from tests.support.engines import RENDERER, one_group, run_program
from tests.support.proxy import running_proxy
from tools.control_plane import wait_until

pytestmark = [pytest.mark.server, pytest.mark.skipif(os.geteuid() != 0, reason="containerd needs root")]

HUB, CACHE = "registry-1.docker.io", "cache.invalid"
CERTIFICATE, KEY = self_signed("registry", HUB, CACHE)
MANIFEST_TYPE = "application/vnd.oci.image.manifest.v1+json"
CONFIGURATION = """\
version = 2
root = "{0}/root"
state = "{0}/state"
disabled_plugins = ["io.containerd.internal.v1.opt"]
[grpc]
  address = "{0}/socket"
[plugins."io.containerd.grpc.v1.cri".cni]
  conf_dir = "{0}/cni"
[plugins."io.containerd.grpc.v1.cri".containerd]
  snapshotter = "native"
"""


def image():
    """Its manifest and blobs, by the last step of their path."""
    parts = {}

    def stored(content, kind):
        parts[digest := f"sha256:{sha256(content).hexdigest()}"] = content
        return {"mediaType": f"application/vnd.oci.image.{kind}", "digest": digest, "size": len(content)}

    files = {"type": "layers", "diff_ids": [f"sha256:{sha256(bytes(1024)).hexdigest()}"]}
    config = stored(json.dumps({"rootfs": files}).encode(), "config.v1+json")
    layer = stored(gzip.compress(bytes(1024)), "layer.v1.tar+gzip")
    parts["latest"] = json.dumps({"schemaVersion": 2, "config": config, "layers": [layer]}).encode()
    stored(parts["latest"], "manifest.v1+json")
    return parts


class Registry(BaseHTTPRequestHandler):
    """The hub wants a login, and the cache none."""

    parts = image()

    def do_GET(self):
        host, path = self.headers["Host"], self.path.partition("?")[0]
        content = self.parts.get(path.rpartition("/")[2], b"") if path.startswith("/v2/") else b""
        is_let_in = host == CACHE or b64decode(self.headers.get("Authorization", "Basic ")[6:]) == b'ops:p"w'
        self.send_response(401 if not is_let_in else 200 if content else 404)
        self.send_header("WWW-Authenticate", 'Basic realm="hub"')
        self.send_header("Content-Type", MANIFEST_TYPE)
        self.send_header("Content-Length", len(content))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(content)
        if is_let_in and content and "/blobs/" in path:
            self.server.sources.add(host + path.partition("/library/")[0])

    do_HEAD = do_GET  # noqa: N815


@contextlib.contextmanager
def running_registry(folder):
    (folder / "server.pem").write_text(CERTIFICATE + KEY)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(folder / "server.pem")
    with ThreadingHTTPServer(("127.0.0.1", 0), Registry) as server, running_proxy(server.server_port) as proxy:
        server.socket, server.sources = tls.wrap_socket(server.socket, server_side=True), set()
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server, "{}:{}".format(*proxy.server_address)
        server.shutdown()


def set_up(rendered, folder, programs):
    """As a machine would, but under `folder`."""
    (folder / "config.toml").write_text(CONFIGURATION.format(folder))
    for file in rendered.kubeadm()["files"]:
        path = Path(file["path"].replace("/etc/containerd", str(folder)).replace("/usr/local/share", str(folder)))
        assert path.is_relative_to(folder)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(file.get("content") or b64decode(rendered.one("Secret")["data"]["auth.toml"]).decode())
    script = "\n".join(rendered.kubeadm()["preKubeadmCommands"]).replace("/etc/containerd", str(folder))
    prelude = "set -e; systemctl() { :; }; update-ca-certificates() { :; }\n"
    result = run_program("bash", "-c", prelude + script, env={"PATH": f"{programs}:{os.environ['PATH']}"})
    assert result.status == 0, result.err


def pull(socket, name):
    """Through the CRI, as the kubelet does. Gives None while containerd is not there, and then whether it worked."""
    spec = bytes([10, len(name) + 2, 10, len(name)]) + name.encode()
    headers = ["-H", "Content-Type: application/grpc", "-H", "TE: trailers"]
    command = ["curl", "-si", "--http2-prior-knowledge", "--noproxy", "*", "--unix-socket", socket, *headers]
    url = "http://localhost/runtime.v1.ImageService/PullImage"
    done = subprocess.run(
        [*command, "--data-binary", "@-", url], input=len(spec).to_bytes(5) + spec, capture_output=True
    )
    return None if not done.stdout or b"not initialized" in done.stdout else [b"sha256:" in done.stdout[-120:]]


LOGIN = {"username": "ops", "password": 'p"w'}


@pytest.mark.parametrize(
    ("values", "source", "warning"),
    [
        ({"registryMirrors": {"docker.io": [f"https://{CACHE}/v2/hub"]}}, f"{CACHE}/v2/hub", ""),
        ({"registryMirrors": {"docker.io": [{"url": f"https://{CACHE}", "overridePath": False}]}}, f"{CACHE}/v2", ""),
        ({"registryMirrors": {"docker.io": [f"https://{CACHE}"]}}, None, "[mirror-path]"),
        ({"registryAuth": {"docker.io": LOGIN}}, f"{HUB}/v2", ""),
        ({"registryAuth": {"_default": LOGIN}}, None, "[default-login]"),
    ],
    ids=["a mirror", "a mirror without a path", "a mirror that lacks /v2", "a login", "a login for all"],
)
def test_a_pull(values, source, warning):
    rendered = RENDERER.render(one_group(), values, {"trustedCAs": {"registry": CERTIFICATE}})
    assert rendered.warnings.rpartition(" ")[2].strip() == warning
    programs = unpacked("containerd") / "usr/bin"
    with tempfile.TemporaryDirectory() as name, running_registry(folder := Path(name)) as (registry, proxy):
        set_up(rendered, folder, programs)
        environment = {"HTTPS_PROXY": proxy, "SSL_CERT_DIR": f"{folder}/ca-certificates", "PATH": os.environ["PATH"]}
        with subprocess.Popen([programs / "containerd", "-c", folder / "config.toml"], env=environment) as containerd:
            try:
                (worked,) = wait_until(lambda: pull(folder / "socket", "docker.io/library/a:latest"), "it answers")
            finally:
                containerd.kill()
    assert (worked, registry.sources) == (bool(source), {source} - {None})
