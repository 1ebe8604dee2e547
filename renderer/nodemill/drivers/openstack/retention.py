"""Retained disks: which volume a slot's next machine inherits, and what stands in the way."""

from collections.abc import Iterator

from nodemill.common.trees import Map
from nodemill.drivers.openstack import marks, obstacles
from nodemill.drivers.openstack.catalog import Catalog
from nodemill.drivers.openstack.inventory import Inventory, Slot, named, volumes_of
from nodemill.drivers.openstack.requests import Volume
from nodemill.rollout.machine import RetainedDisk
from nodemill.rollout.target import Desired


def retained_disks(inventory: Inventory) -> Iterator[RetainedDisk]:
    for slot, volumes in inventory.retained.items():
        for volume in volumes:
            doubts = [
                *obstacles.twin_volumes(volume, volumes),
                *obstacles.to_deleting_volume(volume, inventory.servers_in(slot), inventory.snapshotted),
            ]
            name, doubt = marks.mark(volume, "disk"), next(iter(doubts), "")
            yield RetainedDisk(volume["id"], "openstack", *slot, name, doubt=doubt)


def unusable(inventory: Inventory, slot: Slot) -> dict[str, str]:
    """The slot's retained disks that no new machine could be given, and why."""
    volumes = inventory.retained.get(slot, [])
    return {
        marks.mark(volume, "disk"): why
        for volume in volumes
        for why in (*obstacles.to_using(volume, inventory.servers_in(slot)), *obstacles.twin_volumes(volume, volumes))
    }


def held_by(inventory: Inventory, slot: Slot, server: Map) -> list[Map]:
    """The slot's retained volumes that the server has, and that no other volume claims to be."""
    volumes = inventory.retained.get(slot, [])
    attached = (volume for volume in volumes if volume["id"] in volumes_of(server))
    return [volume for volume in attached if not any(obstacles.twin_volumes(volume, volumes))]


def inherited(inventory: Inventory, desired: Desired, wanted: Volume) -> list[Map]:
    """The slot's retained volume, or else the one that its old machine will leave. More than one is a doubt."""
    if not wanted.is_retained:
        return []
    slot = desired.group, desired.slot
    in_use = (volume for parts in inventory.parts_in(slot) for volume in parts.used_volumes)
    return inventory.retained_as(slot, wanted.disk) or named(in_use, wanted.disk)


def objections(inventory: Inventory, catalog: Catalog, desired: Desired, wanted: Volume) -> Iterator[str]:
    """Why the new machine cannot get this disk as the values describe it."""
    candidates = inherited(inventory, desired, wanted)
    about = f"{desired.name} cannot get its retained disk {wanted.disk}"
    for volume in candidates[:1]:
        servers = inventory.servers_in((desired.group, desired.slot))
        for why in (*obstacles.twin_volumes(volume, candidates), *obstacles.to_using(volume, servers)):
            yield f"{about}: {why}"
        if (size := volume["size"]) > wanted.body["size"]:
            yield f"{about}: it has {size} GiB, and a volume cannot shrink; set its size to {size} or more"
        asked, actual = wanted.body.get("volume_type"), volume["volume_type"]
        if asked and actual not in (asked, catalog.volume_type(asked)["name"]):
            fix = f"set volumeType to {actual}, or retype the volume {volume['id']} first"
            yield f"{about}: it has the type {actual}, not {asked}; {fix}"
