"""KubeadmControlPlane, in the chosen version. It is always kept, since only its Cluster may delete it."""

from nodemill.builders.clusterapi.deployment import machine_labels, reference, timeouts
from nodemill.builders.control_plane.api_server import frozen
from nodemill.builders.kubeadm.build import flag_list
from nodemill.builders.metadata import pinned_templates, pool_metadata
from nodemill.common.durations import seconds, spelled
from nodemill.common.merging import compact
from nodemill.common.text import as_text
from nodemill.common.trees import Map, lookup, replaced, without
from nodemill.groups.model import NodeGroup, ReleaseSettings
from nodemill.objects import kinds
from nodemill.objects.kubeadm import CLUSTER, CONTROL_PLANE_TIMEOUT, HEALTH_TIMEOUT, INIT, JOIN
from nodemill.objects.manifest import Manifest
from nodemill.objects.metadata import KEPT, REBUILD_ANNOTATION

PERIODS = ("retryPeriod", "minHealthyPeriod")


def kubeadm_control_plane(release: ReleaseSettings, group: NodeGroup) -> Manifest:
    version = release.settings["apiVersions"]["clusterAPI"]
    machine = {
        "infrastructureRef": reference(release, kinds.OPENSTACK_MACHINE_TEMPLATE, "openstack", group.machine.name),
        **timeouts(group.settings, version),
    }
    spec = {
        "version": f"v{group.version}",
        "replicas": group.size.maximum,
        "machineTemplate": {
            "metadata": {"labels": machine_labels(release, group)},
            **(machine if version == "v1beta1" else {"spec": machine}),
        },
        **(_v1beta1(group) if version == "v1beta1" else _v1beta2(group)),
    }
    rebuild = compact({REBUILD_ANNOTATION: as_text(group.settings.get("rebuild"))})
    return {
        "apiVersion": f"{kinds.KUBEADM_CONTROL_PLANE.group}/{version}",
        "kind": kinds.KUBEADM_CONTROL_PLANE.name,
        "metadata": pool_metadata(release, group, KEPT | pinned_templates(group) | rebuild),
        "spec": compact(spec),
    }


def _renewal(settings: Map) -> Map:
    return compact({"certificatesExpiryDays": settings.get("certificatesExpiryDays") or None})


def _v1beta1(group: NodeGroup) -> Map:
    remediation, config = group.settings["remediationStrategy"], group.bootstrap.content
    if (timeout := lookup(config, CONTROL_PLANE_TIMEOUT)) is not None:
        config = replaced(config, CONTROL_PLANE_TIMEOUT, spelled(timeout))
    return {
        "rolloutStrategy": group.settings["rolloutStrategy"],
        "rolloutBefore": _renewal(group.settings),
        "remediationStrategy": remediation | {key: spelled(remediation[key]) for key in PERIODS},
        "kubeadmConfigSpec": config,
    }


def _v1beta2(group: NodeGroup) -> Map:
    remediation = group.settings["remediationStrategy"]
    return {
        "rollout": compact({"strategy": group.settings["rolloutStrategy"], "before": _renewal(group.settings)}),
        "remediation": {
            "maxRetry": remediation["maxRetry"],
            **{f"{key}Seconds": seconds(remediation[key]) for key in PERIODS},
        },
        "kubeadmConfigSpec": _config_to_v1beta2(group.bootstrap.content),
    }


def _config_to_v1beta2(config: Map) -> Map:
    for path in frozen()["flags"]:
        if flags := lookup(config, path):
            config = replaced(config, path, flag_list(flags))
    if (timeout := lookup(config, CONTROL_PLANE_TIMEOUT)) is None:
        return config
    config = without(config, CONTROL_PLANE_TIMEOUT)
    moved = {"timeouts": {HEALTH_TIMEOUT: seconds(timeout)}}
    sections = {section: config.get(section, {}) | moved for section in (INIT, JOIN)}
    return compact({**config, **sections, CLUSTER: compact(config[CLUSTER])})
