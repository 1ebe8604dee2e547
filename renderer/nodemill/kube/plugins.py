"""Credential plugins: the programs that a kubeconfig names under `exec`."""

import json
import os
import subprocess
import threading
from base64 import b64encode
from datetime import UTC, datetime
from functools import cache

import yaml

from nodemill.common.checksums import canonical_json
from nodemill.common.errors import BackendError
from nodemill.common.trees import Map
from nodemill.kube.kubeconfig import Context, parse

_VERSIONS = ("client.authentication.k8s.io/v1", "client.authentication.k8s.io/v1beta1")
_CLUSTER_INFO = ("server", "tls-server-name", "insecure-skip-tls-verify", "proxy-url", "disable-compression")
_EXTENSION = "client.authentication.k8s.io/exec"

Answer = tuple[str, bytes]  # a token, and a certificate with its key


class Plugin:
    def __init__(self, settings: Map, cluster: Map) -> None:
        self._settings, self._cluster = settings, cluster
        self._running = threading.Lock()
        self._answer: Answer | None = None
        self._expiry: datetime | None = None

    def answer(self) -> Answer:
        with self._running:
            if self._answer is None or (self._expiry and self._expiry < datetime.now(UTC)):
                self._answer, self._expiry = self._read(self._run())
            return self._answer

    def forget(self, refused: Answer) -> None:
        with self._running:
            if self._answer == refused:  # otherwise another thread has a new one already
                self._answer = None

    def _run(self) -> bytes:
        """Its standard error is ours, as that is where it prompts."""
        settings = self._settings
        mode = settings.get("interactiveMode")
        is_interactive = mode != "Never" and os.isatty(0)
        if mode == "Always" and not is_interactive:
            raise self._failure("needs a terminal as standard input")
        spec = {"interactive": is_interactive} | ({"cluster": self._cluster} if self._cluster else {})
        request = {"apiVersion": settings["apiVersion"], "kind": "ExecCredential", "spec": spec}
        environment = os.environ | {entry["name"]: entry.get("value") or "" for entry in settings.get("env") or ()}
        try:
            return subprocess.run(
                [settings["command"], *(settings.get("args") or ())],
                env=environment | {"KUBERNETES_EXEC_INFO": json.dumps(request)},
                stdin=None if is_interactive else subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                check=True,
            ).stdout
        except subprocess.CalledProcessError as error:
            raise self._failure(f"failed with the status {error.returncode}") from None
        except OSError as error:
            raise self._failure(
                f"cannot be run: {error.strerror}\n{settings.get('installHint') or ''}".strip()
            ) from None

    def _read(self, output: bytes) -> tuple[Answer, datetime | None]:
        version = self._settings["apiVersion"]
        try:
            answer = parse(output)
            status = answer["status"]
            token, expiry = status.get("token") or "", status.get("expirationTimestamp")
            pem = f"{status['clientCertificateData']}\n{status['clientKeyData']}" if status.get("clientKeyData") else ""
            if answer["apiVersion"] == version and (token or pem):
                return (token, pem.encode()), datetime.fromisoformat(expiry).astimezone(UTC) if expiry else None
        except (yaml.YAMLError, AttributeError, LookupError, TypeError, ValueError):
            pass
        raise self._failure(f"printed no ExecCredential of {version} with a token or a certificate")

    def _failure(self, what: str) -> BackendError:
        return BackendError(f"the kubeconfig's credential plugin {self._settings['command']} {what}")


def plugin_for(context: Context, authority: bytes) -> Plugin:
    settings = context.user["exec"]
    if not settings.get("command") or settings.get("apiVersion") not in _VERSIONS:
        context.refuse(f"its exec needs a command and the apiVersion {' or '.join(_VERSIONS)}")
    info = {field: context.cluster[field] for field in _CLUSTER_INFO if field in context.cluster}
    if authority:
        info["certificate-authority-data"] = b64encode(authority).decode()
    extensions = {entry["name"]: entry.get("extension") for entry in context.cluster.get("extensions", ())}
    info["config"] = extensions.get(_EXTENSION)
    return _plugin(canonical_json([settings, info if settings.get("provideClusterInfo") else {}]))


@cache
def _plugin(arguments: str) -> Plugin:
    """One for all of a command's connections, so that nobody is asked to log in twice."""
    return Plugin(*json.loads(arguments))
