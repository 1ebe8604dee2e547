"""What the cluster autoscaler is told about machines that do not exist yet."""

from nodemill.checks.machines import zone_sizes
from nodemill.common.quantities import amount_of
from nodemill.common.text import as_text
from nodemill.common.trees import Map
from nodemill.common.versions import minors_between, version_numbers
from nodemill.groups.findings import Draft
from nodemill.groups.kubelet_flags import flag, given_args
from nodemill.groups.lifecycle import cluster_version
from nodemill.groups.model import NodeGroup

_ACCELERATOR = "cluster-api/accelerator"
_TAG = ("autoscaler", "image", "tag")
_SCALES_FROM_ZERO = [1, 33, 1]
_FEWEST_BYTES, _MOST_CPUS = 16 * 2**20, 999


def check(draft: Draft, group: NodeGroup) -> None:
    capacity = draft.settings.get("capacity", {})
    _check_units(draft, capacity)
    if not group.size.autoscaled:
        return
    if 0 in zone_sizes(group, group.size.minimum):
        _check_empty_group(draft, capacity)
    _check_version(draft, group)
    labels = [*group.labels.kubelet, flag(given_args(group.bootstrap.content), "node-labels")]
    if draft.settings["gpus"].get("count") and not any(_ACCELERATOR in text for text in labels):
        draft.warn("no-accelerator-label", ("gpus", "count"))


def _check_units(draft: Draft, capacity: Map) -> None:
    for name in ("memory", "ephemeralDisk"):
        if capacity.get(name) and (amount := amount_of(capacity[name])) < _FEWEST_BYTES:
            draft.warn("capacity-unit", ("capacity", name), amount=f"{float(amount):g} bytes", example="8Gi")
    if capacity.get("cpu") and (amount := amount_of(capacity["cpu"])) > _MOST_CPUS:
        draft.warn("capacity-unit", ("capacity", "cpu"), amount=f"{float(amount):g} CPUs", example="4000m")


def _check_empty_group(draft: Draft, capacity: Map) -> None:
    if not (capacity.get("cpu") and capacity.get("memory")):
        draft.warn("no-capacity", ("machineCountMin",), group=draft.name)


def _check_version(draft: Draft, group: NodeGroup) -> None:
    own = draft.release.has_cluster and draft.release.settings["autoscaler"]
    if not (own and own["enabled"]):
        return
    tag, version = as_text(own["image"]["tag"]), cluster_version(draft.release)
    if 0 in zone_sizes(group, group.size.minimum) and version_numbers(tag) < _SCALES_FROM_ZERO:
        draft.findings.warn("old-autoscaler", _TAG, draft.path)
    elif minors_between(tag, version):
        draft.findings.warn("autoscaler-skew", _TAG, draft.path, tag=tag, version=version)
