"""The plan for a repository's releases, whichever tool renders them, against a git ref."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from nodemill.common.errors import InputError
from nodemill.common.wording import counted, some
from nodemill.gitops.git import Revision
from nodemill.gitops.history import History
from nodemill.gitops.pinned import fetch_pinned_values
from nodemill.gitops.unread import unread_changes
from nodemill.groups.model import Fleet
from nodemill.plan.compare import Base
from nodemill.plan.doubt import in_doubt
from nodemill.plan.gates import ReleaseGate
from nodemill.plan.handover import with_handovers
from nodemill.plan.model import Action, Plan, combined, unseen
from nodemill.rendering.objects import objects
from nodemill.trace.findings import with_findings
from nodemill.trace.plans import distrusting, head_of, manifests_plan, traced_plan
from nodemill.values.releases import Release, Selection
from nodemill.values.sources import Source

if TYPE_CHECKING:
    from nodemill.gitops.external.plans import Comparison, Pair

_FILES_SHOWN = 10


def plan_against_ref(
    revision: Revision, selection: Selection, fleets: Sequence[Fleet]
) -> tuple[Plan, list[ReleaseGate]]:
    """`fleets` are our own releases as they are now."""
    history = History(revision)
    then, now = history.releases(selection), selection.listed()
    ours = [release for release in then if not release.source]
    fetch_pinned_values(ours)
    base_fleets = [fleet for release in ours if (fleet := history.fleet(release))]
    base = Base(
        objects=[manifest for fleet in base_fleets for manifest in objects(fleet, with_pinned=True)],
        label=revision.ref,
        is_complete=selection.name is None or not selection.uses_project(),
        warnings=(*dict.fromkeys(history.warnings), *_moved_on(revision)),
        unseen=tuple(history.unseen),
    )
    others: list[Plan] = []
    used: set[str] = set()
    if pairs := list(_external_pairs(revision, then, now)):
        from nodemill.gitops.external.plans import compare_all

        outcomes, used = compare_all(pairs, revision, selection.project, revision.ref)
        compared = [item for item in outcomes if not isinstance(item, Plan)]
        with distrusting():
            base, *bases = with_handovers([(base, head_of(fleets)), *((item.base, item.head) for item in compared)])
        others = [*map(_external_plan, compared, bases), *(item for item in outcomes if isinstance(item, Plan))]

        others.append(Plan((), warnings=tuple(_unlisted(pairs))))
    if selection.name is None and selection.namespace is None:
        used |= history.files | {file.path for release in now for file in release.files}
        others.append(_unread(revision, selection.project, used))
    plan = _without_base(traced_plan(base, fleets, base_fleets), history.unreadable)
    plan = with_findings(plan, fleets, base_fleets)
    listed = {(release.namespace, release.name): release for release in (*then, *now)}
    return combined([plan, *others, _unversioned(revision)]), gates_of(list(listed.values()))


def gates_of(releases: Sequence[Release]) -> list[ReleaseGate]:
    return [
        ReleaseGate(release.name, None if release.source else release.namespace, release.max_disrupted)
        for release in releases
        if release.max_disrupted is not None
    ]


def _external_pairs(revision: Revision, then: Sequence[Release], now: Sequence[Release]) -> Iterator["Pair"]:
    """By namespace and name, or else as the same folders under another name."""
    left = {(release.namespace, release.name): release for release in then if release.source}
    wanted = {(release.namespace, release.name): release for release in now if release.source}
    for key, release in wanted.items():
        renamed = (old for old in left if old not in wanted and left[old].recipe == release.recipe)
        was = left.pop(key if key in left else next(renamed, key), None)
        yield was or (release if _was_unlisted(revision, release, then) else None), release
    yield from ((release, None) for release in left.values())


def _was_unlisted(revision: Revision, release: Release, listed: Sequence[Release]) -> bool:
    """A new entry for files that the ref has, and that none of its releases reads. That cluster runs already."""
    taken = [f"{path}/" for other in listed for path in _paths_of(other)]
    own = [path for path in _paths_of(release) if not f"{path}/".startswith(tuple(taken))]
    return bool(own) and all(revision.names(path) or revision.read(path) is not None for path in _paths_of(release))


def _paths_of(release: Release) -> list[str]:
    source = release.source or Source()
    chart = [source.chart] if isinstance(source.chart, str) else []
    return [*chart, *source.kustomize, *source.manifests, *(file.path for file in release.files)]


def _external_plan(comparison: "Comparison", base: Base) -> Plan:
    try:
        plan = manifests_plan(base, comparison.head)
    except InputError as error:
        return Plan((), errors=(f"The release {comparison.head.owner} has no plan: {error}",), is_partial=True)
    groups = [comparison.edits.traced(group) for group in plan.groups]
    for index, group in enumerate(groups):
        if why := comparison.doubts.get(group.cluster):
            groups[index] = in_doubt(group, why)
    failures = Plan((), errors=comparison.errors, is_partial=bool(comparison.errors))
    return combined([replace(plan, groups=tuple(groups)), failures])


def _without_base(plan: Plan, unreadable: set[tuple[str, str]]) -> Plan:
    """Groups whose base did not render look new, and may well be running."""
    groups = (
        in_doubt(replace(group, action=Action.UPDATE, existing=group.machines.create, causes=()), "its base is unknown")
        if (group.namespace, group.release) in unreadable and group.action == Action.CREATE
        else group
        for group in plan.groups
    )
    others = (item for item in plan.objects if (item.namespace, item.release) not in unreadable)
    return replace(plan, groups=tuple(groups), objects=tuple(others))


def _moved_on(revision: Revision) -> Iterator[str]:
    if ahead := revision.commits_ahead():
        yield (
            f"{revision.ref} has {counted(ahead, 'commit')} that this branch lacks, whose changes show in reverse. "
            f"To see only this branch's own, pass --base-ref {revision.ref}...HEAD."
        )


def _unlisted(pairs: Sequence["Pair"]) -> Iterator[str]:
    for was in (was for was, now in pairs if was and not now and all(map(os.path.exists, _paths_of(was)))):
        yield (
            f"The release {was.name} is no longer listed, and so counts as deleted. But its files are still there: "
            "if they are still deployed, nothing is deleted, and later changes to them get no plan."
        )


def _unread(revision: Revision, project: str, used: set[str]) -> Plan:
    files = some(list(unread_changes(revision, project, used)), _FILES_SHOWN)
    why = f"These have changed and seem to be about machines, but no release in {project} reads them: {files}."
    return unseen([why] if files else [])


def _unversioned(revision: Revision) -> Plan:
    files = some(sorted(revision.unversioned), _FILES_SHOWN)
    return unseen([f"Git does not have these, so they are taken to be unchanged: {files}."] if files else [])
