"""What changes in place, as values: a group's size, its budgets, its timeouts and its health check."""

from nodemill.builders.clusterapi.deployment import TIMEOUTS
from nodemill.builders.describe import copied_values, describe_health_check, duration_in
from nodemill.builders.kubeadm.describe import kubeadm_values, split_labels, split_taints
from nodemill.common.assets import TABLES
from nodemill.common.merging import compact
from nodemill.common.trees import Map, lookup
from nodemill.objects.clusterapi import (
    MACHINE_LABELS,
    MAX_SIZE,
    MIN_SIZE,
    SELECTOR,
    is_autoscaled,
    most_replicas,
    rollout_strategy,
)
from nodemill.objects.kinds import TEMPLATE_SPEC
from nodemill.objects.manifest import Manifest
from nodemill.objects.metadata import NO_HEALTH_CHECK, annotations_of, is_kept
from nodemill.objects.vnodes import ZONE_LABEL


def describe_deployment(deployment: Manifest, bootstrap: Manifest | None, health_check: Manifest | None) -> Map:
    machine, annotations = lookup(deployment, TEMPLATE_SPEC, {}), annotations_of(deployment)
    selector, labels = lookup(deployment, SELECTOR) or {}, lookup(deployment, MACHINE_LABELS) or {}
    node = {key: annotations.get(name) for key, name in TABLES["capacityAnnotations"].items()}
    gpus = {"count": node.pop("gpuCount"), "resourceName": node.pop("gpuType")}
    described = {
        "autoscale": is_autoscaled(deployment),
        "machineCount": None if is_autoscaled(deployment) else most_replicas(deployment),
        "machineCountMin": int(annotations[MIN_SIZE]) if MIN_SIZE in annotations else None,
        "machineCountMax": int(annotations[MAX_SIZE]) if MAX_SIZE in annotations else None,
        "capacity": compact(
            {**node, **_hints(node, {ZONE_LABEL: machine.get("failureDomain", ""), **labels}, bootstrap)}
        ),
        "gpus": compact(gpus),
        **copied_values(deployment),
        "deletionProtection": is_kept(deployment) if most_replicas(deployment) else None,
        "nodeLabels": {label: value for label, value in labels.items() if label not in (*selector, NO_HEALTH_CHECK)},
        **{key: duration_in({**machine, **machine.get("deletion", {})}, key) for key in TIMEOUTS},
        "rolloutStrategy": rollout_strategy(deployment),
        "healthCheck": {
            "enabled": bool(health_check),
            "spec": describe_health_check(lookup(health_check, ("spec",), {})),
        },
    }
    return compact(described)


def _hints(node: Map, machine_labels: dict[str, str], bootstrap: Manifest | None) -> Map:
    """The labels and taints that the autoscaler is told of, beyond those that the group itself sets."""
    if not bootstrap or not (node["labels"] or node["taints"]):
        return {"labels": None, "taints": None}
    own = kubeadm_values(lookup(bootstrap, TEMPLATE_SPEC) or {})
    own_labels = own["nodeLabels"] | machine_labels
    return {
        "labels": {
            label: value for label, value in split_labels(node["labels"]).items() if own_labels.get(label) != value
        },
        "taints": [taint for taint in split_taints(node["taints"]) if taint not in own["nodeTaints"]],
    }
