"""A base of rendered manifests, from a file or a folder, whichever tool made them."""

import os.path
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from nodemill.common.errors import InputError, Problem
from nodemill.common.trees import lookup
from nodemill.gitops.files import MAX_BYTES
from nodemill.gitops.folder import INDEX
from nodemill.objects import kinds
from nodemill.objects.kinds import kind_of
from nodemill.objects.manifest import Manifest
from nodemill.objects.normalize import as_authored
from nodemill.objects.redaction import REDACTED
from nodemill.objects.reference import Reference
from nodemill.plan.compare import Base
from nodemill.values.documents import decode, parse_documents
from nodemill.values.files import read_file

_SUFFIXES = (".yaml", ".yml", ".json")


def stored_objects(location: str) -> list[Manifest]:
    if not Path(location).is_dir():
        return read_objects(read_file(location, MAX_BYTES), location, strictly=True)
    paths = (str(path) for path in sorted(Path(location).rglob("*")) if path.is_file())
    chosen = (path for path in paths if is_manifest_file(path, location))
    return [item for path in chosen for item in read_objects(read_file(path, MAX_BYTES), path, strictly=False)]


def stored_base(location: str, is_complete: bool) -> Base:
    folder, found = Path(location), stored_objects(location)
    is_tree = (folder / INDEX).is_file() and (folder / "kustomization.yaml").is_file()
    return Base(
        objects=found,
        label=location,
        is_complete=is_complete,
        omits_secrets=is_tree and all(kind_of(item) != kinds.SECRET for item in found),
        unseen=tuple(_hidden_secrets(found, location)),
        warnings=() if found else (f"{location} holds no objects, so everything counts as new.",),
    )


def _hidden_secrets(manifests: Iterable[Manifest], location: str) -> Iterator[str]:
    """A new password replaces a control plane, as it holds its bootstrap inline."""
    for item in manifests:
        if kind_of(item).group == kinds.CONTROL_PLANE_API and REDACTED in str(item):
            yield f"{location} hides secrets of the {Reference.of(item)}, so they are taken to be unchanged."


def usual_namespace(manifests: Iterable[Manifest]) -> str | None:
    """That of Cluster API's objects, if those which name one agree."""
    named = {item["metadata"].get("namespace") for item in manifests if kind_of(item).group.endswith(kinds.CLUSTER_API)}
    named.discard(None)
    return named.pop() if len(named) == 1 else None


def is_manifest_file(path: str, folder: str) -> bool:
    is_hidden = any(part.startswith(".") for part in Path(os.path.relpath(path, folder)).parts)
    return path.endswith(_SUFFIXES) and not is_hidden


def read_objects(content: bytes, name: str, strictly: bool) -> list[Manifest]:
    """The objects in a stream of YAML or JSON. Other documents are errors if `strictly`, and otherwise skipped."""
    if len(content) > MAX_BYTES:
        raise InputError(Problem(f"this file is larger than {MAX_BYTES // 2**20} MiB, which is the limit", name))
    found = []
    for document in parse_documents(decode(content, name), name):
        for item in _items([document.data]):
            if _is_object(item):
                found.append(as_authored(item))
            elif strictly and lookup(item, ("kind",)) != "Kustomization":
                message = "this is not a Kubernetes object; give rendered manifests here, not values"
                raise InputError(Problem(message, f"{name}:{document.first_line}"))
    return found


def _items(documents: Iterable[Any]) -> Iterator[Any]:
    for document in documents:
        if isinstance(items := lookup(document, ("items",)), list):
            yield from _items(items)
        elif document is not None:
            yield document


def _is_object(item: Any) -> bool:
    is_named = all(isinstance(lookup(item, path), str) for path in (("kind",), ("metadata", "name")))
    maps = (("metadata", "labels"), ("metadata", "annotations"), ("stringData",), ("data",))
    is_typed = isinstance(lookup(item, ("apiVersion",)), str | None)
    return is_named and is_typed and all(isinstance(lookup(item, path), dict | None) for path in maps)
