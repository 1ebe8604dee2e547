"""MachineHealthCheck. It is not kept, or `healthCheck.enabled: false` would do nothing under Helm."""

from nodemill.builders.conditions import conditions_as_durations, conditions_in_seconds
from nodemill.builders.metadata import group_labels, machine_selector, metadata
from nodemill.common.durations import seconds, spelled
from nodemill.common.memo import shared
from nodemill.common.merging import compact
from nodemill.common.trees import Map
from nodemill.groups.model import NodeGroup, ReleaseSettings
from nodemill.objects import kinds
from nodemill.objects.manifest import Manifest
from nodemill.objects.metadata import NO_HEALTH_CHECK

# Argo CD never prunes a check, because its Cluster owns it. So a group without one labels its Machines out of reach.
UNLESS_SWITCHED_OFF = [{"key": NO_HEALTH_CHECK, "operator": "DoesNotExist"}]


def health_check(release: ReleaseSettings, group: NodeGroup) -> Manifest:
    version = release.settings["apiVersions"]["clusterAPI"]
    given = group.settings["healthCheck"]["spec"]
    checks = _v1beta1(given) if version == "v1beta1" else _v1beta2(given)
    name = group.pins.get("machineHealthCheck") or group.object_name
    return {
        "apiVersion": f"{kinds.MACHINE_HEALTH_CHECK.group}/{version}",
        "kind": kinds.MACHINE_HEALTH_CHECK.name,
        "metadata": metadata(release, name, group_labels(release, group), {}),
        "spec": {
            "clusterName": release.cluster,
            "selector": {"matchLabels": machine_selector(release, group), "matchExpressions": UNLESS_SWITCHED_OFF},
            **checks,
        },
    }


@shared
def _v1beta1(given: Map) -> Map:
    spec = given | {
        "nodeStartupTimeout": spelled(given["nodeStartupTimeout"]),
        "unhealthyConditions": conditions_as_durations(given["unhealthyConditions"]),
        "unhealthyMachineConditions": conditions_as_durations(given.get("unhealthyMachineConditions", [])),
    }
    return compact(spec)


@shared
def _v1beta2(given: Map) -> Map:
    checks = {
        "nodeStartupTimeoutSeconds": seconds(given["nodeStartupTimeout"]),
        "unhealthyNodeConditions": conditions_in_seconds(given["unhealthyConditions"]),
        "unhealthyMachineConditions": conditions_in_seconds(given.get("unhealthyMachineConditions", [])),
    }
    trigger = {"unhealthyLessThanOrEqualTo": given["maxUnhealthy"], "unhealthyInRange": given.get("unhealthyRange")}
    remediation = {"triggerIf": compact(trigger), "templateRef": given.get("remediationTemplate")}
    return {"checks": compact(checks), "remediation": compact(remediation)}
