"""What the checks need to know about a group's machines."""

from collections.abc import Iterator

from nodemill.common.trees import KeyPath, Map, lookup
from nodemill.groups.model import NodeGroup
from nodemill.groups.zones import shares
from nodemill.objects.kubeadm import INIT, JOIN

SPEC = ("kubeadmConfigSpec",)


def runs_cloud_init(group: NodeGroup) -> bool:
    spec = group.bootstrap.content if group.is_control_plane else group.bootstrap.content.get(SPEC[0], {})
    return group.driver != "kwok" and spec.get("format") != "ignition"


def registrations(group: NodeGroup) -> Iterator[tuple[KeyPath, Map]]:
    """Each nodeRegistration that kubeadm will read, as the values have it, with its key."""
    if not group.has_vnodes or (group.driver != "kwok" and "join" in group.bootstrap.content):
        for section in (INIT, JOIN) if group.is_control_plane else (JOIN,):
            key = (*SPEC, section, "nodeRegistration")
            yield key, lookup(group.settings, key, {})


def zone_sizes(group: NodeGroup, count: int) -> list[int]:
    """How Cluster API sees `count` machines of the group: each zone is a pool of its own."""
    zones = 1 if group.has_vnodes or group.is_control_plane else len(group.settings.get("failureDomains") or [""])
    return shares(count, zones)
