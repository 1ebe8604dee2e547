"""The status of a VNode and of a VNodeGroup. Pure, and the same for as long as nothing has changed."""

from collections.abc import Sequence

from nodemill.common.merging import compact
from nodemill.common.trees import Map, lookup
from nodemill.controller.runs import Reason, Verdict
from nodemill.objects import kinds
from nodemill.objects.crds import crd_of
from nodemill.objects.manifest import Manifest
from nodemill.objects.metadata import is_deleted
from nodemill.objects.requests import disk_name
from nodemill.rollout.machine import Machine, RetainedDisk, State

_PHASES = {
    State.INCOMPLETE: "Provisioning",
    State.STARTING: "Provisioning",
    State.READY: "Running",
    State.DRAINING: "Draining",
    State.STOPPED: "Stopped",
    State.FAILED: "Failed",
    State.DELETING: "Deleting",
    State.UNKNOWN: "Unknown",
}
_OF_A_MACHINE = ("addresses", "k8sNodeName", "nodeInfo", "machineID", "host", "hold", "drift")
_STATUS_SCHEMA = crd_of(kinds.VNODE)["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["status"]
_NODE_INFO = _STATUS_SCHEMA["properties"]["nodeInfo"]["properties"]


def vnode_status(vnode: Manifest, machine: Machine | None, verdict: Verdict, now: str, is_overdue: bool) -> Map:
    if machine is None:
        message = verdict.message if verdict.reason != Reason.ROLLING else ""
        pending = _condition(vnode, "Ready", False, verdict.reason if message else "Pending", message, now)
        # The launch time stays, as the sign that there has been a machine, should its backend be out of sight.
        return {"phase": "Pending", "conditions": [pending], **dict.fromkeys(_OF_A_MACHINE)}

    phase, node = (
        _PHASES[State.FAILED if machine.has_failed else machine.state],
        lookup(machine.node, ("status",)) or {},
    )
    own = [{"type": "InternalIP", "address": address} for address in machine.addresses]
    detail = verdict.message if verdict.is_stalled and is_deleted(vnode) else machine.detail  # why it is still there
    ready = _condition(vnode, "Ready", machine.state == State.READY, "Unready" if is_overdue else phase, detail, now)
    if machine.state == State.UNKNOWN:  # the rest stays as it was last seen
        return {"phase": phase, "conditions": [ready]}
    # Without their heartbeats, each of which would be a write.
    of_node = [
        {field: value for field, value in condition.items() if field != "lastHeartbeatTime"}
        for condition in node.get("conditions") or ()
        if condition["type"] != "Ready"
    ]
    return {
        "phase": phase,
        "launchTime": machine.created.replace("+00:00", "Z") or None,
        "addresses": node.get("addresses") or [*own, {"type": "Hostname", "address": machine.name}],
        "conditions": [ready, *map(compact, of_node)],
        "k8sNodeName": machine.name if machine.node else None,
        "nodeInfo": {field: node["nodeInfo"].get(field, "") for field in _NODE_INFO} if "nodeInfo" in node else None,
        "machineID": None if machine.state == State.INCOMPLETE else machine.id,
        "host": machine.runs_on or None,
        "hold": machine.hold and machine.hold._asdict(),
        "drift": [item.text for item in machine.drift] or None,
    }


def group_counts(machines: Sequence[Machine], disks: Sequence[RetainedDisk], listed: set[str]) -> Map:
    whole = [machine for machine in machines if machine.state != State.INCOMPLETE]
    return {
        "replicas": len(whole),
        "readyReplicas": sum(machine.state == State.READY for machine in whole),
        "updatedReplicas": sum(machine.name in listed for machine in whole),
        "retainedDisks": sorted({disk_name(disk.slot, disk.name) for disk in disks}),
    }


def group_conditions(group: Manifest, verdict: Verdict, now: str) -> Map:
    """Ready is for `kubectl wait`. Flux and Helm also read the other two."""
    generation, (reason, message) = group["metadata"]["generation"], verdict
    states = {
        "Ready": reason == Reason.SETTLED,
        "Reconciling": reason in (Reason.ROLLING, Reason.WAITING),
        "Stalled": verdict.is_stalled,
    }
    conditions = [
        {**_condition(group, kind, is_true, reason, message, now), "observedGeneration": generation}
        for kind, is_true in states.items()
        if is_true or kind == "Ready"
    ]
    return {"observedGeneration": generation, "conditions": conditions}


def _condition(live: Manifest, kind: str, is_true: bool, reason: str, message: str, now: str) -> Map:
    earlier = (item for item in lookup(live, ("status", "conditions")) or () if item.get("type") == kind)
    since = next((item.get("lastTransitionTime") for item in earlier if item.get("status") == str(is_true)), None)
    fields = {"type": kind, "status": str(is_true), "reason": str(reason), "message": message}
    return compact({**fields, "lastTransitionTime": since or now})
