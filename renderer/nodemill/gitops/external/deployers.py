"""The folders of this repository that Flux's Kustomizations and Argo CD's Applications deploy."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from nodemill.common.trees import lookup
from nodemill.gitops.external import argo, flux
from nodemill.gitops.external.side import Side, beside
from nodemill.objects.kinds import kind_of
from nodemill.objects.manifest import Manifest
from nodemill.values.releases import DEFAULT_NAMESPACE


class Deployed(NamedTuple):
    folder: str
    namespace: str  # for those of its objects that name none
    is_by_flux: bool
    is_pruned: bool = True  # its objects may be deleted along with the one that deploys them


def deployed_folders(side: Side, objects: Iterable[Manifest]) -> Iterator[Deployed]:
    for item in objects:
        spec = item.get("spec")
        if kind_of(item)[:2] == flux.KUSTOMIZATION and (folder := local_folder(side, lookup(spec, ("path",), "."))):
            policy = lookup(spec, ("deletionPolicy",), "MirrorPrune")
            is_pruned = bool(lookup(spec, ("prune",))) if policy == "MirrorPrune" else policy != "Orphan"
            yield Deployed(folder, lookup(spec, ("targetNamespace",)) or DEFAULT_NAMESPACE, True, is_pruned)
        for source in argo.sources_of(item) if kind_of(item)[:2] == argo.APPLICATION else ():
            if "path" in source and (folder := local_folder(side, source["path"])):
                yield Deployed(folder, lookup(spec, ("destination", "namespace")) or DEFAULT_NAMESPACE, False)


def local_folder(side: Side, path: object) -> str | None:
    folder = beside(side.root, str(path).lstrip("/"))
    return folder if side.names(folder) else None
