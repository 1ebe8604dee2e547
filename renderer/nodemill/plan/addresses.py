"""Static addresses that a change would move from one slot to another, where two machines could come to share one."""

from collections.abc import Iterator

from nodemill.common.wording import some
from nodemill.plan.inventory import Inventory


def moved_between(before: Inventory, after: Inventory) -> Iterator[str]:
    def slots_by_address(inventory: Inventory, namespace: str) -> dict[str, tuple[str, int]]:
        return {
            member["staticIP"]: (identity.name, member["slot"])
            for identity, group in inventory.groups.items()
            if identity.namespace == namespace
            for member in group.members
            if "staticIP" in member
        }

    for namespace in dict.fromkeys(identity.namespace for identity, group in after.groups.items() if group.has_vnodes):
        yield from moved_addresses(slots_by_address(before, namespace), slots_by_address(after, namespace))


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
