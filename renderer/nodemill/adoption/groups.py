"""One MachineDeployment as the keys of a group."""

import re
from collections.abc import Sequence

from nodemill.builders.clusterapi.describe import describe_deployment
from nodemill.builders.describe import user_labels
from nodemill.builders.kubeadm.describe import kubeadm_values
from nodemill.builders.openstack.describe import describe_machine
from nodemill.common.assets import TABLES
from nodemill.common.merging import compact, merge
from nodemill.common.names import MAX_NAME, shorten
from nodemill.common.trees import Map, lookup
from nodemill.groups.labels import KUBELET_ARGS, route_of
from nodemill.objects import kinds
from nodemill.objects.clusterapi import SELECTOR, implied_labels
from nodemill.objects.kinds import TEMPLATE_SPEC
from nodemill.objects.metadata import labels_of
from nodemill.objects.reference import references_in
from nodemill.plan.pools import Pool

CONTROL_PLANE_SECTIONS = ("clusterConfiguration", "initConfiguration")

# What Cluster API assumes where an object is silent and our defaults differ.
ASSUMED_TIMEOUTS = {"nodeDrainTimeout": "0s", "nodeVolumeDetachTimeout": "0s", "nodeDeletionTimeout": "10s"}
_ASSUMED = {**ASSUMED_TIMEOUTS, "rolloutStrategy": {"rollingUpdate": {"maxUnavailable": 0, "maxSurge": 1}}}
ASSUMED_OF_A_CHECK = {"healthCheck": {"spec": {"nodeStartupTimeout": "10m0s", "unhealthyConditions": []}}}


def why_not(group: Pool) -> str | None:
    """Why the group cannot be adopted, as far as its objects tell."""
    references = {reference.kind: reference for reference in references_in(group.root).values()}
    if "topology.cluster.x-k8s.io/owned" in labels_of(group.root):
        return "the Cluster's topology manages it"
    if lookup(group.root, ("spec", "selector", "matchExpressions")):
        return "its selector has matchExpressions"
    for kind in (kinds.OPENSTACK_MACHINE_TEMPLATE, kinds.KUBEADM_CONFIG_TEMPLATE):
        if kind not in references:
            return f"it has no {kind}"
        if not group.part(kind):
            return f"its {references[kind]} is missing"
        if any((lookup(group.part(kind), ("spec", "template", "metadata")) or {}).values()):
            return f"its {kind} has spec.template.metadata, for which the values have no key"
    args = lookup(group.part(kinds.KUBEADM_CONFIG_TEMPLATE), (*TEMPLATE_SPEC, *KUBELET_ARGS[1:]))
    flags = [arg["name"] for arg in args] if isinstance(args, list) else []
    repeated = (flag for flag in flags if flags.count(flag) > 1 and flag not in ("node-labels", "register-with-taints"))
    return next((f"it gives the kubelet --{flag} twice, which the values cannot" for flag in repeated), None)


def group_name(group: Pool, taken: Sequence[str]) -> str:
    name = re.sub("[^a-z0-9]+", "-", group.name.lower()).strip("-")
    name = name if name[:1].isalpha() and name != "control-plane" else f"group-{name}"
    candidates = (shorten(name + (f"-{number}" if number > 1 else ""), MAX_NAME) for number in range(1, len(taken) + 2))
    return next(candidate for candidate in candidates if candidate not in taken)


def group_values(group: Pool, cluster_identity: Map) -> Map:
    """With all files and commands in `kubeadmConfigSpec`, and the credentials as `cloudCredentialsSecretName`."""
    machine = lookup(group.root, TEMPLATE_SPEC)
    # A template with no credentials uses those of its OpenStackCluster.
    spec = compact({"identityRef": cluster_identity}) | lookup(
        group.part(kinds.OPENSTACK_MACHINE_TEMPLATE), TEMPLATE_SPEC
    )
    bootstrap = kubeadm_values(lookup(group.part(kinds.KUBEADM_CONFIG_TEMPLATE), TEMPLATE_SPEC) or {})
    for section in CONTROL_PLANE_SECTIONS:
        bootstrap["kubeadmConfigSpec"].pop(section, None)

    lifecycle = describe_deployment(
        group.root, group.part(kinds.KUBEADM_CONFIG_TEMPLATE), group.part(kinds.MACHINE_HEALTH_CHECK)
    )
    selector = lookup(group.root, SELECTOR) or implied_labels(group.root)
    labels = lifecycle.pop("nodeLabels", {})
    if "gpus" in lifecycle:
        labels.pop(TABLES["gpuLabel"], None)
    synced = {label: value for label, value in labels.items() if route_of(label) == "synced"}
    check_name = lookup(group.part(kinds.MACHINE_HEALTH_CHECK), ("metadata", "name"))
    pins = {
        "machineDeployment": group.root["metadata"]["name"],
        "machineHealthCheck": check_name if check_name != group.root["metadata"]["name"] else None,
        "selector": selector,
        "templateLabels": {label: value for label, value in labels.items() if label not in synced},
    }
    values = {
        **merge(_ASSUMED | (ASSUMED_OF_A_CHECK if check_name else {}), _with_counts(lifecycle)),
        **describe_machine(spec),
        **bootstrap,
        "nodeLabels": user_labels(group.root, bootstrap["nodeLabels"]) | synced,
        "kubernetesVersion": machine.get("version", "").removeprefix("v"),
        "failureDomain": machine.get("failureDomain"),
        "deletionProtection": None,
        "pinnedNames": compact(pins),
    }
    return compact(values)


def _with_counts(lifecycle: Map) -> Map:
    """Annotations hold numbers as text."""
    for parent, key in (("gpus", "count"), ("capacity", "maxPods")):
        if str(text := lookup(lifecycle, (parent, key))).isdecimal():
            lifecycle[parent][key] = int(text)
    return lifecycle
