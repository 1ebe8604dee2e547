"""All that one owner has in a cloud, from three listings and no request per machine."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from nodemill.common.trees import Map, lookup
from nodemill.drivers.openstack import marks
from nodemill.drivers.openstack.cloud import Cloud
from nodemill.drivers.openstack.requests import ROOT
from nodemill.rollout.model import Key, Machine, Owner, RetainedDisk, State

# Any other status means that the server is between two of these.
_STATES = {
    "ACTIVE": State.READY,
    "ERROR": State.FAILED,
    **dict.fromkeys(("SHUTOFF", "PAUSED", "SUSPENDED", "SHELVED", "SHELVED_OFFLOADED"), State.STOPPED),
}


@dataclass
class Parts:
    """What carries one machine's key. There are two servers only if a request that seemed lost came through late."""

    servers: list[Map] = field(default_factory=list)
    ports: list[Map] = field(default_factory=list)
    volumes: list[Map] = field(default_factory=list)


def take_inventory(cloud: Cloud, owner: Owner) -> tuple[dict[Key, Parts], list[RetainedDisk]]:
    parts: dict[Key, Parts] = defaultdict(Parts)
    retained = []
    for server in cloud.each("compute", "/servers/detail", tags=marks.owner_tag(owner)):
        if key := marks.key_in_metadata(owner, server):
            parts[key].servers.append(server)
    for port in cloud.each("network", "/ports", project_id=cloud.project):
        if key := marks.key_in_description(owner, port):
            parts[key].ports.append(port)
    for volume in cloud.each("block_storage", "/volumes/detail") if cloud.has_volumes else ():
        # A clone, or a volume made from a snapshot, may have inherited the marks.
        if (key := marks.key_in_metadata(owner, volume)) and not (volume["snapshot_id"] or volume["source_volid"]):
            if marks.mark(volume, "retained"):
                place = key.group, key.slot, marks.mark(volume, "disk")
                retained.append(RetainedDisk(volume["id"], "openstack", *place, size_gib=volume["size"]))
            else:
                parts[key].volumes.append(volume)
    return dict(parts), retained


def machines(key: Key, parts: Parts) -> Iterator[Machine]:
    disks = tuple(name for volume in parts.volumes if (name := marks.mark(volume, "disk")) != ROOT)
    first_port = min(parts.ports, key=lambda port: port["created_at"], default={})
    if not parts.servers:
        name = "-".join(map(str, key))
        yield Machine(name, name, key, "openstack", State.INCOMPLETE, data_disks=disks)
    for server in parts.servers:
        status = "" if server["status"] == "ACTIVE" else f"its status is {server['status']}"
        yield Machine(
            id=server["id"],
            name=server["name"],
            key=key,
            driver="openstack",
            state=_state(server),
            static_ip=marks.mark(server, "address"),
            address=marks.mark(server, "address") or lookup(first_port, ("fixed_ips", 0, "ip_address"), ""),
            created=server["created"],
            detail=lookup(server, ("fault", "message"), status)[:300],
            facts=marks.facts(server),
            data_disks=disks,
        )


def _state(server: Map) -> State:
    # A server that is being deleted or started still has its former status.
    task, state = server.get("OS-EXT-STS:task_state"), _STATES.get(server["status"], State.STARTING)
    if task == "deleting":
        return State.DELETING
    return State.STARTING if task and state == State.STOPPED else state
