"""Reading Cluster API's objects, in any of their versions."""

from nodemill.common.merging import compact
from nodemill.common.trees import Map, lookup
from nodemill.objects.manifest import Manifest
from nodemill.objects.metadata import annotations_of

CLUSTER_LABEL = "cluster.x-k8s.io/cluster-name"
DEPLOYMENT_LABEL = "cluster.x-k8s.io/deployment-name"
MIN_SIZE = "cluster.x-k8s.io/cluster-api-autoscaler-node-group-min-size"
MAX_SIZE = "cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size"

MACHINE_LABELS = ("spec", "template", "metadata", "labels")
SELECTOR = ("spec", "selector", "matchLabels")


def is_autoscaled(pool: Manifest) -> bool:
    return MAX_SIZE in annotations_of(pool)


def most_replicas(pool: Manifest) -> int:
    """The autoscaler's upper bound, or else the fixed count."""
    return int(annotations_of(pool).get(MAX_SIZE, lookup(pool, ("spec", "replicas"), 1)))


def rollout_strategy(deployment: Manifest) -> Map:
    """In the form of v1beta1, which is also that of the values."""
    spec = deployment["spec"]
    given = lookup(spec, ("rollout", "strategy")) or spec.get("strategy") or {}
    budget = compact({"deletePolicy": lookup(spec, ("deletion", "order")), **given.get("rollingUpdate", {})})
    remediation = given.get("remediation", spec.get("remediation"))
    return compact({"type": given.get("type", "RollingUpdate"), "rollingUpdate": budget, "remediation": remediation})


def selects(check: Manifest, deployment: Manifest) -> bool:
    """Whether a MachineHealthCheck covers the Machines of a MachineDeployment."""
    selector = lookup(check, SELECTOR) or {}
    labels = {**(lookup(deployment, MACHINE_LABELS) or {}), **implied_labels(deployment)}
    is_beside = check["metadata"].get("namespace") == deployment["metadata"].get("namespace")
    return is_beside and bool(selector) and selector.items() <= labels.items()


def implied_labels(deployment: Manifest) -> dict[str, str]:
    """The labels that Cluster API gives the Machines of every MachineDeployment."""
    return {
        CLUSTER_LABEL: lookup(deployment, ("spec", "clusterName")),
        DEPLOYMENT_LABEL: deployment["metadata"]["name"],
    }
