"""What deleting a machine takes and keeps, and what would stop it halfway. Pure."""

from collections.abc import Iterator
from typing import NamedTuple

from nodemill.common.trees import Map
from nodemill.drivers.openstack import marks, obstacles
from nodemill.drivers.openstack.inventory import Inventory, Parts
from nodemill.rollout.machine import Machine, State


class Deletion(NamedTuple):
    going: Parts
    kept: list[Map]  # volumes that become retained


def deletion(inventory: Inventory, machine: Machine, keep: frozenset[str]) -> Deletion:
    parts = inventory.parts.get(machine.key, Parts())
    servers = [server for server in parts.servers if server["id"] == machine.id]
    kept = [volume for volume in parts.used_volumes if machine.has_run and marks.mark(volume, "disk") in keep]
    if servers != parts.servers:  # a duplicate still needs the rest
        return Deletion(Parts(servers), kept)
    return Deletion(Parts(servers, parts.ports, [volume for volume in parts.volumes if volume not in kept]), kept)


def problems(inventory: Inventory, machine: Machine, planned: Deletion, snapshotted: set[str]) -> Iterator[str]:
    going = planned.going
    for server in going.servers:
        yield from obstacles.to_deleting_server(server, going)
    for volume in going.volumes:
        yield from obstacles.to_deleting_volume(volume, going.servers, snapshotted)
    # For a machine that is whole, the rollout's own checks find this.
    for volume in planned.kept if machine.state in (State.INCOMPLETE, State.DELETING) else ():
        earlier = inventory.retained_as((machine.key.group, machine.key.slot), marks.mark(volume, "disk"))
        yield from obstacles.twin_volumes(volume, [volume, *earlier])
