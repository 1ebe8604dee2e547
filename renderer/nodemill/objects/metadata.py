"""The labels and annotations that say which release and group an object belongs to."""

from nodemill.common.assets import TABLES
from nodemill.common.trees import Map, lookup
from nodemill.objects.manifest import Manifest

RELEASE_LABEL = "virt.dev/release"
NAMESPACE_LABEL = "virt.dev/namespace"  # on what is outside the release's namespace
GROUP_LABEL = "virt.dev/group"
SLOT_LABEL = "virt.dev/slot"
NO_HEALTH_CHECK = "virt.dev/no-health-check"  # on Machines, which our health checks then do not select
HELM_RELEASE = "meta.helm.sh/release-name"
REBUILD_ANNOTATION = "virt.dev/rebuild"
PINNED_ANNOTATION = "virt.dev/pinned-templates"
IMMUTABLE = {"virt.dev/immutability": "enforced"}
# No Cluster owns our Secrets and ConfigMaps, so `clusterctl move` takes them only with this label.
MOVED = {"clusterctl.cluster.x-k8s.io/move": ""}
KEPT: dict[str, str] = TABLES["keptAnnotations"]

NODE_GROUP = "/node-group"  # after the projectPrefix, the label that names a group

# Flux and Argo CD track their objects by the labels and annotations that start with these.
TRACKING = ("kustomize.toolkit.fluxcd.io/name", "helm.toolkit.fluxcd.io/name", "argocd.argoproj.io/tracking-id")
SYNC_WAVE = "argocd.argoproj.io/sync-wave"
FLUX_SUBSTITUTE = "kustomize.toolkit.fluxcd.io/substitute"
TREE_ANNOTATIONS = (SYNC_WAVE, FLUX_SUBSTITUTE)


def api_version_of(manifest: Manifest | None) -> str:
    """Without the API group, such as `v1beta2`."""
    return str(lookup(manifest, ("apiVersion",)) or "").rpartition("/")[2]


def labels_of(manifest: Manifest) -> dict[str, str]:
    return manifest["metadata"].get("labels") or {}


def annotations_of(manifest: Manifest) -> dict[str, str]:
    return manifest["metadata"].get("annotations") or {}


def release_of(manifest: Manifest) -> str:
    return labels_of(manifest).get(RELEASE_LABEL, "")


def prefix_of(manifest: Manifest) -> str | None:
    """The projectPrefix that it was rendered with."""
    return next((label.removesuffix(NODE_GROUP) for label in labels_of(manifest) if label.endswith(NODE_GROUP)), None)


def node_group_of(manifest: Manifest) -> str | None:
    return labels_of(manifest).get(f"{prefix_of(manifest)}{NODE_GROUP}")


def whole_group(name: str) -> str:
    """The group of the values that a name such as `general.az2` is a zone of."""
    return name.partition(".")[0]


def cluster_of(pool: Manifest) -> str:
    return str(lookup(pool, ("spec", "clusterName")) or labels_of(pool).get(f"{prefix_of(pool)}/cluster", ""))


def group_name_of(pool: Manifest) -> str:
    """The group's name in the values. For another tool's pool, it is its own name without the cluster's."""
    return node_group_of(pool) or str(pool["metadata"]["name"]).removeprefix(f"{cluster_of(pool)}-")


def is_kept(manifest: Manifest) -> bool:
    """Whether Helm, Argo CD or Flux is told not to prune it."""
    return not KEPT.keys().isdisjoint(annotations_of(manifest))


def ready_condition(live: Manifest) -> Map:
    """Empty if it has none."""
    return next((item for item in lookup(live, ("status", "conditions")) or () if item["type"] == "Ready"), {})


def owner_reference(live: Manifest) -> Map:
    metadata = live["metadata"]
    return {"apiVersion": live["apiVersion"], "kind": live["kind"], "name": metadata["name"], "uid": metadata["uid"]}


def is_deleted(live: Manifest) -> bool:
    return "deletionTimestamp" in live["metadata"]
