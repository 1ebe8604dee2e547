"""A release's machines, as the objects in a cluster tell of them."""

from collections import defaultdict
from collections.abc import Iterator

from nodemill.applying.cluster.progress import is_outdated
from nodemill.applying.cluster.prune import machine_set_of
from nodemill.applying.model import MachineStatus
from nodemill.common.trees import Map, lookup
from nodemill.kube.client import Client
from nodemill.objects import kinds
from nodemill.objects.clusterapi import DEPLOYMENT_LABEL
from nodemill.objects.manifest import Manifest
from nodemill.objects.metadata import GROUP_LABEL, SLOT_LABEL, labels_of
from nodemill.objects.reference import Reference
from nodemill.objects.vnodes import members_of
from nodemill.plan.pools import Pool

_STATES = {"Running": "ready", "Deleting": "deleting", "Deleted": "deleting", "Failed": "failed", "Stopped": "stopped"}


def machine_statuses(
    client: Client,
    namespace: str,
    release: str,
    live: dict[Reference, Pool],
    rendered: dict[Reference, Pool],
) -> Iterator[MachineStatus]:
    groups = rendered | live
    in_use = {reference.kind for reference in groups}
    machines = client.all(kinds.MACHINE, namespace) if kinds.MACHINE_DEPLOYMENT in in_use else []
    vnodes = client.all(kinds.VNODE, namespace) if kinds.VNODE_GROUP in in_use else []
    sets = {item["metadata"]["name"]: item for item in client.all(kinds.MACHINE_SET, namespace)} if machines else {}
    by_group = defaultdict(list)
    for kind, label, found in (
        (kinds.MACHINE_DEPLOYMENT, DEPLOYMENT_LABEL, machines),
        (kinds.VNODE_GROUP, GROUP_LABEL, vnodes),
    ):
        for machine in found:
            by_group[Reference(kind, namespace, labels_of(machine).get(label, ""))].append(machine)

    for reference, group in groups.items():
        wanted, members = rendered.get(reference), by_group[reference]
        listed = {member["name"] for member in members_of(wanted.root)} if wanted else set()
        for machine in members:
            source = sets.get(machine_set_of(machine) or "")
            is_current = machine["metadata"]["name"] in listed or bool(
                wanted and source and not is_outdated(source, wanted.root)
            )
            yield _status(release, wanted or group, machine, is_current)
        expected = lookup(group.root, ("spec", "replicas"), group.least_count) if wanted else 0
        for _ in range(expected - len(members)):
            yield MachineStatus(release, (wanted or group).name, None, "", group.driver, "missing", False)


def _status(release: str, group: Pool, machine: Manifest, is_current: bool) -> MachineStatus:
    status, slot = machine.get("status", {}), labels_of(machine).get(SLOT_LABEL, "")
    addresses = (item["address"] for item in status.get("addresses") or () if item["type"] == "InternalIP")
    ready: Map = next((item for item in status.get("conditions") or () if item["type"] == "Ready"), {})
    state = _STATES.get(status.get("phase", ""), "starting")
    return MachineStatus(
        release=release,
        group=group.name,
        slot=int(slot) if slot.isdecimal() else None,
        name=machine["metadata"]["name"],
        driver=group.driver,
        # A Machine stays in the phase Running when its Node fails.
        state="starting" if state == "ready" and ready.get("status", "True") != "True" else state,
        current=is_current,
        address=next(addresses, ""),
        host=machine["spec"].get("host", ""),
        detail=ready.get("message", ""),
    )
