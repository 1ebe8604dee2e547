"""What holds a pool's rollout back: a pause of its own or of its Cluster, the OnDelete strategy, or `rollout`."""

import math
from collections.abc import Collection, Iterator, Mapping

from nodemill.common.durations import spelled
from nodemill.common.trees import lookup
from nodemill.objects import kinds
from nodemill.objects.clusterapi import PAUSED
from nodemill.objects.manifest import Manifest
from nodemill.objects.metadata import annotations_of, release_of
from nodemill.objects.policy import is_policy, is_scheduled, stored_policy
from nodemill.objects.reference import Reference
from nodemill.plan.inventory import Inventory
from nodemill.plan.model import Cause
from nodemill.plan.pools import Pool
from nodemill.plan.pools.pool import Progress

RELEASING_FIELDS = ("paused", "rolloutStrategy.type", "rollout", "rollout.maxMachineAge")
OUTDATED = Cause("a machine", None, "outdated or too old, and waits for its turn", replaces=True)


def mark_holds(
    before: Inventory, after: Inventory, progress: Mapping[Reference, Progress], paused: Collection[Reference]
) -> None:
    """Tells each pool what its own objects do not. A Cluster that the change leaves out stays as it is."""
    for reference, pool in before.pools.items():
        pool.progress = progress.get(reference)
        pool.is_paused_from_outside = _is_cluster_paused(pool, before.others, paused)
    _mark_ages(before)
    _mark_ages(after)
    others = before.others | after.others
    for reference, pool in after.pools.items():
        # We never render the annotation, so we never remove it either.
        old = before.pools.get(reference) if release_of(pool.root) else None
        keeps_annotation = old is not None and PAUSED in annotations_of(old.root)
        pool.is_paused_from_outside = keeps_annotation or _is_cluster_paused(pool, others, paused)


def lifted_holds(before: Pool, after: Pool) -> Iterator[Cause]:
    """The changes that let a rollout go on, if nothing holds it back any more."""
    if after.is_paused or after.strategy.on_delete:
        return
    if before.is_paused:
        yield Cause(RELEASING_FIELDS[0], True, False, replaces=True)
    if before.strategy.on_delete:
        yield Cause(RELEASING_FIELDS[1], "OnDelete", "RollingUpdate", replaces=True)
    if is_scheduled(before.root) and not (is_scheduled(after.root) or after.is_control_plane):
        yield Cause(RELEASING_FIELDS[2], "set", "unset", replaces=True)
    if 0 < after.max_age_seconds < (before.max_age_seconds or math.inf):
        was, now = (
            spelled(f"{side.max_age_seconds}s") if side.max_age_seconds else "unset" for side in (before, after)
        )
        yield Cause(RELEASING_FIELDS[3], was, now, replaces=True)


def is_counted(before: Pool, after: Pool) -> bool:
    """Whether a cluster has told how many machines `rollout` will replace."""
    return is_scheduled(after.root) and not after.is_paused and before.progress is not None


def has_backlog(before: Pool, after: Pool) -> bool:
    return is_counted(before, after) and bool(before.progress and before.progress.outdated)


def _mark_ages(side: Inventory) -> None:
    for reference, manifest in side.others.items():
        for own in stored_policy(manifest).values() if is_policy(manifest) else ():
            for pool in filter(
                None, (side.pools.get(Reference(own.kind, reference.namespace, name)) for name in own.pools)
            ):
                pool.max_age_seconds = own.max_age_seconds


def _is_cluster_paused(pool: Pool, objects: Mapping[Reference, Manifest], paused: Collection[Reference]) -> bool:
    if pool.reference.kind == kinds.VNODE_GROUP:
        return False
    reference = Reference(kinds.CLUSTER, pool.reference.namespace, pool.cluster)
    if reference in paused or (cluster := objects.get(reference)) is None:
        return reference in paused
    # On the Cluster, the annotation stops only the Cluster's own controllers, and so its topology.
    stops_topology = pool.reference.kind == kinds.CLUSTER and PAUSED in annotations_of(cluster)
    return stops_topology or bool(lookup(cluster, ("spec", "paused")))
