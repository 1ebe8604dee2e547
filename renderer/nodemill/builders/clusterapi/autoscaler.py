"""The annotations from which the cluster autoscaler learns a group's bounds, and what a new Node will look like."""

from nodemill.common.assets import TABLES
from nodemill.common.merging import text_map
from nodemill.common.text import as_text
from nodemill.groups.labels import joined_labels, joined_taints
from nodemill.groups.model import NodeGroup
from nodemill.objects.clusterapi import MAX_SIZE, MIN_SIZE


def autoscaler_annotations(group: NodeGroup) -> dict[str, str]:
    if not group.size.autoscaled:
        return {}
    annotations = {MIN_SIZE: str(group.size.minimum), MAX_SIZE: str(group.size.maximum)}
    node = dict(group.settings.get("capacity", {}))
    if (gpus := group.settings["gpus"]).get("count"):
        node |= {"gpuCount": gpus["count"], "gpuType": gpus["resourceName"]}
    if node or group.size.minimum == 0:
        node["labels"] = joined_labels(text_map(node.get("labels")) | group.labels.kubelet | group.labels.synced)
        node["taints"] = joined_taints(group.bootstrap.content.get("nodeTaints", []) + node.get("taints", []))
    return annotations | {
        TABLES["capacityAnnotations"][key]: as_text(value) for key, value in node.items() if value != ""
    }
