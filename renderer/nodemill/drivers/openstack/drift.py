"""How a server differs from what it was made as. Pure."""

from collections.abc import Iterator

from nodemill.common.trees import Map, lookup
from nodemill.drivers.openstack import marks
from nodemill.drivers.openstack.inventory import Inventory, named, users_of, volumes_of
from nodemill.drivers.openstack.requests import ROOT
from nodemill.rollout.machine import Drift, Key
from nodemill.rollout.target import Desired


def drift(inventory: Inventory, key: Key, server: Map, desired: Desired | None, flavor: str) -> Iterator[Drift]:
    """`desired` is None for an outdated machine. `flavor` is the name of its own, if that is known."""
    if flavor and (actual := lookup(server, ("flavor", "original_name"), flavor)) != flavor:
        yield Drift(f"it has the flavor {actual}, not {flavor}")
    ports = inventory.parts[key].ports
    yield from (Drift(f"its port {port['name']} is detached") for port in ports if server["id"] not in users_of(port))
    address = marks.mark(server, "address")
    if address and all(item["ip_address"] != address for port in ports for item in port["fixed_ips"]):
        yield Drift(f"none of its ports has its address {address}")
    for disk, size in _sizes(desired).items() if desired else ():
        name = disk.lstrip(".")
        match _candidates(inventory, key, disk):
            case []:
                yield Drift(f"its disk {name} is gone")
            case [volume]:
                # After a detachment that failed halfway, Nova and Cinder disagree.
                if volume["id"] not in volumes_of(server) or volume["status"] == "available":
                    yield Drift(f"its disk {name} is detached", _can_attach(volume, disk, server))
                if volume["size"] != size:
                    yield Drift(f"its disk {name} has {volume['size']} GiB, not {size}")


def to_attach(inventory: Inventory, desired: Desired, server: Map) -> Iterator[tuple[str, Map]]:
    """The volumes that the drift calls repairable, each after the name of its disk."""
    for disk in _sizes(desired):
        match _candidates(inventory, desired.key, disk):
            case [volume] if _can_attach(volume, disk, server):
                yield disk, volume


def _can_attach(volume: Map, disk: str, server: Map) -> bool:
    is_free = volume["status"] == "available" and volume["id"] not in volumes_of(server)
    return is_free and disk != ROOT and not server["status"].startswith("SHELVED")  # which takes no tag


def _candidates(inventory: Inventory, key: Key, disk: str) -> list[Map]:
    return named(inventory.parts[key].used_volumes, disk) or inventory.retained_as((key.group, key.slot), disk)


def _sizes(desired: Desired) -> dict[str, int]:
    """Of the disks that are volumes."""
    server = desired.spec["openstack"]
    devices = (item for item in server.get("additionalBlockDevices", ()) if item["storage"]["type"] == "Volume")
    root = {ROOT: server["rootVolume"]["sizeGiB"]} if "rootVolume" in server else {}
    return root | {item["name"]: item["sizeGiB"] for item in devices}
