"""What changes in place, as values: a group's size, its budgets, its timeouts and its health check."""

from nodemill.builders.clusterapi.deployment import TIMEOUTS
from nodemill.builders.describe import _duration, _health_check
from nodemill.builders.kubeadm import build as kubeadm
from nodemill.builders.kubeadm.describe import kubeadm_values, split_labels, split_taints
from nodemill.common.assets import TABLES
from nodemill.common.merging import compact
from nodemill.common.trees import Map, lookup
from nodemill.objects.clusterapi import MACHINE, MAX_SIZE, MIN_SIZE
from nodemill.objects.metadata import KEPT, annotations_of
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
