"""What changes in place, as values: a group's size, its budgets, its timeouts and its health check."""

from typing import Any

from nodemill.common.assets import TABLES
from nodemill.common.durations import spelled
from nodemill.common.merging import compact
from nodemill.common.trees import Map, lookup
from nodemill.manifests import kubeadm
from nodemill.manifests.deployment import TIMEOUTS
from nodemill.objects.clusterapi import MACHINE, MAX_SIZE, MIN_SIZE
from nodemill.objects.metadata import KEPT, annotations_of
from nodemill.plan.describe.bootstrap import kubeadm_values, split_labels, split_taints
from nodemill.plan.inventory import GroupObjects


def describe_deployment(group: GroupObjects) -> Map:
    spec, machine = group.root["spec"], lookup(group.root, MACHINE, {})
    annotations = annotations_of(group.root)
    selector = lookup(spec, ("selector", "matchLabels")) or {}
    labels = lookup(spec, ("template", "metadata", "labels")) or {}
    node = {key: annotations.get(name) for key, name in TABLES["capacityAnnotations"].items()}
    gpus = {"count": node.pop("gpuCount"), "resourceName": node.pop("gpuType")}
    check = group.part("MachineHealthCheck")
    described = {
        "autoscale": group.is_autoscaled,
        "machineCount": None if group.is_autoscaled else group.count,
        "machineCountMin": int(annotations[MIN_SIZE]) if MIN_SIZE in annotations else None,
        "machineCountMax": int(annotations[MAX_SIZE]) if MAX_SIZE in annotations else None,
        "capacity": compact({**node, **_hints(group, node)}),
        "gpus": compact(gpus),
        "paused": bool(spec.get("paused")),
        "deletionProtection": is_kept(group) if group.count else None,
        "nodeLabels": {label: value for label, value in labels.items() if label not in selector},
        **{key: _duration({**machine, **machine.get("deletion", {})}, key) for key in TIMEOUTS},
        "rolloutStrategy": rollout_strategy(group),
        "healthCheck": {"enabled": bool(check), "spec": _health_check(check.get("spec", {}))},
    }
    return compact(described)


def _hints(group: GroupObjects, node: Map) -> Map:
    """The labels and taints that the autoscaler is told of, beyond those that the group itself sets."""
    if not (template := group.part(kubeadm.KIND)) or not (node["labels"] or node["taints"]):
        return {"labels": None, "taints": None}
    own = kubeadm_values(lookup(template, MACHINE) or {})
    own_labels = own["nodeLabels"] | (lookup(group.root, ("spec", "template", "metadata", "labels")) or {})
    return {
        "labels": {label: value for label, value in split_labels(node["labels"]).items() if label not in own_labels},
        "taints": [taint for taint in split_taints(node["taints"]) if taint not in own["nodeTaints"]],
    }


def describe_vnode_group(group: GroupObjects) -> Map:
    spec = group.root["spec"]
    described = {
        "machineCount": group.count,
        "paused": bool(spec.get("paused")),
        "deletionProtection": spec.get("deletionProtection"),
        "nodeLabels": spec.get("nodeLabels"),
        # Other drivers have their GPUs in the machine's own spec.
        "gpus": compact({"count": spec.get("gpus")}) if group.driver == "openstack" else None,
        "readyPort": spec.get("readyPort"),
        "nodeDrainTimeout": _duration(spec, "nodeDrainTimeout"),
        "rolloutStrategy": rollout_strategy(group),
        "healthCheck": {"enabled": "healthCheck" in spec, "spec": _health_check(spec.get("healthCheck", {}))},
    }
    return compact(described)


def is_kept(group: GroupObjects) -> bool:
    return not KEPT.keys().isdisjoint(annotations_of(group.root))


def rollout_strategy(group: GroupObjects) -> Map:
    spec = group.root["spec"]
    if group.has_vnodes:
        budget = dict(spec["rollout"])
        pause = _duration(spec, "pauseBetweenBatches")
        return compact({"type": budget.pop("type"), "rollingUpdate": budget, "pauseBetweenBatches": pause})
    given = lookup(spec, ("rollout", "strategy")) or spec.get("strategy") or {}
    budget = compact({"deletePolicy": lookup(spec, ("deletion", "order")), **given.get("rollingUpdate", {})})
    remediation = given.get("remediation", spec.get("remediation"))
    return compact({"type": given.get("type", "RollingUpdate"), "rollingUpdate": budget, "remediation": remediation})


def _health_check(spec: Map) -> Map:
    checks = spec | spec.get("checks", {})
    trigger = lookup(spec, ("remediation", "triggerIf"), {})
    described = {
        "maxUnhealthy": trigger.get("unhealthyLessThanOrEqualTo", spec.get("maxUnhealthy")),
        "unhealthyRange": trigger.get("unhealthyInRange", spec.get("unhealthyRange")),
        "nodeStartupTimeout": _duration(checks, "nodeStartupTimeout"),
        "unhealthyConditions": _conditions(
            checks.get("unhealthyNodeConditions", checks.get("unhealthyConditions", ()))
        ),
        "unhealthyMachineConditions": _conditions(checks.get("unhealthyMachineConditions", ())),
        "remediationTemplate": lookup(spec, ("remediation", "templateRef"), spec.get("remediationTemplate")),
    }
    return compact(described)


def _conditions(given: Any) -> list[Map]:
    return [{"type": item["type"], "status": item["status"], "timeout": _duration(item, "timeout")} for item in given]


def _duration(fields: Map, key: str) -> str | None:
    """A duration that one API version spells out, and another gives in seconds."""
    if f"{key}Seconds" in fields:
        return spelled(f"{fields[f'{key}Seconds']}s")
    return spelled(fields[key]) if key in fields else None
