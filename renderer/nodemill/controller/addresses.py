"""Who may boot with a static address. Admission policies prevent slips, and this decides."""

from collections import defaultdict
from collections.abc import Iterable
from ipaddress import ip_address

from nodemill.common.trees import lookup
from nodemill.controller.store import Store
from nodemill.objects import kinds
from nodemill.objects.manifest import Manifest
from nodemill.objects.metadata import owner_reference

_CLAIM = "claim."  # no group's name has a dot

Holders = dict[str, set[str]]


def holders(allocations: Iterable[Manifest]) -> Holders:
    """The owners of each address, where an empty one reserves it."""
    found: Holders = defaultdict(set)
    for allocation in allocations:
        for entry in allocation.get("allocations") or ():
            if "ipAddress" in entry:
                found[str(ip_address(entry["ipAddress"]))].add(entry.get("owner", ""))
    return found


def rival(address: str, owner: str, held: Holders) -> str | None:
    others = held.get(str(ip_address(address)), set()) - {owner}
    return f"the address {address} is {f'taken by {max(others)}' if any(others) else 'reserved'}" if others else None


def is_allocated(address: str, owner: str, held: Holders) -> bool:
    return owner in held.get(str(ip_address(address)), ())


def claim(store: Store, vnode: Manifest) -> None:
    """For a hand-written VNode. The claim is named after the address, so only one can be created."""
    address, name = vnode["spec"]["staticIP"], vnode["metadata"]["name"]
    mac = lookup(vnode, ("spec", "devices", "interfaces", 0, "macAddress"))
    store.create(
        {
            "kind": "StaticIPAllocation",
            "metadata": {"name": _claim_name(address), "ownerReferences": [owner_reference(vnode)]},
            "allocations": [{"ipAddress": address, "owner": name, **({"hwAddress": mac} if mac else {})}],
        }
    )


def release(store: Store, vnode: Manifest, in_use: Iterable[str]) -> None:
    """Gives up the VNode's claims, but for those on the addresses `in_use`."""
    kept = set(map(_claim_name, in_use))
    for name, allocation in store.all(kinds.STATIC_IP_ALLOCATION).items():
        is_own = lookup(allocation, ("metadata", "ownerReferences", 0, "uid")) == vnode["metadata"]["uid"]
        if name.startswith(_CLAIM) and is_own and name not in kept:
            store.delete(allocation)


def _claim_name(address: str) -> str:
    return _CLAIM + ip_address(address).exploded.replace(":", "-")
