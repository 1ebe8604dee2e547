"""The annotations from which the cluster autoscaler learns a group's bounds, and what a new Node will look like."""

from nodemill.common.assets import TABLES
from nodemill.common.merging import text_map
from nodemill.common.text import as_text
from nodemill.groups.kubelet_flags import LABELS, all_taints, entries, flag, given_args
from nodemill.groups.labels import joined_labels, joined_taints
from nodemill.groups.model import NodeGroup
from nodemill.objects.clusterapi import MAX_SIZE, MIN_SIZE
from nodemill.objects.vnodes import ZONE_LABEL


def autoscaler_annotations(group: NodeGroup) -> dict[str, str]:
    if not group.size.autoscaled:
        return {}
    annotations = {MIN_SIZE: str(group.size.minimum), MAX_SIZE: str(group.size.maximum)}
    node = dict(group.settings.get("capacity", {}))
    if (gpus := group.settings["gpus"]).get("count"):
        node |= {"gpuCount": gpus["count"], "gpuType": gpus["resourceName"]}
    if node or group.size.minimum == 0:
        zone = {ZONE_LABEL: group.failure_domain} if group.settings.get("failureDomains") else {}
        inputs = group.bootstrap.content
        flagged = dict(entry.partition("=")[::2] for entry in entries(flag(given_args(inputs), LABELS)))
        labels = zone | text_map(node.get("labels")) | group.labels.kubelet | flagged | group.labels.synced
        node["labels"] = joined_labels(labels)
        node["taints"] = ",".join(filter(None, [*entries(all_taints(inputs)), joined_taints(node.get("taints", []))]))
    return annotations | {
        TABLES["capacityAnnotations"][key]: as_text(value) for key, value in node.items() if value != ""
    }
