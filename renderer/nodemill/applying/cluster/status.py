"""A release's machines, as the objects in a cluster tell of them."""

from collections import defaultdict
from collections.abc import Iterator

from nodemill.applying.cluster.progress import is_outdated
from nodemill.applying.cluster.prune import machine_set_of
from nodemill.applying.cluster.waiting import why_halted
from nodemill.applying.model import MISSING, UNREADY, DiskStatus, Halt, MachineStatus, Survey
from nodemill.common.trees import lookup
from nodemill.kube.client import Client
from nodemill.objects import kinds
from nodemill.objects.clusterapi import CONTROL_PLANE_LABEL, DEPLOYMENT_LABEL, conditions_of
from nodemill.objects.kinds import kind_of
from nodemill.objects.manifest import Manifest
from nodemill.objects.metadata import GROUP_LABEL, SLOT_LABEL, labels_of, ready_condition
from nodemill.objects.reference import Reference
from nodemill.objects.vnodes import members_of
from nodemill.plan.pools import Pool
from nodemill.rollout.machine import State

_STATES = {
    "Running": State.READY,
    "Deleted": State.DELETING,
    **{state.title(): state for state in (State.DRAINING, State.DELETING, State.FAILED, State.STOPPED, State.UNKNOWN)},
}


def survey(
    client: Client, namespace: str, release: str, live: dict[Reference, Pool], rendered: dict[Reference, Pool]
) -> Survey:
    found = Survey(list(_machines(client, namespace, release, live, rendered)))
    for group in (group for reference, group in live.items() if reference.kind == kinds.VNODE_GROUP):
        for slot, _, name in (disk.partition("/") for disk in lookup(group.root, ("status", "retainedDisks")) or ()):
            found.disks.append(DiskStatus(release, group.name, int(slot), name))
        if why := why_halted(group.root):
            found.halts.append(Halt(release, group.name, why))
        ready = ready_condition(group.root)
        if ready.get("reason") == "Waiting":
            found.warnings.append(
                f"{release}/{group.name} may have changed since it was last seen: {ready.get('message')}"
            )
    return found


def _machines(
    client: Client,
    namespace: str,
    release: str,
    live: dict[Reference, Pool],
    rendered: dict[Reference, Pool],
) -> Iterator[MachineStatus]:
    groups = rendered | live
    in_use = {reference.kind for reference in groups}
    machines = client.all(kinds.MACHINE, namespace) if in_use - {kinds.VNODE_GROUP} else []
    vnodes = client.all(kinds.VNODE, namespace) if kinds.VNODE_GROUP in in_use else []
    sets = {item["metadata"]["name"]: item for item in client.all(kinds.MACHINE_SET, namespace)} if machines else {}
    by_group = defaultdict(list)
    for kind, label, found in (
        (kinds.MACHINE_DEPLOYMENT, DEPLOYMENT_LABEL, machines),
        (kinds.KUBEADM_CONTROL_PLANE, CONTROL_PLANE_LABEL, machines),
        (kinds.VNODE_GROUP, GROUP_LABEL, vnodes),
    ):
        for machine in found:
            by_group[Reference(kind, namespace, labels_of(machine).get(label, ""))].append(machine)

    for reference, group in groups.items():
        wanted, members = rendered.get(reference), by_group[reference]
        listed = {member["name"] for member in members_of(wanted.root)} if wanted else set()
        taken = {labels_of(item).get(SLOT_LABEL) for item in members if _has_a_machine(item)}
        # A slot's next VNode is there long before its machine.
        members = [
            item
            for item in members
            if _has_a_machine(item)
            or (item["metadata"]["name"] in listed and labels_of(item).get(SLOT_LABEL) not in taken)
        ]
        for machine in members:
            source = sets.get(machine_set_of(machine) or "")
            if group.is_control_plane:
                is_current = bool(wanted and _is_up_to_date(machine, group, wanted))
            else:
                is_current = machine["metadata"]["name"] in listed or bool(
                    wanted and source and not is_outdated(source, wanted.root)
                )
            yield _status(release, wanted or group, machine, is_current)
        expected = lookup(group.root, ("spec", "replicas"), group.least_count) if wanted else 0
        for _ in range(expected - len(members)):
            yield MachineStatus(release, (wanted or group).name, None, "", group.driver, MISSING, False)


def _is_up_to_date(machine: Manifest, live: Pool, wanted: Pool) -> bool:
    """Only its controller can compare a control plane's machine, and only with the spec that it has."""
    verdicts = (item["status"] for item in conditions_of(machine.get("status", {})) if item["type"] == "UpToDate")
    is_applied = not any(cause.replaces for cause, _ in wanted.changes(live))
    return is_applied and machine["spec"].get("version") == f"v{wanted.version}" and "False" not in verdicts


def _has_a_machine(item: Manifest) -> bool:
    return kind_of(item) != kinds.VNODE or lookup(item, ("status", "phase"), "Pending") != "Pending"


def _state(machine: Manifest) -> str:
    ready, phase = ready_condition(machine), lookup(machine, ("status", "phase"), "")
    if not _has_a_machine(machine):
        return MISSING
    # A Machine stays in the phase Running when its Node fails.
    if ready.get("reason") == "Unready" or (phase == "Running" and ready.get("status", "True") != "True"):
        return UNREADY
    return _STATES.get(phase, State.STARTING)


def _status(release: str, group: Pool, machine: Manifest, is_current: bool) -> MachineStatus:
    status, slot = machine.get("status", {}), labels_of(machine).get(SLOT_LABEL, "")
    listed = sorted(status.get("addresses") or (), key=lambda item: item["type"] != "InternalIP")
    addresses = tuple(dict.fromkeys(item["address"] for item in listed if item["type"].endswith("IP")))
    return MachineStatus(
        release=release,
        group=group.name,
        slot=int(slot) if slot.isdecimal() else None,
        name=machine["metadata"]["name"],
        driver=group.driver,
        state=_state(machine),
        current=is_current and _has_a_machine(machine),
        address=next(iter(addresses), ""),
        host=status.get("host") or machine["spec"].get("host", ""),
        detail=ready_condition(machine).get("message", ""),
        id=status.get("machineID") or machine["spec"].get("providerID", ""),
        addresses=addresses,
        hold=status.get("hold"),
        drift=tuple(status.get("drift", ())),
    )
