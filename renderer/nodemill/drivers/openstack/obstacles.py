"""Why a server or a volume cannot be deleted or used, each with the way out. Pure."""

from collections.abc import Iterator

from nodemill.common.trees import Map
from nodemill.drivers.openstack import marks, states
from nodemill.drivers.openstack.inventory import Parts, named, users_of, volumes_of


def twins(kind: str, candidates: list[Map], place: str) -> Iterator[str]:
    if len(candidates) > 1:
        ids = " and ".join(sorted(candidate["id"] for candidate in candidates))
        yield f"the {kind}s {ids} each claim to be {place}; remove the property nodemill:release from the wrong one"


def twin_volumes(volume: Map, among: list[Map]) -> Iterator[str]:
    disk = marks.mark(volume, "disk")
    return twins("volume", named(among, disk), f"the disk {disk}")


def attached_elsewhere(volume: Map, servers: list[Map]) -> Iterator[str]:
    """`servers` are those that may have it."""
    for user in sorted(users_of(volume) - {server["id"] for server in servers}):
        yield f"{_volume(volume)} is attached to the server {user}; detach it"
    # A server that is shelved or not built yet only reserves its volumes, and Cinder does not say which server it is.
    is_ours = any(server["status"] == "BUILD" or volume["id"] in volumes_of(server) for server in servers)
    if volume["status"] == "reserved" and not is_ours:
        yield f"{_volume(volume)} is reserved for another server; detach it"


def to_using(volume: Map, servers: list[Map]) -> Iterator[str]:
    yield from attached_elsewhere(volume, servers)
    if not states.is_usable(volume):
        yield _in_status(volume)
    # Nova deletes such a server from its database alone, and its guest may go on writing.
    for server in servers:
        if states.has_silent_host(server) and volume["id"] in volumes_of(server):
            fix = "have that host brought back, or powered off and marked as forced down"
            yield f"{_volume(volume)} is attached on a host that does not answer; {fix}"


def to_deleting_volume(volume: Map, servers: list[Map], snapshotted: set[str]) -> Iterator[str]:
    yield from attached_elsewhere(volume, servers)
    if not states.is_deletable(volume):
        yield _in_status(volume)
    if volume["id"] in snapshotted:
        yield f"{_volume(volume)} has a snapshot; delete the snapshot first"
    if volume.get("group_id") or volume.get("consistencygroup_id"):
        yield f"{_volume(volume)} is in a volume group; take it out first"


def to_deleting_server(server: Map, going: Parts) -> Iterator[str]:
    if server.get("locked"):
        yield f"the server {server['id']} is locked; unlock it"
    for volume_id, goes_with_it in volumes_of(server).items():
        if goes_with_it and all(volume["id"] != volume_id for volume in going.volumes):
            yield f"Nova would delete the volume {volume_id} with it; unset delete_on_termination, or detach the volume"


def _in_status(volume: Map) -> str:
    return f"{_volume(volume)} has the status {volume['status']}; let that end, or have its status reset"


def _volume(volume: Map) -> str:
    return f"the volume {volume['name']} ({volume['id']})"
