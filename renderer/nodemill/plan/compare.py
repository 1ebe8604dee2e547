"""Two sets of objects to a Plan."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from nodemill.objects import kinds
from nodemill.objects.kinds import Purpose, kind_of
from nodemill.objects.manifest import Manifest
from nodemill.objects.metadata import release_of
from nodemill.objects.normalize import are_same
from nodemill.objects.reference import Reference, references_in
from nodemill.plan.addresses import moved_between
from nodemill.plan.groups import plan_change, plan_creation, plan_deletion
from nodemill.plan.holds import mark_holds
from nodemill.plan.inventory import Inventory, take_inventory
from nodemill.plan.model import Action, GroupPlan, ObjectPlan, Plan
from nodemill.plan.pools import Pool
from nodemill.plan.pools.pool import Progress
from nodemill.plan.refusals import refused_edits
from nodemill.plan.schedule import missing_controllers, schedules_in
from nodemill.plan.templates import missing_templates
from nodemill.plan.versions import skew
from nodemill.plan.warnings import (
    indirect_changes,
    moved_networks,
    moved_virtual_machines,
    renames,
    second_clusters,
    spread_groups,
)


class PlannedRelease(NamedTuple):
    name: str
    namespace: str
    cluster: str


@dataclass(frozen=True)
class Base:
    """What a plan starts from."""

    objects: Sequence[Manifest]
    label: str = "the base"
    is_complete: bool = False  # whether a release that is only here has been removed, and not just left out
    omits_secrets: bool = False
    warnings: tuple[str, ...] = ()
    unseen: tuple[str, ...] = ()  # warnings of what it may lack
    running: Mapping[Reference, int] | None = None  # how many machines each pool has, if a cluster was asked
    progress: Mapping[Reference, Progress] = field(default_factory=dict)
    paused: frozenset[Reference] = frozenset()  # Clusters that are paused, and that the change does not resume


@dataclass(frozen=True)
class Head:
    """What a plan leads to."""

    objects: Sequence[Manifest]
    releases: Sequence[PlannedRelease]  # the plan deletes only what belongs to these
    pinned: frozenset[Reference] = frozenset()  # among the objects, those that exist already and are never written
    # For the objects of another tool, the release to report them under. Then the whole base is that release's too.
    owner: str | None = None


def make_plan(base: Base, head: Head) -> Plan:
    before, after = (take_inventory(_with_namespaces(side.objects, head.releases)) for side in (base, head))
    if base.running is not None:
        # Applying leaves an autoscaled pool with the machines that it has, and a new one starts at its minimum.
        for reference, pool in (*before.pools.items(), *after.pools.items()):
            pool.running = base.running.get(reference, pool.least_count)
    mark_holds(before, after, base.progress, base.paused)
    groups = tuple(_plan_pools(base, head, before, after))
    others = tuple(_plan_other_objects(base, head, before, after))
    has_classes = any(reference.kind == kinds.CLUSTER_CLASS for reference in after.others)
    unseen = (*base.unseen, *indirect_changes(others, has_classes))
    return Plan(
        groups=groups,
        objects=others,
        warnings=(
            *renames(groups),
            *(f"{group.title}: {warning}." for group in groups for warning in group.warnings),
            *missing_controllers(after.others, groups),
            *spread_groups(groups),
            *moved_virtual_machines(others),
            *moved_networks(others),
            *base.warnings,
            *unseen,
        ),
        errors=(
            *moved_between(before, after),
            *second_clusters(groups),
            *(f"{group.title}: {error}." for group in groups for error in group.errors),
            *_refused_objects(others),
        ),
        is_partial=bool(unseen),
        schedules=tuple(schedules_in(after.others, groups)),
    )


def _with_namespaces(manifests: Sequence[Manifest], releases: Sequence[PlannedRelease]) -> Iterator[Manifest]:
    """Most charts leave the namespace to the command line. Such objects are taken to be in their cluster's."""
    by_cluster = {release.cluster: release.namespace for release in releases}
    for manifest in manifests:
        metadata = manifest["metadata"]
        if "namespace" in metadata or not kind_of(manifest).is_namespaced or not releases:
            yield manifest
        else:
            clusters = [cluster for cluster in by_cluster if metadata["name"].startswith(cluster)]
            namespace = by_cluster[max(clusters, key=len)] if clusters else releases[0].namespace
            yield {**manifest, "metadata": {**metadata, "namespace": namespace}}


