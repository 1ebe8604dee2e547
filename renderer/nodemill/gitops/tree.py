"""A tree of manifests for Argo CD or Flux to sync."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from nodemill.common.checksums import fingerprint
from nodemill.common.errors import InputError, Problem
from nodemill.gitops.folder import read_index, read_or_none, sync
from nodemill.gitops.layout import folder_names
from nodemill.groups.model import Fleet
from nodemill.objects import kinds
from nodemill.objects.crds import crds, needed_crds
from nodemill.objects.file_names import file_name
from nodemill.objects.kinds import Stage, kind_of
from nodemill.objects.manifest import Manifest
from nodemill.objects.metadata import FLUX_SUBSTITUTE, KEPT, SYNC_WAVE
from nodemill.objects.redaction import redact
from nodemill.objects.writer import to_yaml
from nodemill.rendering.objects import objects

_KUSTOMIZATION = "kustomization.yaml"
_CRDS = "_crds"  # no release can have this name


def write_tree(
    root: Path, fleets: Sequence[Fleet], folder_per_release: bool, include_secrets: bool, include_crds: bool
) -> list[Problem]:
    """Returns warnings: which Secrets to provide, and which edited files were left."""
    warnings: list[Problem] = []
    folders: dict[str, list[Manifest]] = {_CRDS: []}
    for fleet, name in zip(fleets, folder_names([fleet.release for fleet in fleets]), strict=True):
        manifests = list(objects(fleet))
        folders[name if folder_per_release else ""] = manifests if include_secrets else _public(manifests, warnings)
    folders[_CRDS] = crds() if include_crds else needed_crds(item for items in folders.values() for item in items)

    by_path = {str(Path(folder, file_name(item))): item for folder, items in folders.items() for item in items}
    files = {path: to_yaml(_annotated(item)).encode() for path, item in by_path.items()}
    files |= _kustomizations(folders)  # last, so that none ever lists a file which is not there yet
    obsolete = _obsolete(root, files, warnings)
    sync(root, files, obsolete, private={path for path, item in by_path.items() if redact(item) is not item})
    return warnings


def _public(manifests: list[Manifest], warnings: list[Problem]) -> list[Manifest]:
    for item in manifests:
        name, namespace = item["metadata"]["name"], item["metadata"].get("namespace")
        if kind_of(item) == kinds.SECRET:
            provide = f"provide it in the namespace {namespace} with the keys {', '.join(item['data'])}"
            warnings.append(Problem(f"the Secret {name} is left out; {provide}, or pass --include-secrets"))
        elif redact(item) is not item:
            fix = "take it from a Secret with passwdFrom, or pass --include-secrets"
            raise InputError(Problem(f"{name} would put a password hash or a token into the tree; {fix}"))
    return [item for item in manifests if kind_of(item) != kinds.SECRET]


def _annotated(manifest: Manifest) -> Manifest:
    added = {
        # The last stage is Argo CD's default wave, so what else the application holds syncs along with it.
        SYNC_WAVE: str(kind_of(manifest).stage - max(Stage)),
        # Flux would replace each ${NAME} in a script.
        FLUX_SUBSTITUTE: "disabled",
        # Pruning a CRD deletes all objects of its kind.
        **(KEPT if kind_of(manifest) == kinds.CRD else {}),
    }
    metadata = manifest["metadata"]
    return {**manifest, "metadata": {**metadata, "annotations": metadata.get("annotations", {}) | added}}


def _kustomizations(folders: dict[str, list[Manifest]]) -> dict[str, bytes]:
    listed = {folder: [file_name(item) for item in items] for folder, items in folders.items() if items and folder}
    listed[""] = [*listed, *map(file_name, folders.get("", ()))]
    header = {"apiVersion": "kustomize.config.k8s.io/v1beta1", "kind": "Kustomization"}
    return {
        str(Path(folder, _KUSTOMIZATION)): to_yaml({**header, "resources": names}).encode()
        for folder, names in listed.items()
    }


def _obsolete(root: Path, files: dict[str, bytes], warnings: list[Problem]) -> list[str]:
    """Our files that are no longer rendered. Raises if we would overwrite a file that is not ours."""
    index = read_index(root)
    ours = {name for name, _ in index}
    if foreign := list(_foreign(root, files, ours)):
        raise InputError(foreign)
    for name in sorted(ours & files.keys()):
        content = read_or_none(root / name)
        if content not in (None, files[name]) and (name, fingerprint(content or b"")) not in index:
            message = "this was edited, and is written anew; make changes in a kustomization outside"
            warnings.append(Problem(message, str(root / name)))
    obsolete = []
    for name in sorted(ours - files.keys()):
        content = read_or_none(root / name)
        if content is None or (name, fingerprint(content)) in index:
            obsolete.append(name)
        else:
            warnings.append(Problem("this is no longer rendered, but it was edited, so it stays", str(root / name)))
    return obsolete


def _foreign(root: Path, files: dict[str, bytes], ours: set[str]) -> Iterator[Problem]:
    for name, content in files.items():
        if name not in ours and read_or_none(root / name) not in (None, content):
            message = "nodemill did not write this file and will not replace it; choose another folder"
            yield Problem(message, str(root / name))
