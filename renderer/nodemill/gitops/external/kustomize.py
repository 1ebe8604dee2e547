"""The files that a kustomization reads, and building it as Flux does."""

import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

from nodemill.common.checksums import canonical_json
from nodemill.common.errors import InputError, Problem
from nodemill.common.trees import texts
from nodemill.gitops.external.side import Side, Snapshot, beside
from nodemill.gitops.programs import run
from nodemill.gitops.stored import read_objects
from nodemill.objects.manifest import Manifest

NAMES = ("kustomization.yaml", "kustomization.yml", "Kustomization")
_PLUGIN_FIELDS = ("transformers", "generators")
_FOLDER_FIELDS = ("resources", "bases", "components", *_PLUGIN_FIELDS)


def kustomization_in(side: Side, folder: str) -> str | None:
    return next((beside(folder, name) for name in NAMES if name in side.names(folder)), None)


def inputs(side: Side, folder: str) -> Snapshot:
    """Any text in a kustomization that names a file counts. That is more than it reads, and needs no list of fields."""
    if not side.names(folder):
        raise InputError(Problem("there is no such folder", folder))
    snapshot: Snapshot = {}
    paths = [folder]
    for path in paths:
        if (content := side.read(path)) is not None:
            snapshot[path] = content
        paths += (found for found in dict.fromkeys(_next_paths(side, path)) if found not in paths)
    return snapshot


def listed(side: Side, kustomization: str, names: tuple[str, ...] = _FOLDER_FIELDS) -> list[str]:
    """Its resources and components, as they are written."""
    document = next(iter(side.documents(kustomization)), None)
    fields = (document.get(name) for name in names) if isinstance(document, dict) else ()
    return [text for field in fields for text in texts(field) if "\n" not in text]


def build(side: Side, folder: str) -> list[Manifest]:
    """Its inputs are staged already."""
    with tempfile.TemporaryDirectory(dir=side.scratch) as own:
        target = side.staged(folder)
        if not kustomization_in(side, folder):
            resources = [os.path.relpath(side.staged(path), own) for path in _implied_resources(side, folder)]
            (target := Path(own)).joinpath(NAMES[0]).write_text(canonical_json({"resources": resources}))
        output = run("kustomize", "build", "--load-restrictor=LoadRestrictionsNone", target)
    return read_objects(output, f"the output of kustomize for {folder}", strictly=False)


def _next_paths(side: Side, path: str) -> Iterator[str]:
    folder = os.path.dirname(path)
    if os.path.basename(path) in NAMES:
        yield from (beside(folder, text) for text in listed(side, path))
        # A generator writes a file as key=path.
        plugins = (beside(folder, text) for text in listed(side, path, _PLUGIN_FIELDS))
        documents = [side.documents(file) for file in (path, *plugins)]
        mentioned = (text.rpartition("=")[2] for text in texts(documents) if "\n" not in text)
        yield from (found for text in mentioned if side.read(found := beside(folder, text)) is not None)
    elif kustomization := kustomization_in(side, path):
        yield kustomization
    else:
        yield from _implied_resources(side, path)


def _implied_resources(side: Side, folder: str) -> Iterator[str]:
    """For a folder without a kustomization, Flux takes all YAML files, and each folder that has one as a whole."""
    for path in (beside(folder, name) for name in side.names(folder) if not name.startswith(".")):
        if kustomization_in(side, path) or (path.endswith((".yaml", ".yml")) and side.read(path)):
            yield path
        else:
            yield from _implied_resources(side, path)
