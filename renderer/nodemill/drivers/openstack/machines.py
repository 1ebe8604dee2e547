"""An inventory as the engine's machines, with all that is in doubt about each. Pure."""

from collections.abc import Iterator
from typing import NamedTuple

from nodemill.common.trees import Map, lookup
from nodemill.drivers.openstack import marks, obstacles, retention, states
from nodemill.drivers.openstack.inventory import Inventory, Parts, users_of, volumes_of
from nodemill.drivers.openstack.requests import ROOT
from nodemill.rollout.machine import Custody, Key, Machine, State


class Unmarked(NamedTuple):
    """What a server's disks lack."""

    volumes: list[Map]  # they have no ID in their marks
    tags: list[str]  # for its port, which has yet to say that the server has these retained disks


def machines(inventory: Inventory, key: Key) -> list[Machine]:
    if (parts := inventory.parts.get(key)) is None:
        return []
    return [_machine(inventory, key, server) for server in parts.servers] or [_remains(inventory, key)]


def unmarked(inventory: Inventory, key: Key, server: Map) -> Unmarked:
    parts, retained = inventory.parts[key], retention.held_by(inventory, (key.group, key.slot), server)
    names = {marks.mark(volume, "disk") for volume in retained} - marks.retained_names(parts.ports)
    return Unmarked(
        [volume for volume in (*parts.used_volumes, *retained) if not marks.has_own_id(volume)],
        [marks.retains_tag(name) for name in sorted(names)] if parts.ports else [],
    )


def _machine(inventory: Inventory, key: Key, server: Map) -> Machine:
    parts = inventory.parts[key]
    has_run = not _is_empty(parts, server)
    # A failed duplicate goes alone, so doubts about the parts do not concern it.
    doubt = next(_doubts(inventory, parts), "") if has_run or len(parts.servers) == 1 else ""
    lacking = unmarked(inventory, key, server)
    volumes = parts.volumes + lacking.volumes
    takes_marks = states.takes_metadata(server) and all(map(states.volume_takes_metadata, volumes))
    is_markable = takes_marks and not doubt  # marking one of two candidates would be choosing it
    first_port = min(parts.ports, key=lambda port: port["created_at"], default={})
    return Machine(
        id=server["id"],
        name=server["name"],
        key=key,
        driver="openstack",
        state=states.state(server),
        static_ip=marks.mark(server, "address"),
        address=marks.mark(server, "address") or lookup(first_port, ("fixed_ips", 0, "ip_address"), ""),
        other_addresses=tuple(item["ip_address"] for port in parts.ports for item in port.get("fixed_ips", ())),
        runs_on=server.get("OS-EXT-SRV-ATTR:host") or server.get("hostId", ""),
        created=server["created"],
        detail=states.detail(server) or doubt,
        facts=marks.facts(server),
        data_disks=_data_disks(parts) if has_run else (),
        custody=marks.custody(server),
        has_run=has_run,
        busy=states.busy(server),
        doubt=doubt,
        missing_disks=_missing_disks(inventory, key),
        needs_marks=is_markable and (any(lacking) or not marks.has_own_id(server)),
        is_markable=is_markable,
        hold=marks.hold(server),
        halt=marks.mark(server, "halt"),
    )


def _remains(inventory: Inventory, key: Key) -> Machine:
    """Only volumes that are all pending prove that there never was a server."""
    parts, name = inventory.parts[key], "-".join(map(str, key))
    return Machine(
        id=name,
        name=name,
        key=key,
        driver="openstack",
        state=State.INCOMPLETE,
        data_disks=_data_disks(parts),
        custody=max(map(marks.custody, parts.volumes), default=Custody()),
        has_run=bool(parts.used_volumes or marks.retained_names(parts.ports) or not parts.volumes),
        doubt=next(_doubts(inventory, parts), ""),
        missing_disks=_missing_disks(inventory, key),
    )


def _is_empty(parts: Parts, server: Map) -> bool:
    """Whether deleting the server takes no data. A volume that it was not created with has a past of its own."""
    has_only_its_own = all(volume["id"] in volumes_of(server) for volume in parts.used_volumes)
    return states.never_launched(server) and (has_only_its_own or len(parts.servers) > 1)


def _doubts(inventory: Inventory, parts: Parts) -> Iterator[str]:
    candidates = [server for server in parts.servers if not states.never_launched(server)]
    yield from obstacles.twins("server", candidates, "this machine")
    for volume in parts.used_volumes:
        yield from obstacles.twin_volumes(volume, parts.used_volumes)

    users = {user for part in (*parts.ports, *parts.volumes) for user in users_of(part)}
    for user in sorted(users.difference(server["id"] for server in parts.servers) & inventory.server_ids):
        fix = "detach them" if parts.servers else "restore its nodemill tag and metadata, or detach them"
        yield f"the server {user} uses some of its ports or volumes; {fix}"

    # Until its marks have its ID, only its port tells a server from a copy whose original is gone.
    for server in candidates:
        has_port = any(server["id"] in users_of(port) for port in parts.ports)
        is_expected = server["status"] != "BUILD" and states.state(server) != State.DELETING
        if is_expected and not (has_port or marks.has_own_id(server)):
            fix = "if it is the machine, set its property nodemill:id to that ID; if not, remove its nodemill:release"
            yield f"the server {server['id']} has none of the machine's ports, and may be a copy; {fix}"


def _data_disks(parts: Parts) -> tuple[str, ...]:
    return tuple(sorted({marks.mark(volume, "disk") for volume in parts.used_volumes} - {ROOT}))


def _missing_disks(inventory: Inventory, key: Key) -> tuple[str, ...]:
    slot, given = (key.group, key.slot), marks.retained_names(inventory.parts[key].ports)
    gone = {name for name in given if not inventory.retained_as(slot, name)}
    return tuple(sorted(gone.union(retention.unusable(inventory, slot))))
