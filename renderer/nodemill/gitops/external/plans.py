"""Rendering both sides of each release that another tool renders, as far as they differ."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

from nodemill.common.errors import InputError, Problem
from nodemill.common.parallel import in_parallel
from nodemill.gitops.external.charts import remote_parts
from nodemill.gitops.external.deployers import deployed_folders
from nodemill.gitops.external.helm import HelmRun, Rendered, blind_spots, render
from nodemill.gitops.external.recipe import Recipe, inputs, is_whole, recipe_of
from nodemill.gitops.external.side import Side, Snapshot, opened
from nodemill.gitops.files import Files, WorkTree
from nodemill.objects.manifest import Manifest
from nodemill.plan.compare import Base, Head
from nodemill.plan.inventory import take_inventory
from nodemill.plan.model import Plan
from nodemill.trace.edits import ChartChange, Edits, edits_between
from nodemill.trace.plans import distrusting
from nodemill.values.releases import Release
from nodemill.values.sources import Source

Pair = tuple[Release | None, Release | None]  # a release at the base and now
_AT_ONCE = (os.cpu_count() or 1) + 1  # one more than there are cores, as a thread also reads what its Helm has printed


@dataclass(frozen=True)
class Comparison:
    base: Base
    head: Head
    edits: Edits
    doubts: dict[str, str]  # by cluster, why its objects do not tell the effect
    errors: tuple[str, ...]  # of the charts that did not render, whose objects neither side has


def compare_all(pairs: Sequence[Pair], then: Files, project: str, ref: str) -> tuple[list[Comparison | Plan], set[str]]:
    """And the files that they use. A release that is unchanged, or that cannot be rendered, gives its plan at once."""
    with opened(then, project, ref) as old, opened(WorkTree(), project) as new:
        outcomes = in_parallel(lambda pair: _outcome(old, new, pair), pairs, _AT_ONCE)
        # A release whose Kustomization or Application is removed goes with it, and may take others along.
        remaining = {index: was for index, (was, now) in enumerate(pairs) if was and now}
        while gone := _withdrawn(old, new, outcomes, remaining):
            for index in gone:
                outcomes[index] = _outcome(old, new, (remaining.pop(index), None))
        return outcomes, old.used | new.used


def render_all(releases: Sequence[Release], project: str) -> list[list[Manifest]]:
    def objects_of(release: Release) -> list[Manifest]:
        with _blaming(side, release):
            recipe = recipe_of(side, release)
            return [*recipe.objects, *(item for run in recipe.runs.values() for item in render(side, run).objects)]

    with opened(WorkTree(), project) as side:
        return in_parallel(objects_of, releases, _AT_ONCE)


def _withdrawn(old: Side, new: Side, outcomes: Sequence[Comparison | Plan], releases: dict[int, Release]) -> list[int]:
    compared = [item for item in outcomes if isinstance(item, Comparison)]
    was = {found.folder for item in compared for found in deployed_folders(old, item.base.objects) if found.is_pruned}
    now = {found.folder for item in compared for found in deployed_folders(new, item.head.objects)}
    return [index for index, release in releases.items() if _reads(release, was - now) and not _reads(release, now)]


def _reads(release: Release, folders: set[str]) -> bool:
    source = release.source or Source()
    return not folders.isdisjoint((*source.kustomize, *source.manifests))


@contextmanager
def _blaming(side: Side, release: Release | None, part: str = "") -> Iterator[None]:
    try:
        yield
    except InputError as error:
        subject = f"The release {release.name if release else ''}" + (f" ({part})" if part else "")
        where = f" at {side.label}" if side.label else ""
        raise InputError(Problem(f"{subject} cannot be rendered{where}: {side.unstaged(str(error))}")) from None


def _outcome(old: Side, new: Side, pair: Pair) -> Comparison | Plan:
    try:
        return _compare(old, new, *pair) or Plan((), unchanged_releases=1)
    except InputError as error:
        return Plan((), errors=(str(error),), is_partial=True)


def _compare(old: Side, new: Side, was: Release | None, now: Release | None) -> Comparison | None:
    before, after = _Rendering(old, was), _Rendering(new, now)
    if was and now and was.recipe == now.recipe and before.files == after.files and is_whole(now, after.files):
        return None
    old_recipe, new_recipe = before.recipe(), after.recipe()
    old_runs = {title: run for title, run in old_recipe.runs.items() if run not in new_recipe.runs.values()}
    new_runs = {title: run for title, run in new_recipe.runs.items() if run not in old_recipe.runs.values()}
    if not (old_runs or new_runs) and old_recipe.objects == new_recipe.objects:
        return None

    old_objects, new_objects = before.render(old_runs), after.render(new_runs)
    failed = before.failures | after.failures
    release = now or was
    assert release is not None
    unseen: list[str] = []
    doubts: dict[str, str] = {}
    charts: list[ChartChange] = []
    for title, run in ((title, run) for title, run in new_runs.items() if title not in failed):
        with _blaming(new, release, title), distrusting():
            clusters = {pool.cluster for pool in take_inventory(new_objects[title].objects).pools.values()}
        subject = f"the {title} of {release.name}" if title else f"the release {release.name}"
        unseen += [
            f"In {subject}, {gap}." for gap in (blind_spots(new, run, new_objects[title]) if clusters else run.gaps)
        ]
        renamed = (other for other in old_runs.values() if (other.namespace, other.name) == (run.namespace, run.name))
        if former := old_runs.get(title) or next(renamed, None):
            charts += _chart_changes(old, former, new, run, frozenset(clusters))
            if why := _doubt(former, run, subject):
                doubts |= dict.fromkeys(clusters, why)

    def comparable(rendered: dict[str, Rendered]) -> Iterator[Manifest]:
        return (item for title, own in rendered.items() if title not in failed for item in own.objects)

    return Comparison(
        Base([*old_recipe.objects, *comparable(old_objects)], old.label, unseen=tuple(unseen)),
        Head([*new_recipe.objects, *comparable(new_objects)], [], owner=release.name),
        replace(edits_between(before.files, after.files, was, now, old.label), charts=tuple(charts)),
        doubts,
        tuple(failed.values()),
    )


class _Rendering:
    """One side of one release, which may not exist there."""

    def __init__(self, side: Side, release: Release | None) -> None:
        self._side, self._release = side, release
        self.failures: dict[str, str] = {}
        with _blaming(side, release):
            self.files: Snapshot = inputs(side, release) if release else {}

    def recipe(self) -> Recipe:
        with _blaming(self._side, self._release):
            return recipe_of(self._side, self._release) if self._release else Recipe()

    def render(self, runs: dict[str, HelmRun]) -> dict[str, Rendered]:
        """A chart that fails does not keep the others from being planned."""
        rendered = {}
        for title, run in runs.items():
            self.files |= run.files
            try:
                with _blaming(self._side, self._release, title):
                    rendered[title] = render(self._side, run)
            except InputError as error:
                self.failures[title] = str(error)
        return rendered


def _doubt(was: HelmRun, now: HelmRun, subject: str) -> str | None:
    if was.target != now.target:
        return f"{subject} gets another name, chart or destination, and may be uninstalled first"
    if was.is_suspended and not now.is_suspended:
        return f"{subject} is resumed, with all that has changed since it was suspended"
    return f"an input of {subject} changes that the plan cannot read" if was.opaque != now.opaque else None


def _chart_changes(old: Side, was: HelmRun, new: Side, now: HelmRun, clusters: frozenset[str]) -> Iterator[ChartChange]:
    if was.chart is None or now.chart is None:
        return
    before, after = ([part[1:3] for part in remote_parts(*side)] for side in ((old, was.chart), (new, now.chart)))
    versions = dict(part for part in before if part not in after)
    yield from (
        ChartChange(clusters, name, versions.get(name), version)
        for name, version in after
        if (name, version) not in before
    )
    templates = ({path: text for path, text in run.files.items() if "templates/" in path} for run in (was, now))
    if isinstance(now.chart, str) and next(templates) != next(templates):
        yield ChartChange(clusters, now.chart)
