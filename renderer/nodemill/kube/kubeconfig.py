"""From a kubeconfig to a connection. This module alone uses the official client, for its logins."""

import logging
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from nodemill.common.errors import BackendError, InputError, Problem
from nodemill.common.trees import Map, lookup

_MOST_CONNECTIONS = 32


@dataclass(frozen=True)
class Access:
    """Which cluster to talk to. With nothing set, it is the one that kubectl would choose."""

    path: str | None = None
    context: str | None = None
    read: Callable[[], bytes] | None = None  # gives a kubeconfig from a Secret, which `path` then names


class Connection:
    def __init__(self, access: Access) -> None:
        from kubernetes.client import Configuration
        from kubernetes.client.rest import RESTClientObject

        self._settings: Any = Configuration()
        self._logging_in = threading.Lock()
        with _login_errors():
            _load(access, self._settings)
        self._settings.connection_pool_maxsize = _MOST_CONNECTIONS
        self.server: str = self._settings.host
        self.pool: Any = RESTClientObject(self._settings).pool_manager

    def headers(self) -> dict[str, str]:
        """Runs a credential plugin again if its token has expired."""
        with self._logging_in, _login_errors():
            return {entry["key"]: entry["value"] for entry in self._settings.auth_settings().values()}


def _load(access: Access, settings: Any) -> None:
    from kubernetes import config

    listed = access.path or os.environ.get("KUBECONFIG") or "~/.kube/config"
    paths = [path for part in listed.split(os.pathsep) if part and (path := Path(part).expanduser()).is_file()]
    try:
        if access.read:
            config.load_kube_config_from_dict(_without_plugins(access.read(), listed), access.context, settings, False)
        elif paths:
            config.load_kube_config(listed, access.context or _current_context(paths), settings, False)
        elif not access.path and "KUBERNETES_SERVICE_HOST" in os.environ:
            config.load_incluster_config(settings)
        else:
            raise InputError(Problem("there is no kubeconfig here; pass --kubeconfig, or set KUBECONFIG", listed))
    except config.ConfigException as error:
        raise InputError(Problem(f"this kubeconfig cannot be used: {error}", listed)) from None
    except (yaml.YAMLError, OSError, AttributeError, LookupError, TypeError, ValueError):
        # Their text may quote a credential.
        raise InputError(Problem("this cannot be read as a kubeconfig; try kubectl config view", listed)) from None


def _current_context(paths: list[Path]) -> str | None:
    """As in kubectl, the first file to name one wins. The client would take the last, and so another cluster."""
    named = (lookup(yaml.safe_load(path.read_bytes()), ("current-context",)) for path in paths)
    return next(filter(None, named), None)


def _without_plugins(kubeconfig: bytes, source: str) -> Map:
    """Whoever can write a Secret must not thereby run a program here, or have one of our files sent somewhere."""
    content: Map = yaml.safe_load(kubeconfig)
    for entry in content.get("users") or ():
        if unsafe := entry["user"].keys() & {"exec", "auth-provider", "tokenFile", "client-key"}:
            message = f"this kubeconfig has {', '.join(sorted(unsafe))}; one in a Secret has to hold its credentials"
            raise InputError(Problem(message, source))
    return content


@contextmanager
def _login_errors() -> Iterator[None]:
    """The client only logs the failure of a credential plugin, and goes on without a login."""
    failures = []
    thread = threading.get_ident()

    def intercept(record: logging.LogRecord) -> bool:
        if record.thread == thread and record.levelno >= logging.ERROR:
            failures.append(record.getMessage())
            return False
        return True

    logging.root.addFilter(intercept)
    try:
        yield
    finally:
        logging.root.removeFilter(intercept)
    if failures:
        raise BackendError(f"the kubeconfig's credential plugin failed: {failures[0]}")
