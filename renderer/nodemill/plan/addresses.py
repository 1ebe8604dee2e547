"""Static addresses that a change would move from one slot to another, where two machines could come to share one."""

from collections import defaultdict
from collections.abc import Iterator

from nodemill.common.wording import some
from nodemill.plan.inventory import Inventory


def moved_between(before: Inventory, after: Inventory) -> Iterator[str]:
    was, now = _slots_by_namespace(before), _slots_by_namespace(after)
    for namespace, slots in now.items():
        yield from moved_addresses(was[namespace], slots)


def _slots_by_namespace(inventory: Inventory) -> dict[str, dict[str, tuple[str, int]]]:
    found: dict[str, dict[str, tuple[str, int]]] = defaultdict(dict)
    for reference, pool in inventory.pools.items():
        found[reference.namespace] |= {
            address: (reference.name, slot) for address, slot in pool.slots_by_address.items()
        }
    return found


def moved_addresses(before: dict[str, tuple[str, int]], after: dict[str, tuple[str, int]]) -> Iterator[str]:
    """Each side has the group and slot of each address."""
    moves = [
        f"{address} from slot {was[1]} of {was[0]} to slot {now[1]} of {now[0]}"
        for address, now in after.items()
        if (was := before.get(address, now)) != now
    ]
    if moves:
        yield (
            f"Addresses would move between slots: {some(moves, 5, '; ')}. Only append to staticIPs. "
            "To retire an address, put a free one in its place; to reuse one, first roll out a change that frees it."
        )
