"""All that one owner has in a cloud, from a few listings and no request per machine. Copies are left out."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from nodemill.common.trees import Map
from nodemill.drivers.openstack import marks
from nodemill.drivers.openstack.cloud import Cloud
from nodemill.rollout.machine import Key, Machine, Owner

Slot = tuple[str, int]


@dataclass
class Parts:
    """What carries one machine's key. A late request, or a copy made before the ID was marked, gives two of a kind."""

    servers: list[Map] = field(default_factory=list)
    ports: list[Map] = field(default_factory=list)
    volumes: list[Map] = field(default_factory=list)

    @property
    def used_volumes(self) -> list[Map]:
        """Those that may hold data."""
        return [volume for volume in self.volumes if not marks.is_pending(volume)]


@dataclass
class Inventory:
    parts: dict[Key, Parts] = field(default_factory=dict)
    retained: dict[Slot, list[Map]] = field(default_factory=dict)
    other_servers: set[str] = field(default_factory=set)  # not listed as ours, although they use a port or a volume
    snapshotted: set[str] = field(default_factory=set)  # the IDs of volumes; looked up only if some are retained

    def parts_in(self, slot: Slot) -> list[Parts]:
        return self._by_slot.get(slot, [])

    def servers_in(self, slot: Slot) -> list[Map]:
        return [server for parts in self.parts_in(slot) for server in parts.servers]

    def server_of(self, machine: Machine) -> Map:
        return next(server for server in self.parts[machine.key].servers if server["id"] == machine.id)

    def retained_as(self, slot: Slot, disk: str) -> list[Map]:
        return named(self.retained.get(slot, ()), disk)

    @cached_property
    def server_ids(self) -> set[str]:
        """Of all servers that are known to exist."""
        return self.other_servers | {server["id"] for parts in self.parts.values() for server in parts.servers}

    @cached_property
    def _by_slot(self) -> dict[Slot, list[Parts]]:
        by_slot = defaultdict(list)
        for key, parts in self.parts.items():
            by_slot[key.group, key.slot].append(parts)
        return by_slot


def take_inventory(cloud: Cloud, owner: Owner) -> Inventory:
    parts: dict[Key, Parts] = defaultdict(Parts)
    retained: dict[Slot, list[Map]] = defaultdict(list)
    # Servers come first, so that the ports and volumes of one that has launched show as its own.
    for key, server in _originals(owner, cloud.each("compute", "/servers/detail", tags=marks.owner_tag(owner))):
        parts[key].servers.append(server)
    for port in cloud.each("network", "/ports", project_id=cloud.project):
        if port_key := marks.key_in_description(owner, port):
            parts[port_key].ports.append(port)
    servers = [server for own in parts.values() for server in own.servers]
    # If a server has volumes and Cinder is out of reach, the listing has to fail.
    lists_volumes = any(map(volumes_of, servers)) or cloud.has_volumes
    volumes = list(cloud.each("block_storage", "/volumes/detail")) if lists_volumes else []
    for key, volume in _originals(owner, volumes):
        is_retained = marks.mark(volume, "retained") and not marks.is_pending(volume)
        (retained[key.group, key.slot] if is_retained else parts[key].volumes).append(volume)

    # Nova's listing has left out servers that are newer, soft-deleted, without their tag, or in a cell that is down.
    users = {user for own in parts.values() for part in (*own.ports, *own.volumes) for user in users_of(part)}
    others = set()
    for user in sorted(users - {server["id"] for server in servers}):
        if found := cloud.find("compute", "GET", f"/servers/{user}"):
            server = found["server"]
            if marks.owner_tag(owner) in server["tags"] and (own_key := _key_of(owner, server)):
                parts[own_key].servers.append(server)
            else:
                others.add(user)
    inventory = Inventory(dict(parts), dict(retained), others)
    for slot, volume in list(_restored_in_use(owner, volumes, inventory)):
        inventory.retained.setdefault(slot, []).append(volume)
    inventory.snapshotted = snapshotted(cloud) if inventory.retained else set()
    return inventory


def snapshotted(cloud: Cloud) -> set[str]:
    return {snapshot["volume_id"] for snapshot in cloud.each("block_storage", "/snapshots")}


def named(volumes: Iterable[Map], disk: str) -> list[Map]:
    return [volume for volume in volumes if marks.mark(volume, "disk") == disk]


def users_of(part: Map) -> set[str]:
    """The IDs of the servers that a port or a volume is attached to."""
    users = [part.get("device_id"), *(attachment["server_id"] for attachment in part.get("attachments", ()))]
    return set(filter(None, users))


def volumes_of(server: Map) -> dict[str, bool]:
    """The IDs of a server's volumes, and whether Nova deletes each with it."""
    listed = server.get("os-extended-volumes:volumes_attached", ())
    return {volume["id"]: bool(volume.get("delete_on_termination")) for volume in listed}


def _restored_in_use(owner: Owner, volumes: list[Map], inventory: Inventory) -> Iterator[tuple[Slot, Map]]:
    """The first release took a restored volume for the retained disk, so a machine may have one in place of that."""
    for volume in filter(marks.is_from_backup, volumes):
        key = marks.key_in_metadata(owner, volume)
        if key and marks.mark(volume, "retained") and not marks.mark(volume, "id"):
            slot = key.group, key.slot
            users = users_of(volume).intersection(server["id"] for server in inventory.servers_in(slot))
            if users.difference(*map(users_of, inventory.retained_as(slot, marks.mark(volume, "disk")))):
                yield slot, volume


def _originals(owner: Owner, resources: Iterable[Map]) -> Iterator[tuple[Key, Map]]:
    return ((key, resource) for resource in resources if (key := _key_of(owner, resource)))


def _key_of(owner: Owner, resource: Map) -> Key | None:
    key = marks.key_in_metadata(owner, resource)
    return key if key and not marks.is_copy(resource) else None
