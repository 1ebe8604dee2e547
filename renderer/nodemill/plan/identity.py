"""What an object's metadata says: which object it is, whose, and of which group."""

from typing import NamedTuple

from nodemill.common.trees import Map
from nodemill.groups.labels import NODE_GROUP
from nodemill.manifests.metadata import RELEASE_LABEL


class Identity(NamedTuple):
    namespace: str  # empty for a cluster-wide object
    kind: str
    name: str

    @classmethod
    def of(cls, manifest: Map) -> "Identity":
        return cls(manifest["metadata"].get("namespace", ""), manifest["kind"], manifest["metadata"]["name"])


def labels_of(manifest: Map) -> dict[str, str]:
    return manifest["metadata"].get("labels") or {}


def annotations_of(manifest: Map) -> dict[str, str]:
    return manifest["metadata"].get("annotations") or {}


def release_of(manifest: Map) -> str:
    return labels_of(manifest).get(RELEASE_LABEL, "")


def prefix_of(manifest: Map) -> str | None:
    """The projectPrefix that it was rendered with."""
    return next((label.removesuffix(NODE_GROUP) for label in labels_of(manifest) if label.endswith(NODE_GROUP)), None)


def node_group_of(manifest: Map) -> str | None:
    return labels_of(manifest).get(f"{prefix_of(manifest)}{NODE_GROUP}")


def is_deleted(live: Map) -> bool:
    return "deletionTimestamp" in live["metadata"]
