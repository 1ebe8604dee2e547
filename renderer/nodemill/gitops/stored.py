"""A base of rendered manifests, from a file or a folder, whichever tool made them."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from nodemill.common.errors import InputError, Problem
from nodemill.common.trees import lookup
from nodemill.gitops.folder import INDEX
from nodemill.objects import kinds
from nodemill.objects.kinds import kind_of
from nodemill.objects.manifest import Manifest
from nodemill.objects.normalize import as_authored
from nodemill.plan.compare import Base
from nodemill.values.documents import decode, parse_documents
from nodemill.values.files import read_file

_MAX_BYTES = 2**28
_SUFFIXES = (".yaml", ".yml", ".json")


def stored_base(location: str, is_complete: bool) -> Base:
    folder = Path(location)
    if folder.is_dir():
        paths = [str(path) for path in sorted(folder.rglob("*")) if _is_manifest_file(path, folder)]
        found = [item for path in paths for item in read_objects(read_file(path, _MAX_BYTES), path, strictly=False)]
    else:
        found = read_objects(read_file(location, _MAX_BYTES), location, strictly=True)
    is_tree = (folder / INDEX).is_file() and (folder / "kustomization.yaml").is_file()
    return Base(
        objects=found,
        label=location,
        is_complete=is_complete,
        omits_secrets=is_tree and all(kind_of(item) != kinds.SECRET for item in found),
        warnings=() if found else (f"{location} holds no objects, so everything counts as new.",),
    )


def _is_manifest_file(path: Path, folder: Path) -> bool:
    is_hidden = any(part.startswith(".") for part in path.relative_to(folder).parts)
    return path.suffix in _SUFFIXES and path.is_file() and not is_hidden


def read_objects(content: bytes, name: str, strictly: bool) -> list[Manifest]:
    """The objects in a stream of YAML or JSON. Other documents are errors if `strictly`, and otherwise skipped."""
    if len(content) > _MAX_BYTES:
        raise InputError(Problem(f"this file is larger than {_MAX_BYTES // 2**20} MiB, which is the limit", name))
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
