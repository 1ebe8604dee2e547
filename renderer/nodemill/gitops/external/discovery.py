"""Finding the releases of a repository that other tools deploy."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from nodemill.common.errors import InputError, Problem
from nodemill.common.trees import lookup
from nodemill.gitops.external import argo, flux, kustomize
from nodemill.gitops.external.charts import chart_files
from nodemill.gitops.external.deployers import deployed_folders, local_folder
from nodemill.gitops.external.recipe import Recipe, recipe_of
from nodemill.gitops.external.side import Side, beside
from nodemill.gitops.stored import is_manifest_file, read_objects
from nodemill.gitops.unread import has_machine_keys
from nodemill.objects import kinds
from nodemill.objects.kinds import kind_of
from nodemill.objects.manifest import Manifest
from nodemill.objects.reference import Reference
from nodemill.plan.pools import pool_type_of
from nodemill.plan.pools.topology import class_of, has_topology
from nodemill.plan.warnings import is_indirect
from nodemill.values.releases import DEFAULT_NAMESPACE, Release
from nodemill.values.sources import Source

_DEPLOYS = re.compile(rb"HelmRelease|argoproj\.io|cluster\.x-k8s\.io")
_DEPLOYS_FURTHER = re.compile(rb"(?m)^apiVersion:\W*(argoproj\.io|helm\.toolkit\.fluxcd\.io)/")
_FLUX_EDITS = ("patches", "components", "images", "namePrefix", "nameSuffix", "postBuild")


@dataclass
class Discovery:
    """Its releases are named after their paths, which start at the working directory."""

    releases: list[Release] = field(default_factory=list)
    gaps: list[Problem] = field(default_factory=list)  # what it could not follow
    loose_values: list[str] = field(default_factory=list)  # files with keys for machines, for a chart that none names


def discover(side: Side, root: str) -> Discovery:
    return _Search(side, root).run()


class _Search:
    def __init__(self, side: Side, root: str) -> None:
        self._side, self._root, self._found = side, os.path.normpath(root), Discovery()
        self._charts: list[str] = []
        self._files = {path: self._objects_in(path) for path in self._walk(self._root)}
        self._covered: set[str] = set()  # the files that a release reads

    def run(self) -> Discovery:
        deployed = dict(self._deployed_folders())
        folders = dict.fromkeys(self._kustomized_folders(), DEFAULT_NAMESPACE) | deployed
        for folder in sorted({*self._outermost(list(folders)), *deployed}):
            source = Source(kustomize=(folder,), optional=tuple(self._missing_files(folder)))
            self._add(Release(folder, folders[folder], source=source))
        for folder in sorted({os.path.dirname(path) or "." for path in self._loose_files()}):
            if paths := self._loose_manifests(folder):
                self._add(Release(folder, source=Source(manifests=paths)))
        self._add_charts()
        for path, objects in self._files.items():
            self._found.gaps += (Problem(why, path) for item in objects for why in self._not_followed(item))
            if not objects and path not in self._covered and has_machine_keys(self._side.read(path) or b""):
                self._found.loose_values.append(path)
        return self._found

    def _walk(self, folder: str) -> Iterator[str]:
        """Every file that may hold manifests, and is no part of a chart."""
        if "Chart.yaml" in self._side.names(folder):
            self._charts.append(folder)
            return
        for path in (beside(folder, name) for name in self._side.names(folder) if not name.startswith(".")):
            if os.path.isdir(path):
                yield from () if os.path.islink(path) else self._walk(path)
            elif is_manifest_file(path, folder) or os.path.basename(path) in kustomize.NAMES:
                yield path

    def _objects_in(self, path: str) -> list[Manifest]:
        content = self._side.read(path) or b""
        try:
            return read_objects(content, path, strictly=False)
        except InputError as error:
            self._found.gaps += error.problems if _DEPLOYS.search(content) else ()
            return []

    def _kustomized_folders(self) -> list[str]:
        named = (path for path in self._files if os.path.basename(path) in kustomize.NAMES)
        return [os.path.dirname(path) or "." for path in named if not self._is_component(path)]

    def _deployed_folders(self) -> Iterator[tuple[str, str]]:
        """Each with the namespace of those of its objects that name none. One may also be another's base."""
        for found in deployed_folders(self._side, (item for objects in self._files.values() for item in objects)):
            if found.is_by_flux or found.folder in self._kustomized_folders():
                yield found.folder, found.namespace

    def _is_component(self, kustomization: str) -> bool:
        return bool(re.search(rb"(?m)^kind:\W*Component", self._side.read(kustomization) or b""))

    def _outermost(self, folders: list[str]) -> list[str]:
        inputs = {}
        for folder in folders:
            try:
                inputs[folder] = set(kustomize.inputs(self._side, folder))
            except InputError as error:
                self._found.gaps += error.problems
        self._covered = self._covered.union(*inputs.values())
        return sorted(folder for folder, own in inputs.items() if not any(own < other for other in inputs.values()))

    def _missing_files(self, folder: str) -> Iterator[str]:
        """Such as a sealed Secret that is made only once the cluster runs."""
        for path in kustomize.inputs(self._side, folder):
            listed = kustomize.listed(self._side, path) if os.path.basename(path) in kustomize.NAMES else ()
            for file in (beside(os.path.dirname(path), text) for text in listed if "://" not in text):
                if is_manifest_file(file, os.path.dirname(file) or ".") and self._side.read(file) is None:
                    self._found.gaps.append(Problem(f"it lists {file}, which counts as empty until it exists", path))
                    yield file

    def _loose_files(self) -> list[str]:
        return [path for path, found in self._files.items() if path not in self._covered and any(map(_matters, found))]

    def _loose_manifests(self, folder: str) -> tuple[str, ...]:
        """The whole folder if nothing else is in it, so that new files count."""
        below = [path for path in (*self._files, *self._charts) if folder == "." or path.startswith(f"{folder}/")]
        own = [path for path in below if (os.path.dirname(path) or ".") == folder and path not in self._covered]
        is_whole = own == below and folder != self._root and not set(own).intersection(self._charts)
        return (folder,) if is_whole else tuple(path for path in own if self._files.get(path))

    def _add(self, release: Release) -> None:
        try:
            recipe = recipe_of(self._side, release)
            if (widened := self._with_sources(release, recipe)) != release:
                release, recipe = widened, recipe_of(self._side, widened)
        except InputError as error:
            self._found.gaps.append(Problem(f"it cannot be rendered: {self._side.unstaged(str(error))}", release.name))
            self._found.releases.append(release)  # so that a change to it fails, and is not passed over
            return
        for title, run in recipe.runs.items():
            self._covered.update(run.files)
            self._found.gaps += (Problem(f"in the {title}, {gap}", release.name) for gap in run.gaps)
        if recipe.runs or any(map(_matters, recipe.objects)):
            self._found.releases.append(release)

    def _with_sources(self, release: Release, recipe: Recipe) -> Release:
        """Chart repositories, values and ClusterClasses are often in a folder of their own."""
        source = release.source or Source()
        folders, files = list(source.kustomize), list(source.manifests)
        for wanted in sorted({link for run in recipe.runs.values() for link in run.lacking}):
            files += (path for path in self._only_holder(wanted) if not any(map(_matters, self._files[path])))
        classes = {(kinds.CLUSTER_CLASS.name, class_of(item).name) for item in recipe.objects if has_topology(item)}
        for wanted in sorted(classes.difference(map(_kind_and_name, recipe.objects))):
            for folder in (os.path.dirname(path) or "." for path in self._only_holder(wanted)):
                (folders if kustomize.kustomization_in(self._side, folder) else files).append(folder)
        widened = source._replace(kustomize=tuple(dict.fromkeys(folders)), manifests=tuple(dict.fromkeys(files)))
        return release._replace(source=widened)

    def _only_holder(self, wanted: tuple[str, str]) -> list[str]:
        holders = [path for path, found in self._files.items() if wanted in map(_kind_and_name, found)]
        return [] if holders[1:] else holders

    def _add_charts(self) -> None:
        files = {}
        for chart in self._charts:
            try:
                files[chart] = chart_files(self._side, chart)
            except InputError as error:
                self._found.gaps += error.problems
        for chart, own in files.items():
            marker = beside(chart, "Chart.yaml")
            if any(map(_DEPLOYS_FURTHER.search, own.values())):
                why = "the Applications or HelmReleases that this chart renders are not followed; list what they deploy"
                self._found.gaps.append(Problem(why, chart))
            is_used = marker in self._covered or any(marker in files[other] for other in files if other != chart)
            is_umbrella = lookup(self._side.documents(marker), (0, "dependencies"))
            if not is_used and (is_umbrella or any(kinds.CLUSTER_API.encode() in text for text in own.values())):
                self._found.releases.append(Release(chart, source=Source(chart)))
                fix = "give it the name, namespace and values that it is deployed with"
                self._found.gaps.append(Problem(f"nothing here says how this chart is deployed; {fix}", chart))

    def _not_followed(self, item: Manifest) -> Iterator[str]:
        reference, spec = Reference.of(item), item.get("spec") or {}
        if reference.kind[:2] == flux.KUSTOMIZATION:
            if not local_folder(self._side, lookup(spec, ("path",), ".")):
                yield f"the {reference} deploys a folder that this repository lacks"
            elif edits := [name for name in _FLUX_EDITS if lookup(spec, (name,))]:
                yield f"the {reference} has {' and '.join(edits)}, which plans do not apply"
        elif reference.kind[:2] == argo.APPLICATION:
            for path in filter(None, (lookup(source, ("path",)) for source in argo.sources_of(item))):
                if not local_folder(self._side, path):
                    yield f"the {reference} deploys {path}, which this repository lacks"
        elif is_indirect(reference.kind) and reference.kind.group not in (kinds.CLUSTER_API, flux.HELM_RELEASE[0]):
            yield f"the {reference} is not followed; list what it deploys as releases"


def _matters(item: Manifest) -> bool:
    return is_indirect(kind_of(item)) or pool_type_of(kind_of(item)) is not None


def _kind_and_name(item: Manifest) -> tuple[str, str]:
    return item["kind"], item["metadata"]["name"]
