"""Reading Cluster API's objects, in any of their versions."""

from nodemill.common.trees import Map, lookup
from nodemill.objects.reference import Identity

MACHINE = ("spec", "template", "spec")
MACHINE_TEMPLATE_NAME = (*MACHINE, "infrastructureRef", "name")
BOOTSTRAP_TEMPLATE_NAME = (*MACHINE, "bootstrap", "configRef", "name")
CLUSTER_LABEL = "cluster.x-k8s.io/cluster-name"
DEPLOYMENT_LABEL = "cluster.x-k8s.io/deployment-name"

MIN_SIZE = "cluster.x-k8s.io/cluster-api-autoscaler-node-group-min-size"
MAX_SIZE = "cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size"


def selects(check: Map, deployment: Map) -> bool:
    selector = lookup(check, ("spec", "selector", "matchLabels")) or {}
    labels = lookup(deployment, ("spec", "template", "metadata", "labels")) or {}
    labels = {**labels, **implied_labels(deployment)}
    is_beside = Identity.of(check).namespace == Identity.of(deployment).namespace
    return is_beside and bool(selector) and selector.items() <= labels.items()


def implied_labels(deployment: Map) -> dict[str, str]:
    """Those that Cluster API gives the Machines of every MachineDeployment."""
    return {
        CLUSTER_LABEL: lookup(deployment, ("spec", "clusterName")),
        DEPLOYMENT_LABEL: deployment["metadata"]["name"],
    }
