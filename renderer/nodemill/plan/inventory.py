"""A set of objects, whichever tool made them, sorted into pools and the rest."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from nodemill.objects.manifest import Manifest
from nodemill.objects.metadata import GROUP_LABEL, labels_of, release_of
from nodemill.objects.reference import Reference
from nodemill.plan.pools import Pool, pool_type_of


class Inventory(NamedTuple):
    pools: dict[Reference, Pool]
    others: dict[Reference, Manifest]
    objects: dict[Reference, Manifest]  # all of them


def take_inventory(manifests: Iterable[Manifest]) -> Inventory:
    objects = {Reference.of(manifest): manifest for manifest in manifests}
    roots: dict[type[Pool], list[Manifest]] = defaultdict(list)
    for reference, manifest in objects.items():
        if pool_type := pool_type_of(reference.kind):
            roots[pool_type].append(manifest)
    pools = [pool for pool_type, own in roots.items() for pool in pool_type.gather(own, objects)]
    in_pools = {id(manifest) for pool in pools for manifest in pool.objects}
    others = {
        reference: manifest
        for reference, manifest in objects.items()
        if id(manifest) not in in_pools and not _is_superseded(reference, manifest)
    }
    positions = {id(manifest): position for position, manifest in enumerate(objects.values())}
    pools.sort(key=lambda pool: positions.get(id(pool.root), 0))
    return Inventory({pool.reference: pool for pool in pools}, others, objects)


def _is_superseded(reference: Reference, manifest: Manifest) -> bool:
    """A dump of a cluster has old templates and VNodes. It is no change that these are not rendered."""
    return bool(release_of(manifest)) and (reference.kind.is_template or GROUP_LABEL in labels_of(manifest))
