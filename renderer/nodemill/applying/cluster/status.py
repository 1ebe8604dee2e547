"""A release's machines, as the objects in a cluster tell of them."""

from collections.abc import Iterator

from nodemill.applying.cluster.prune import machine_set_of
from nodemill.applying.model import MachineStatus
from nodemill.common.trees import Map, lookup
from nodemill.kube.client import Client
from nodemill.objects.clusterapi import BOOTSTRAP_TEMPLATE_NAME, DEPLOYMENT_LABEL, MACHINE, MACHINE_TEMPLATE_NAME
from nodemill.objects.metadata import GROUP_LABEL, SLOT_LABEL, labels_of
from nodemill.objects.reference import Identity
from nodemill.plan.inventory import GroupObjects

_STATES = {"Running": "ready", "Deleting": "deleting", "Deleted": "deleting", "Failed": "failed", "Stopped": "stopped"}
_WHAT_ROLLS = (MACHINE_TEMPLATE_NAME, BOOTSTRAP_TEMPLATE_NAME, (*MACHINE, "version"), (*MACHINE, "failureDomain"))


def machine_statuses(
    client: Client,
    namespace: str,
    release: str,
    live: dict[Identity, GroupObjects],
    rendered: dict[Identity, GroupObjects],
) -> Iterator[MachineStatus]:
    groups = rendered | live
    has_vnodes = {group.has_vnodes for group in groups.values()}
    machines = client.all("Machine", namespace) if False in has_vnodes else []
    sets = {item["metadata"]["name"]: item for item in client.all("MachineSet", namespace)} if machines else {}
    by_group: dict[tuple[str, str | None], list[Map]] = {}
    for machine in machines:
        by_group.setdefault(("MachineDeployment", labels_of(machine).get(DEPLOYMENT_LABEL)), []).append(machine)
    for vnode in client.all("VNode", namespace) if True in has_vnodes else ():
        by_group.setdefault(("VNodeGroup", labels_of(vnode).get(GROUP_LABEL)), []).append(vnode)

    for identity, group in groups.items():
        wanted, members = rendered.get(identity), by_group.get(identity[1:], [])
        listed = {member["name"] for member in wanted.members} if wanted else set()
        for machine in members:
            source = sets.get(machine_set_of(machine) or "")
            is_current = machine["metadata"]["name"] in listed or bool(
                wanted and source and all(lookup(source, path) == lookup(wanted.root, path) for path in _WHAT_ROLLS)
            )
            yield _status(release, wanted or group, machine, is_current)
        expected = lookup(group.root, ("spec", "replicas"), group.least_count) if wanted else 0
        for _ in range(expected - len(members)):
            yield MachineStatus(release, (wanted or group).name, None, "", group.driver, "missing", False)


def _status(release: str, group: GroupObjects, machine: Map, is_current: bool) -> MachineStatus:
    status, slot = machine.get("status", {}), labels_of(machine).get(SLOT_LABEL, "")
    addresses = (item["address"] for item in status.get("addresses") or () if item["type"] == "InternalIP")
    ready: Map = next((item for item in status.get("conditions") or () if item["type"] == "Ready"), {})
    return MachineStatus(
        release=release,
        group=group.name,
        slot=int(slot) if slot.isdecimal() else None,
        name=machine["metadata"]["name"],
        driver=group.driver,
        state=_STATES.get(status.get("phase", ""), "starting"),
        current=is_current,
        address=next(addresses, ""),
        host=machine["spec"].get("host", ""),
        detail=ready.get("message", ""),
    )
