"""MachineDeployment: what makes Cluster API run a group's machines."""

from typing import Any

from nodemill.builders.clusterapi.autoscaler import autoscaler_annotations
from nodemill.builders.metadata import machine_selector, pinned_templates, pool_metadata, protection
from nodemill.common.checksums import canonical_json
from nodemill.common.durations import seconds, spelled
from nodemill.common.memo import shared
from nodemill.common.merging import compact, text_map
from nodemill.common.trees import Map, without
from nodemill.groups.model import NodeGroup, ReleaseSettings
from nodemill.objects import kinds
from nodemill.objects.kinds import Kind
from nodemill.objects.manifest import Manifest
from nodemill.objects.metadata import NO_HEALTH_CHECK
from nodemill.objects.policy import BUDGET

TIMEOUTS = ("nodeDrainTimeout", "nodeVolumeDetachTimeout", "nodeDeletionTimeout")


def machine_deployment(release: ReleaseSettings, group: NodeGroup) -> Manifest:
    version = release.settings["apiVersions"]["clusterAPI"]
    machine = {
        "clusterName": release.cluster,
        "version": f"v{group.version}",
        "failureDomain": group.failure_domain,
        "bootstrap": {
            "configRef": reference(release, kinds.KUBEADM_CONFIG_TEMPLATE, "clusterAPI", group.bootstrap.name)
        },
        "infrastructureRef": reference(release, kinds.OPENSTACK_MACHINE_TEMPLATE, "openstack", group.machine.name),
        **timeouts(group.settings, version),
    }
    spec = {
        "clusterName": release.cluster,
        # With a count here, every sync would undo the autoscaler's work.
        "replicas": None if group.size.autoscaled else group.size.maximum,
        "paused": group.settings["paused"] or None,
        "selector": {"matchLabels": machine_selector(release, group)},
        "template": {"metadata": {"labels": machine_labels(release, group)}, "spec": compact(machine)},
        **_strategy(group.settings["rolloutStrategy"], version, group.is_scheduled),
    }
    annotations = protection(group) | pinned_templates(group) | autoscaler_annotations(group) | _budget(group)
    return {
        "apiVersion": f"{kinds.MACHINE_DEPLOYMENT.group}/{version}",
        "kind": kinds.MACHINE_DEPLOYMENT.name,
        "metadata": pool_metadata(release, group, annotations),
        "spec": compact(spec),
    }


def machine_labels(release: ReleaseSettings, group: NodeGroup) -> dict[str, str]:
    unchecked = {} if group.settings["healthCheck"]["enabled"] else {NO_HEALTH_CHECK: "true"}
    pinned = text_map(group.pins.get("templateLabels"))
    return unchecked | pinned | group.labels.synced | machine_selector(release, group)


def reference(release: ReleaseSettings, kind: Kind, api: str, name: str) -> Map:
    versions = release.settings["apiVersions"]
    if versions["clusterAPI"] == "v1beta1":
        return {"apiVersion": f"{kind.group}/{versions[api]}", "kind": kind.name, "name": name}
    return {"apiGroup": kind.group, "kind": kind.name, "name": name}


def timeouts(settings: Map, version: str) -> Map:
    return _timeouts(version, *map(settings.get, TIMEOUTS))


@shared
def _timeouts(version: str, *durations: Any) -> Map:
    given = zip(TIMEOUTS, durations, strict=True)
    if version == "v1beta1":
        return {key: spelled(duration) for key, duration in given}
    return {"deletion": {f"{key}Seconds": seconds(duration) for key, duration in given}}


def _budget(group: NodeGroup) -> dict[str, str]:
    """An OnDelete strategy has no place for it."""
    given = group.settings["rolloutStrategy"]["rollingUpdate"]
    return {BUDGET: canonical_json(without(given, ("deletePolicy",)))} if group.is_scheduled else {}


@shared
def _strategy(given: Map, version: str, is_scheduled: bool) -> Map:
    kind, budget = "OnDelete" if is_scheduled else given["type"], dict(given["rollingUpdate"])
    order = budget.pop("deletePolicy")
    if kind == "OnDelete":
        budget = {}
    remediation = given.get("remediation")
    if version == "v1beta1":
        rolling_update = {**budget, "deletePolicy": order}
        return {"strategy": compact({"type": kind, "rollingUpdate": rolling_update, "remediation": remediation})}
    return {
        "rollout": {"strategy": compact({"type": kind, "rollingUpdate": budget})},
        "deletion": {"order": order},
        "remediation": remediation,
    }