def _plan_pools(base: Base, head: Head, before: Inventory, after: Inventory) -> Iterator[GroupPlan]:
    pools = (*before.pools.values(), *after.pools.values())
    control_planes = {(pool.reference.namespace, pool.cluster): pool for pool in pools if pool.is_control_plane}
    for reference, pool in after.pools.items():
        if reference in before.pools:
            plan = plan_change(*_without_pinned(before.pools[reference], pool, head.pinned), head.owner is None)
            plan = replace(plan, warnings=(*plan.warnings, *missing_templates(before.pools[reference], pool)))
        else:
            plan = plan_creation(pool)
        if plan.machines.create or plan.machines.replace:
            control_plane = control_planes.get((reference.namespace, pool.cluster))
            plan = replace(plan, warnings=(*plan.warnings, *skew(pool, control_plane)))
        yield _under_owner(plan, pool, head)
    for reference, pool in before.pools.items():
        if reference not in after.pools and (release := _owner(base, head, pool.root, pool.cluster)) is not None:
            yield _under_owner(plan_deletion(pool, release), pool, head)


def _under_owner(plan: GroupPlan, pool: Pool, head: Head) -> GroupPlan:
    if head.owner is None:
        return plan
    name = plan.name if release_of(pool.root) else pool.reference.name
    return replace(plan, release=head.owner or plan.release, name=name)


def _refused_objects(others: Sequence[ObjectPlan]) -> Iterator[str]:
    for item in (item for item in others if item.before and item.after):
        yield from (f"The API server will refuse this, as {why}." for why in refused_edits(*item.before, *item.after))


def _without_pinned(before: Pool, after: Pool, pinned: frozenset[Reference]) -> tuple[Pool, Pool]:
    """A pinned template that both sides use stays as it is, however we would have written it."""
    staying = pinned and pinned.intersection(*(references_in(pool.root).values() for pool in (before, after)))
    return (before.without(staying), after.without(staying)) if staying else (before, after)


def _plan_other_objects(base: Base, head: Head, before: Inventory, after: Inventory) -> Iterator[ObjectPlan]:
    """A template that a pool starts or stops using is neither created nor deleted by that."""
    for reference, manifest in after.others.items():
        stored = (before.objects[reference],) if reference in before.objects else ()
        if not are_same(stored, (manifest,)) and not (reference.kind == kinds.SECRET and base.omits_secrets):
            action = Action.UPDATE if stored else Action.CREATE
            yield ObjectPlan.of(head.owner or release_of(manifest), reference, action, stored, (manifest,))
    for reference, manifest in before.others.items():
        stays = reference in after.objects or (reference.kind.rendered_for == Purpose.CLUSTER and release_of(manifest))
        if not stays and (release := _owner(base, head, manifest, None)) is not None:
            yield ObjectPlan.of(release, reference, Action.DELETE, (manifest,))


def _owner(base: Base, head: Head, manifest: Manifest, cluster: str | None) -> str | None:
    """The release that loses an object which only the base has; None if it belongs to no release in this plan."""
    if head.owner is not None:
        return head.owner
    if name := release_of(manifest):
        return name if base.is_complete or any(release.name == name for release in head.releases) else None
    # Another tool's pool is the release's if it is in its cluster, and of a kind that a release renders as workers.
    in_cluster = (release.name for release in head.releases if release.cluster == cluster)
    return next(in_cluster, None) if kind_of(manifest).rendered_for not in (None, Purpose.CLUSTER) else None
