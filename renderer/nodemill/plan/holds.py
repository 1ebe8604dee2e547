"""What holds a pool's rollout back: a pause of its own or of its Cluster, or the OnDelete strategy."""

from collections.abc import Iterator, Mapping

from nodemill.common.trees import lookup
from nodemill.objects import kinds
from nodemill.objects.clusterapi import PAUSED
from nodemill.objects.manifest import Manifest
from nodemill.objects.metadata import annotations_of, release_of
from nodemill.objects.reference import Reference
from nodemill.plan.inventory import Inventory
from nodemill.plan.model import Cause
from nodemill.plan.pools import Pool
from nodemill.plan.pools.pool import Progress

RELEASING_FIELDS = ("paused", "rolloutStrategy.type")


def mark_holds(before: Inventory, after: Inventory, progress: Mapping[Reference, Progress]) -> None:
    """Tells each pool what its own objects do not. A Cluster that the change leaves out stays as it is."""
    for reference, pool in before.pools.items():
        pool.progress = progress.get(reference)
        pool.is_paused_from_outside = _is_cluster_paused(pool, before.others)
    others = before.others | after.others
    for reference, pool in after.pools.items():
        # We never render the annotation, so we never remove it either.
        old = before.pools.get(reference) if release_of(pool.root) else None
        keeps_annotation = old is not None and PAUSED in annotations_of(old.root)
        pool.is_paused_from_outside = keeps_annotation or _is_cluster_paused(pool, others)


def lifted_holds(before: Pool, after: Pool) -> Iterator[Cause]:
    """The changes that let a rollout go on, if nothing holds it back any more."""
    if after.is_paused or after.strategy.on_delete:
        return
    if before.is_paused:
        yield Cause(RELEASING_FIELDS[0], True, False, replaces=True)
    if before.strategy.on_delete:
        yield Cause(RELEASING_FIELDS[1], "OnDelete", "RollingUpdate", replaces=True)


def _is_cluster_paused(pool: Pool, objects: Mapping[Reference, Manifest]) -> bool:
    cluster = objects.get(Reference(kinds.CLUSTER, pool.reference.namespace, pool.cluster))
    if cluster is None or pool.reference.kind == kinds.VNODE_GROUP:
        return False
    # On the Cluster, the annotation stops only the Cluster's own controllers, and so its topology.
    stops_topology = pool.reference.kind == kinds.CLUSTER and PAUSED in annotations_of(cluster)
    return stops_topology or bool(lookup(cluster, ("spec", "paused")))
