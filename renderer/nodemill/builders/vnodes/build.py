"""VNodes, the VNodeGroup that lists them, and the allocations of their addresses."""

from collections.abc import Iterator

from nodemill.builders.conditions import conditions_in_seconds
from nodemill.builders.metadata import group_metadata, metadata, pool_metadata, protection, template_metadata
from nodemill.builders.vnodes.resolve import is_replaced_in_place
from nodemill.common.durations import seconds
from nodemill.common.merging import compact
from nodemill.common.trees import Map
from nodemill.groups.model import NodeGroup, ReleaseSettings
from nodemill.objects.manifest import Manifest, Metadata
from nodemill.objects.metadata import IMMUTABLE, SLOT_LABEL
from nodemill.objects.vnodes import API_VERSION


def vnodes(release: ReleaseSettings, group: NodeGroup) -> Iterator[Manifest]:
    for slot in group.slots:
        own = template_metadata(release, group, slot)
        own["labels"] = {**own["labels"], **IMMUTABLE, SLOT_LABEL: str(slot.number)}
        yield {"apiVersion": API_VERSION, "kind": "VNode", "metadata": own, "spec": slot.spec}


def vnode_group(release: ReleaseSettings, group: NodeGroup) -> Manifest:
    settings = group.settings
    optional = {
        "paused": settings["paused"] or None,
        "gpus": settings["gpus"].get("count") or None,
        "readyPort": settings.get("readyPort") or None,
        "pauseBetweenBatchesSeconds": seconds(settings["rolloutStrategy"].get("pauseBetweenBatches", 0)) or None,
        "nodeLabels": group.labels.synced,
        "healthCheck": _health_check(settings["healthCheck"]["spec"]) if settings["healthCheck"]["enabled"] else None,
    }
    spec = {
        "replicas": len(group.slots),
        "members": [{"slot": slot.number, "name": slot.name, **slot.own} for slot in group.slots],
        "template": group.machine.content,
        "rollout": rollout_budget(group),
        "deletionProtection": settings["deletionProtection"],
        "nodeDrainTimeoutSeconds": seconds(settings["nodeDrainTimeout"]),
        **compact(optional),
    }
    own = pool_metadata(release, group, protection(group))
    return {"apiVersion": API_VERSION, "kind": "VNodeGroup", "metadata": own, "spec": spec}


def rollout_budget(group: NodeGroup) -> Map:
    strategy = group.settings["rolloutStrategy"]
    budget = {"type": strategy["type"], **strategy["rollingUpdate"]}
    return {**budget, "maxSurge": 0} if is_replaced_in_place(group.settings) else budget


def _health_check(given: Map) -> Map:
    check = {
        "maxUnhealthy": given.get("maxUnhealthy"),
        "unhealthyRange": given.get("unhealthyRange"),
        "nodeStartupTimeoutSeconds": seconds(given["nodeStartupTimeout"]),
        "unhealthyConditions": conditions_in_seconds(given["unhealthyConditions"]),
    }
    return compact(check)


def allocation(release: ReleaseSettings, group: NodeGroup) -> Manifest:
    """The group's addresses. It is rendered even when empty, or a kept object would hold the old ones."""
    entries = [
        {
            "ipAddress": slot.own["staticIP"],
            "hwAddress": slot.own["macAddress"],
            "owner": f"{group.object_name}/{slot.number}",
        }
        for slot in (group.slots if group.addresses else ())
    ]
    return _allocation(group_metadata(release, group, protection(group)), entries)


def reserved_allocation(release: ReleaseSettings) -> Manifest:
    """The reserved addresses. It is rendered even when empty, as Helm would delete it too late to free one."""
    # No group's name has a dot, so no group can take this one.
    own = metadata(release, f"{release.name}.reserved", {f"{release.prefix}/cluster": release.cluster}, {})
    return _allocation(own, release.reservations)


def _allocation(own: Metadata, entries: list[Map]) -> Manifest:
    return {"apiVersion": API_VERSION, "kind": "StaticIPAllocation", "metadata": own, "allocations": entries}
