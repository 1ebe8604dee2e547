"""MachineDeployment: what makes Cluster API run a group's machines."""

from nodemill.builders.clusterapi.autoscaler import autoscaler_annotations
from nodemill.builders.metadata import group_metadata, machine_selector, pinned_templates, protection
from nodemill.common.durations import seconds, spelled
from nodemill.common.memo import shared
from nodemill.common.merging import compact, text_map
from nodemill.common.text import as_text
from nodemill.common.trees import Map
from nodemill.groups.model import NodeGroup, ReleaseSettings
from nodemill.objects import kinds
from nodemill.objects.kinds import Kind
from nodemill.objects.manifest import Manifest
from nodemill.objects.metadata import NO_HEALTH_CHECK

TIMEOUTS = ("nodeDrainTimeout", "nodeVolumeDetachTimeout", "nodeDeletionTimeout")


def machine_deployment(release: ReleaseSettings, group: NodeGroup) -> Manifest:
    version = release.settings["apiVersions"]["clusterAPI"]
    selector = machine_selector(release, group)
    unchecked = {} if group.settings["healthCheck"]["enabled"] else {NO_HEALTH_CHECK: "true"}
    labels = unchecked | text_map(group.pins.get("templateLabels")) | group.labels.synced | selector
    machine = {
        "clusterName": release.cluster,
        "version": f"v{group.version}",
        "failureDomain": as_text(group.settings.get("failureDomain")),
        "bootstrap": {
            "configRef": _reference(release, kinds.KUBEADM_CONFIG_TEMPLATE, "clusterAPI", group.bootstrap.name)
        },
        "infrastructureRef": _reference(release, kinds.OPENSTACK_MACHINE_TEMPLATE, "openstack", group.machine.name),
        **_timeouts(group.settings, version),
    }
    spec = {
        "clusterName": release.cluster,
        # With a count here, every sync would undo the autoscaler's work.
        "replicas": None if group.size.autoscaled else group.size.maximum,
        "paused": group.settings["paused"] or None,
        "selector": {"matchLabels": selector},
        "template": {"metadata": {"labels": labels}, "spec": compact(machine)},
        **_strategy(group.settings["rolloutStrategy"], version),
    }
    return {
        "apiVersion": f"{kinds.MACHINE_DEPLOYMENT.group}/{version}",
        "kind": kinds.MACHINE_DEPLOYMENT.name,
        "metadata": group_metadata(
            release, group, protection(group) | pinned_templates(group) | autoscaler_annotations(group)
        ),
        "spec": compact(spec),
    }


def _reference(release: ReleaseSettings, kind: Kind, api: str, name: str) -> Map:
    versions = release.settings["apiVersions"]
    if versions["clusterAPI"] == "v1beta1":
        return {"apiVersion": f"{kind.group}/{versions[api]}", "kind": kind.name, "name": name}
    return {"apiGroup": kind.group, "kind": kind.name, "name": name}


def _timeouts(settings: Map, version: str) -> Map:
    if version == "v1beta1":
        return {key: spelled(settings[key]) for key in TIMEOUTS}
    return {"deletion": {f"{key}Seconds": seconds(settings[key]) for key in TIMEOUTS}}


@shared
def _strategy(given: Map, version: str) -> Map:
    budget = dict(given["rollingUpdate"])
    order = budget.pop("deletePolicy")
    if given["type"] == "OnDelete":
        budget = {}
    remediation = given.get("remediation")
    if version == "v1beta1":
        rolling_update = {**budget, "deletePolicy": order}
        return {
            "strategy": compact({"type": given["type"], "rollingUpdate": rolling_update, "remediation": remediation})
        }
    return {
        "rollout": {"strategy": compact({"type": given["type"], "rollingUpdate": budget})},
        "deletion": {"order": order},
        "remediation": remediation,
    }
