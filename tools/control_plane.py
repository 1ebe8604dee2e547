"""A real Kubernetes control plane on loopback, for the tests and the benchmarks."""

import contextlib
import json
import secrets
import socket
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from nodemill.common.trees import Map
from tools.binaries import binary

T = TypeVar("T")


def wait_until(condition: Callable[[], T], what: str, seconds: float = 90, pause: float = 0.2) -> T:
    deadline = time.monotonic() + seconds
    while True:
        asked_at = time.monotonic()
        if outcome := condition():
            return outcome
        assert asked_at < deadline, f"gave up waiting until {what}"
        time.sleep(min(max(pause, time.monotonic() - asked_at), 2))  # a costly look must not starve what it waits for


def free_ports(count: int) -> list[int]:
    with contextlib.ExitStack() as stack:
        return [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]


class ControlPlane:
    def __init__(self, folder: Path, more_flags: dict[str, Map] | None = None) -> None:
        """`more_flags` is by program."""
        self.kubeconfig = folder / "kubeconfig"
        self._folder, self._more_flags = folder, more_flags or {}
        self._etcd_port, self._peer_port, self._port = free_ports(3)
        self._processes: dict[str, subprocess.Popen[bytes]] = {}

    def start(self) -> None:
        """etcd and the API server."""
        token = secrets.token_hex(16)
        (self._folder / "tokens.csv").write_text(f"{token},admin,admin,system:masters\n")
        key = rsa.generate_private_key(public_exponent=65537, key_size=2048)
        pem = key.private_bytes(
            serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
        )
        (self._folder / "signing.key").write_bytes(pem)
        self._write_kubeconfig(token)
        clients, peers = f"http://127.0.0.1:{self._etcd_port}", f"http://127.0.0.1:{self._peer_port}"
        etcd = {
            "data-dir": self._folder / "etcd",
            "listen-client-urls": clients,
            "advertise-client-urls": clients,
            "listen-peer-urls": peers,
            "initial-advertise-peer-urls": peers,
            "initial-cluster": f"default={peers}",
        }
        self.run("etcd", etcd)
        self.start_api_server()

    def start_api_server(self) -> None:
        flags = {
            "etcd-servers": f"http://127.0.0.1:{self._etcd_port}",
            "cert-dir": self._folder / "certs",
            "bind-address": "127.0.0.1",
            "advertise-address": "127.0.0.1",
            "endpoint-reconciler-type": "none",
            "secure-port": self._port,
            "token-auth-file": self._folder / "tokens.csv",
            "enable-bootstrap-token-auth": "true",
            "feature-gates": "WatchList=false",  # this etcd is too old for it, and kwok would poll instead
            "authorization-mode": "RBAC",
            "service-cluster-ip-range": "10.96.0.0/16",
            "service-account-key-file": self._folder / "signing.key",
            "service-account-signing-key-file": self._folder / "signing.key",
            "service-account-issuer": "https://kubernetes.default.svc",
        }
        self.run("kube-apiserver", flags)
        probe = [binary("kubectl"), f"--kubeconfig={self.kubeconfig}", "get", "--raw", "/readyz"]
        wait_until(lambda: not subprocess.run(probe, capture_output=True).returncode, f"{self._folder} is ready")

    def start_controllers(self) -> None:
        flags = {"kubeconfig": self.kubeconfig, "leader-elect": "false", "secure-port": 0, "kube-api-qps": 200}
        # kwok does not repeat a heartbeat that a killed API server has lost.
        self.run("kube-controller-manager", {**flags, "node-monitor-grace-period": "10m"})
        self.run("kube-scheduler", flags)

    def start_kwok(self) -> None:
        """It needs the CRD of its Stages first."""
        flags = {
            "kubeconfig": self.kubeconfig,
            "config": "",
            "enable-crds": "Stage",
            "manage-nodes-with-annotation-selector": "kwok.x-k8s.io/node=fake",
        }
        self.run("kwok", flags)

    def kill(self, *programs: str) -> None:
        """Those named, or else all."""
        for program in programs or list(self._processes):
            process = self._processes.pop(program)
            process.kill()
            process.wait()

    def run(self, program: str, flags: Map, path: Path | None = None) -> None:
        """Until `kill`. `path` is for a program that `binary` does not know."""
        flags = {**flags, **self._more_flags.get(program, {})}
        command = [path or binary(program), *(f"--{flag}={value}" for flag, value in flags.items())]
        with (self._folder / f"{program}.log").open("a") as log:
            self._processes[program] = subprocess.Popen(command, stdout=log, stderr=log)

    def assert_running(self) -> None:
        for program, process in self._processes.items():
            assert process.poll() is None, f"{program} ended: {(self._folder / f'{program}.log').read_text()[-2000:]}"

    def _write_kubeconfig(self, token: str) -> None:
        authority = str(self._folder / "certs/apiserver.crt")
        server = {"server": f"https://127.0.0.1:{self._port}", "certificate-authority": authority}
        config = {
            "apiVersion": "v1",
            "kind": "Config",
            "clusters": [{"name": "test", "cluster": server}],
            "users": [{"name": "admin", "user": {"token": token}}],
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "admin"}}],
            "current-context": "test",
        }
        self.kubeconfig.touch(mode=0o600)
        self.kubeconfig.write_text(json.dumps(config))
