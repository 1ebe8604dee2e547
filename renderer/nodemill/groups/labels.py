"""A Node's labels and taints."""

import re
from functools import cache

from nodemill.common.assets import TABLES
from nodemill.common.merging import compact, text_map
from nodemill.common.text import as_text
from nodemill.common.trees import Map, lookup
from nodemill.groups.findings import Draft
from nodemill.groups.gpus import gpu_labels, gpu_taints
from nodemill.groups.model import Labels, NodeGroup, ReleaseSettings
from nodemill.objects.metadata import NODE_GROUP

NODE_REGISTRATION = ("kubeadmConfigSpec", "joinConfiguration", "nodeRegistration")
KUBELET_ARGS = (*NODE_REGISTRATION, "kubeletExtraArgs")

_PATTERNS = TABLES["patterns"]


@cache
def route_of(label: str) -> str | None:
    """Whether the kubelet sets a label or Cluster API syncs it. None if neither can."""
    if re.search(_PATTERNS["syncedLabel"], label):
        return "synced"
    return None if stops_the_kubelet(label) else "kubelet"


@cache
def stops_the_kubelet(label: str) -> bool:
    return bool(re.search(_PATTERNS["kubernetesLabel"], label)) and not re.search(_PATTERNS["kubeletLabel"], label)


def node_labels(draft: Draft) -> Labels:
    driver, label = draft.settings["driver"], draft.release.prefix + NODE_GROUP
    joins = driver == "clusterapi" or (driver != "kwok" and draft.release.settings["join"]["enabled"])
    if joins and stops_the_kubelet(label):
        draft.findings.refuse("reservedPrefix", ("projectPrefix",), label)
    roles = {TABLES["roleLabels"][role]: "" for role in draft.settings.get("virtualizationRoles", ())}
    kubelet, synced = routed_labels(draft, Labels({label: draft.name}, gpu_labels(draft)))
    return Labels(kubelet, synced | roles)


def routed_labels(draft: Draft, ours: Labels) -> Labels:
    """Adds each of `nodeLabels` to the side of `ours` by which it reaches the Node."""
    for label, value in text_map(draft.settings.get("nodeLabels")).items():
        if route := route_of(label):
            getattr(ours, route)[label] = value
        else:
            draft.refuse("reservedLabel", ("nodeLabels", label), label)
    return ours


def node_taints(draft: Draft) -> list[Map]:
    """The taints from both places that take them, in one order however they were listed."""
    taints: dict[str, Map] = {}
    for key in (("nodeTaints",), (*NODE_REGISTRATION, "taints")):
        for index, taint in enumerate(lookup(draft.settings, key, ())):
            identity = f"{taint['key']}:{taint['effect']}"
            if identity in taints:
                draft.refuse("repeatedTaint", (*key, index), identity)
            taints[identity] = compact({**taint, "value": as_text(taint.get("value"))})
    taints = {f"{taint['key']}:{taint['effect']}": taint for taint in gpu_taints(draft.settings["gpus"])} | taints
    return [taints[identity] for identity in sorted(taints)]


def joined_labels(labels: dict[str, str]) -> str:
    return ",".join(f"{label}={labels[label]}" for label in sorted(labels))


def joined_taints(taints: list[Map]) -> str:
    return ",".join(f"{taint['key']}={as_text(taint.get('value'))}:{taint['effect']}" for taint in taints)


def tolerations_of(group: NodeGroup) -> list[Map]:
    return [{**taint, "operator": "Equal"} for taint in group.bootstrap.content.get("nodeTaints", ())]


def selector_of(release: ReleaseSettings, group: NodeGroup) -> dict[str, str]:
    """A node selector for the group's Nodes."""
    label = release.prefix + NODE_GROUP
    return {label: group.labels.kubelet[label]}
