"""From a release's entry in `nodemill.yaml` to the files that it reads, and to what is left to render."""

import os
import re
from dataclasses import dataclass, field

from nodemill.common.errors import InputError, Problem
from nodemill.gitops.external import argo, flux, kustomize
from nodemill.gitops.external.charts import chart_files, prepared
from nodemill.gitops.external.helm import HelmRun, values_file
from nodemill.gitops.external.side import Side, Snapshot
from nodemill.gitops.stored import is_manifest_file, read_objects
from nodemill.objects.manifest import Manifest
from nodemill.objects.normalize import in_namespace
from nodemill.objects.reference import Reference
from nodemill.values.layers import load
from nodemill.values.releases import Release
from nodemill.values.sources import Chart, Source

# With one of these, an object may name more files of the repository.
_LEADS_FURTHER = re.compile(rb"GitRepository|argoproj\.io")


@dataclass
class Recipe:
    objects: list[Manifest] = field(default_factory=list)
    runs: dict[str, HelmRun] = field(default_factory=dict)  # by what asks for each


def inputs(side: Side, release: Release) -> Snapshot:
    source = release.source or Source()
    if source.chart:
        return _helm_run(side, release, source.chart).files
    snapshot: Snapshot = {path: side.read(path) or b"" for path in source.optional}
    for folder in source.kustomize:
        snapshot |= kustomize.inputs(side, folder)
    return snapshot | _manifest_files(side, source)


def _manifest_files(side: Side, source: Source) -> Snapshot:
    snapshot: Snapshot = {}
    for path in source.manifests:
        below = {name: content for name, content in side.below(path).items() if is_manifest_file(name, path)}
        snapshot |= below if side.names(path) else {path: side.required(path)}
    return snapshot


def is_whole(release: Release, snapshot: Snapshot) -> bool:
    """Whether the release can read no file of the repository besides these."""
    return bool(release.source and release.source.chart) or not any(map(_LEADS_FURTHER.search, snapshot.values()))


def recipe_of(side: Side, release: Release) -> Recipe:
    source = release.source or Source()
    if source.chart:
        return Recipe(runs={"": _helm_run(side, release, source.chart)})
    if source.kustomize:
        side.stage(inputs(side, release))
    found = [item for folder in source.kustomize for item in kustomize.build(side, folder)]
    for path, content in _manifest_files(side, source).items():
        found += read_objects(content, path, strictly=False)
    recipe = Recipe()
    objects = {Reference.of(item): item for item in in_namespace(found, release.namespace)}
    for reference, manifest in objects.items():
        try:
            _follow(recipe, side, manifest, objects)
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            raise InputError(Problem(f"the {reference} does not fit its CRD")) from error
    return recipe


def _follow(recipe: Recipe, side: Side, manifest: Manifest, objects: dict[Reference, Manifest]) -> None:
    kind, namespace, name = Reference.of(manifest)
    title, is_followed = f"{kind} {namespace}/{name}", False
    if (kind.group, kind.name) == flux.HELM_RELEASE:
        recipe.runs[title], is_followed = flux.helm_run(side, manifest, objects), True
    elif (kind.group, kind.name) == argo.APPLICATION:
        runs = list(argo.helm_runs(side, manifest))
        recipe.runs |= {title + (f", chart {number + 1}" if number else ""): run for number, run in enumerate(runs)}
        is_followed = len(runs) == sum("chart" in item or "path" in item for item in argo.sources_of(manifest))
    if not is_followed:
        recipe.objects.append(manifest)


def _helm_run(side: Side, release: Release, chart: Chart) -> HelmRun:
    cached = {str(prepared(side, pinned) / "values.yaml") for pinned in release.charts}
    files, values = dict(chart_files(side, chart)), []

    def read(path: str) -> bytes:
        if path in cached:
            with open(path, "rb") as file:
                return file.read()
        return files.setdefault(os.path.normpath(path), side.required(path))

    for file in release.files:
        values.append(values_file(load([file], read=read).data) if file.key else read(file.path))
    load((), [use for use in release.flags if use[0] == "--set-file"], read)  # to have their files in the snapshot
    return HelmRun(release.name, release.namespace, chart, files, tuple(values), release.flags)
