"""Finds the cluster and the user that kubectl would choose. The official client merges and reads them differently."""

import os
from base64 import b64decode
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, NoReturn

import yaml

from nodemill.common.errors import InputError, Problem
from nodemill.common.trees import Map

SERVICE_ACCOUNT = Path("/var/run/secrets/kubernetes.io/serviceaccount")

_PATHS = ("certificate-authority", "client-certificate", "client-key", "tokenFile")
_EITHER_OR = [
    *((name, f"{name}-data") for name in _PATHS[:3]),
    *(("insecure-skip-tls-verify", name) for name in ("certificate-authority", "certificate-authority-data")),
    ("token", "username"),
    ("tokenFile", "username"),
    ("exec", "auth-provider"),
]
# Whoever can write a Secret must not thereby run a program here, or have one of our files sent somewhere.
_NOT_IN_A_SECRET = {"exec", "auth-provider", "tokenFile", "client-key"}


class _Loader(yaml.CSafeLoader):
    """A date is text."""


_Loader.add_constructor("tag:yaml.org,2002:timestamp", lambda loader, node: node.value)


@dataclass(frozen=True)
class Access:
    """Which cluster to talk to. With nothing set, it is the one that kubectl would choose."""

    path: str | None = None
    context: str | None = None
    read: Callable[[], bytes] | None = None  # gives a kubeconfig from a Secret, which `path` then names


class Context(NamedTuple):
    """Two entries of a kubeconfig, with absolute paths and without empty fields."""

    source: str
    cluster: Map
    user: Map

    def refuse(self, message: str) -> NoReturn:
        raise InputError(Problem(f"this kubeconfig cannot be used: {message}", self.source)) from None


def load_context(access: Access) -> Context:
    source = access.path or os.environ.get("KUBECONFIG") or "~/.kube/config"
    merged: Map = {}
    for name, content in [(source, access.read())] if access.read else _files(source):
        with unquoted_errors(name):
            merged = _entries(parse(content), name) | merged  # the first file wins
    if not (name := access.context or merged.get("current-context", "")):
        if not access.path and "KUBERNETES_SERVICE_HOST" in os.environ and (SERVICE_ACCOUNT / "token").is_file():
            return _in_cluster()
        lacking = "this kubeconfig has no current context; pass --context, or run kubectl config use-context"
        raise InputError(
            Problem(lacking if merged else "there is no kubeconfig here; pass --kubeconfig, or set KUBECONFIG", source)
        )

    chosen = merged.get(f"context {name}", {})
    context = Context(source, *(merged.get(f"{kind} {chosen.get(kind)}", {}) for kind in ("cluster", "user")))
    if "server" not in context.cluster:
        context.refuse(f"the cluster of the context {name} has no server" if chosen else f"it has no context {name}")
    if access.read and (unsafe := sorted(context.user.keys() & _NOT_IN_A_SECRET)):
        message = f"this kubeconfig has {', '.join(unsafe)}; one in a Secret has to hold its credentials"
        raise InputError(Problem(message, source))
    _check_fields(context)
    return context


@contextmanager
def unquoted_errors(source: str) -> Iterator[None]:
    """For code that reads a kubeconfig's fields, since the text of these errors may quote a credential."""
    try:
        yield
    except (yaml.YAMLError, AttributeError, LookupError, TypeError, ValueError):
        raise InputError(Problem("this cannot be read as a kubeconfig; try kubectl config view", source)) from None


def parse(content: bytes) -> Map:
    """Like kubectl, it reads the first document alone."""
    return next(yaml.load_all(content, _Loader), None) or {}


def file_or_data(context: Context, entry: Map, field: str) -> bytes:
    try:
        return Path(entry[field]).read_bytes() if field in entry else b64decode(entry.get(f"{field}-data", ""))
    except OSError as error:
        context.refuse(f"its {field} cannot be read: {error.strerror}")


def _files(listed: str) -> Iterator[tuple[str, bytes]]:
    for path in map(os.path.expanduser, filter(None, listed.split(os.pathsep))):
        try:
            yield path, Path(path).read_bytes()
        except FileNotFoundError:
            continue
        except OSError as error:
            raise InputError(Problem(f"cannot read this kubeconfig: {error.strerror}", path)) from None


def _entries(config: Map, path: str) -> Map:
    """By kind and name, as in `user admin`."""
    folder = os.path.dirname(os.path.abspath(path))
    entries = {"current-context": config["current-context"]} if config.get("current-context") else {}
    for kind in ("cluster", "context", "user"):
        for item in config.get(f"{kind}s") or ():
            if (name := f"{kind} {item['name']}") in entries:
                raise InputError(Problem(f"this kubeconfig has the {name} twice; keep one", path))
            entry = entries[name] = {field: value for field, value in (item.get(kind) or {}).items() if value}
            entry |= {field: os.path.join(folder, entry[field]) for field in _PATHS if field in entry}
            if os.sep in entry.get("exec", {}).get("command", ""):
                entry["exec"] = {**entry["exec"], "command": os.path.join(folder, entry["exec"]["command"])}
            if "auth-provider" in entry:
                entry["auth-provider"]["origin"] = path, item["name"]  # where a new token is saved
    return entries


def _check_fields(context: Context) -> None:
    fields = {*context.cluster, *context.user}
    for one, other in _EITHER_OR:
        if {one, other} <= fields:
            context.refuse(f"it has both {one} and {other}; keep one")
    if "as" not in fields and (given := sorted(fields & {"as-groups", "as-uid", "as-user-extra"})):
        context.refuse(f"it has {given[0]} without as; name the user to act as")


def _in_cluster() -> Context:
    host, port = os.environ["KUBERNETES_SERVICE_HOST"], os.environ.get("KUBERNETES_SERVICE_PORT", "443")
    server = f"https://[{host}]:{port}" if ":" in host else f"https://{host}:{port}"
    cluster = {"server": server, "certificate-authority": str(SERVICE_ACCOUNT / "ca.crt")}
    return Context(str(SERVICE_ACCOUNT), cluster, {"tokenFile": str(SERVICE_ACCOUNT / "token")})
