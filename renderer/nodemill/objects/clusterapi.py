"""Reading Cluster API's objects, in any of their versions."""

import json
from typing import NamedTuple

from nodemill.common.merging import compact
from nodemill.common.trees import Map, lookup
from nodemill.objects.manifest import Manifest
from nodemill.objects.metadata import annotations_of
from nodemill.objects.policy import BUDGET

CLUSTER_LABEL = "cluster.x-k8s.io/cluster-name"
CONTROL_PLANE_LABEL = "cluster.x-k8s.io/control-plane-name"
DEPLOYMENT_LABEL = "cluster.x-k8s.io/deployment-name"
MIN_SIZE = "cluster.x-k8s.io/cluster-api-autoscaler-node-group-min-size"
MAX_SIZE = "cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size"
PAUSED = "cluster.x-k8s.io/paused"

MACHINE_LABELS = ("spec", "template", "metadata", "labels")
SELECTOR = ("spec", "selector", "matchLabels")


def is_autoscaled(pool: Manifest) -> bool:
    return MAX_SIZE in annotations_of(pool)


class Bounds(NamedTuple):
    least: int
    most: int

    def nearest(self, count: int) -> int:
        """The count that Cluster API gives a pool when it is handed over to the autoscaler."""
        return max(self.least, min(count, self.most))


def size_bounds(pool: Manifest) -> Bounds | None:
    """The autoscaler's, if it has the pool."""
    annotations = annotations_of(pool)
    return Bounds(int(annotations.get(MIN_SIZE, 0)), int(annotations[MAX_SIZE])) if is_autoscaled(pool) else None


def most_replicas(pool: Manifest) -> int:
    """The autoscaler's upper bound, or else the fixed count."""
    replicas = lookup(pool, ("spec", "replicas"))
    return int(annotations_of(pool).get(MAX_SIZE, 1 if replicas is None else replicas))


def conditions_of(status: Map) -> list[Map]:
    """v1beta1 has the newer ones in a list of its own."""
    return lookup(status, ("v1beta2", "conditions")) or status.get("conditions") or []


def up_to_date_replicas(status: Map) -> int:
    return int(status.get("upToDateReplicas", status.get("updatedReplicas")) or 0)


def rollout_strategy(deployment: Manifest) -> Map:
    """In the form of v1beta1, which is also that of the values."""
    spec = deployment["spec"]
    given = lookup(spec, ("rollout", "strategy")) or spec.get("strategy") or {}
    if BUDGET in annotations_of(deployment):  # OnDelete then only leaves the deleting to nodemill
        limits = json.loads(annotations_of(deployment)[BUDGET])
        given = {**given, "type": "RollingUpdate", "rollingUpdate": {**given.get("rollingUpdate", {}), **limits}}
    budget = compact({"deletePolicy": lookup(spec, ("deletion", "order")), **(given.get("rollingUpdate") or {})})
    remediation = given.get("remediation", spec.get("remediation"))
    return compact({"type": given.get("type", "RollingUpdate"), "rollingUpdate": budget, "remediation": remediation})


def rollout_after(spec: Map) -> str | None:
    """The time before which a machine counts as outdated, in any of its spellings."""
    return lookup(spec, ("rollout", "after")) or spec.get("rolloutAfter") or spec.get("upgradeAfter")


def renewal_days(control_plane_spec: Map) -> int | None:
    """How long before its certificates expire a machine is replaced, in either spelling."""
    before = lookup(control_plane_spec, ("rollout", "before")) or control_plane_spec.get("rolloutBefore") or {}
    days: int | None = before.get("certificatesExpiryDays")
    return days


def matches(selector: Map, labels: dict[str, str]) -> bool:
    """Whether a label selector, expressions and all, matches the labels."""

    def holds(key: str, operator: str, values: list[str]) -> bool:
        is_met = key in labels if operator.endswith(("Exists", "Exist")) else labels.get(key) in values
        return is_met == (operator in ("In", "Exists"))

    expressions = selector.get("matchExpressions") or ()
    return (selector.get("matchLabels") or {}).items() <= labels.items() and all(
        holds(item["key"], item["operator"], item.get("values") or []) for item in expressions
    )


def machine_labels(deployment: Manifest) -> dict[str, str]:
    return {**(lookup(deployment, MACHINE_LABELS) or {}), **implied_labels(deployment)}


def selects(check: Manifest, deployment: Manifest) -> bool:
    """Whether a MachineHealthCheck covers the Machines of a MachineDeployment."""
    selector = lookup(check, SELECTOR) or {}
    is_beside = check["metadata"].get("namespace") == deployment["metadata"].get("namespace")
    return is_beside and bool(selector) and selector.items() <= machine_labels(deployment).items()


def implied_labels(deployment: Manifest) -> dict[str, str]:
    """The labels that Cluster API gives the Machines of every MachineDeployment."""
    return {
        CLUSTER_LABEL: lookup(deployment, ("spec", "clusterName")),
        DEPLOYMENT_LABEL: deployment["metadata"]["name"],
    }
