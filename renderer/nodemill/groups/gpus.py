"""The labels and taints that a group's `gpus` put on its Nodes."""

from nodemill.common.assets import TABLES
from nodemill.common.merging import compact
from nodemill.common.trees import Map
from nodemill.groups.findings import Draft

_LONGEST_LABEL_VALUE = 63


def card_of(gpus: Map) -> Map:
    return compact({"pciSelector": gpus.get("pciSelector", "").lower(), "mediatedType": gpus.get("mediatedType")})


def gpu_labels(draft: Draft) -> dict[str, str]:
    gpus = draft.settings["gpus"]
    if not gpus.get("count"):
        return {}
    if len(card_of(gpus)) > 1:
        draft.refuse("bothSet", ("gpus", "pciSelector"), "gpus.pciSelector", "gpus.mediatedType")
    return {TABLES["gpuLabel"]: gpus["resourceName"].replace("/", ".")[-_LONGEST_LABEL_VALUE:].lstrip("-._")}


def gpu_taints(gpus: Map) -> list[Map]:
    """The key is the resource's name, so that Kubernetes can add the toleration to pods that ask for a GPU."""
    if gpus.get("count") and gpus.get("taint"):
        return [{"key": gpus["resourceName"], "value": "present", "effect": "NoSchedule"}]
    return []
