"""Pools that pass from one release to another. Planned apart, they would be deleted here and created there."""

from collections.abc import Sequence
from dataclasses import replace

from nodemill.objects.metadata import is_kept, release_of
from nodemill.plan.compare import Base, Head
from nodemill.plan.inventory import take_inventory


def with_handovers(sides: Sequence[tuple[Base, Head]]) -> list[Base]:
    """The bases, with each such pool moved to its new release's. The old one must not prune it on the way."""
    pools = [(take_inventory(base.objects).pools, take_inventory(head.objects).pools) for base, head in sides]
    takers = {item: index for index, (old, new) in enumerate(pools) for item in new if item not in old}
    objects = [list(base.objects) for base, _ in sides]
    for giver, (old, new) in enumerate(pools):
        staying = [manifest for reference, pool in old.items() if reference in new for manifest in pool.objects]
        for reference, pool in old.items():
            if reference in new or (taker := takers.get(reference)) is None:
                continue
            taking = sides[taker][1].owner or release_of(pools[taker][1][reference].root)
            if is_kept(pool.root) or taking == (sides[giver][1].owner or release_of(pool.root)):
                objects[taker] += pool.objects
                objects[giver] = [item for item in objects[giver] if item not in pool.objects or item in staying]
    return [replace(base, objects=own) for (base, _), own in zip(sides, objects, strict=True)]
