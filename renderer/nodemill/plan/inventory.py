"""A set of objects, whichever tool made them, sorted into pools and the rest."""

from collections.abc import Iterable
from typing import NamedTuple

from nodemill.objects.manifest import Manifest
from nodemill.objects.metadata import GROUP_LABEL, labels_of
from nodemill.objects.reference import Reference
from nodemill.plan.pools import POOL_TYPES, Pool


class Inventory(NamedTuple):
    pools: dict[Reference, Pool]
    others: dict[Reference, Manifest]


def take_inventory(manifests: Iterable[Manifest]) -> Inventory:
    objects = {Reference.of(manifest): manifest for manifest in manifests}
    roots = [reference for reference in objects if reference.kind in POOL_TYPES]
    pools: dict[Reference, Pool] = {}
    for kind, pool_type in POOL_TYPES.items():
        own = [root for root in roots if root.kind == kind]
        pools.update(zip(own, pool_type.gather([objects[root] for root in own], objects), strict=True))
    in_pools = {id(manifest) for pool in pools.values() for manifest in pool.objects}
    others = {
        reference: manifest
        for reference, manifest in objects.items()
        if id(manifest) not in in_pools and not _is_superseded(reference, manifest)
    }
    return Inventory({root: pools[root] for root in roots}, others)


def _is_superseded(reference: Reference, manifest: Manifest) -> bool:
    """A dump of a cluster has old templates and VNodes. It is no change that these are not rendered."""
    return reference.kind.is_template or GROUP_LABEL in labels_of(manifest)
