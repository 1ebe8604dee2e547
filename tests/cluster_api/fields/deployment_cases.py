"""Edits of a MachineDeployment that the change of one field does not show, and edits of the objects around it."""

from tests.cluster_api.fields.cases import (
    ABSENT,
    JUST_NOW,
    NEW,
    OLD,
    VERSIONS,
    Case,
    config_template,
    control_plane,
    deployment,
    edited,
    machine_template,
)
from tests.labs.cluster_api.namespace import manifest_of

_NAME_LABEL, _CLUSTER_LABEL = "cluster.x-k8s.io/deployment-name", "cluster.x-k8s.io/cluster-name"
_LABELS, _SERVER = "template.metadata.labels", "template.spec"
_UUID = "0f6c1d2e-3a4b-4c5d-8e9f-0a1b2c3d4e51"


def deployment_cases():
    for version in VERSIONS:
        for start, edits in (_plain(version), _selectors(version)):
            for name, changes in edits.items():
                yield Case(f"{version}-{name}", [start], [edited(start, changes)])
    yield Case("to-v1beta2", [deployment(OLD)], [deployment(NEW)])
    yield Case("to-v1beta1", [deployment(NEW)], [deployment(OLD)])
    yield from _templates()
    yield from _endpoints()


def _plain(version):
    after, strategy, naming = ("rollout.after", "rollout.strategy", "machineNaming")
    if version == OLD:
        after, strategy, naming = ("rolloutAfter", "strategy", "machineNamingStrategy")

    def budget(kind, **limits):
        return {strategy: {"type": kind, "rollingUpdate": limits}}

    edits = {
        "rollout-after-removed": {after: ABSENT},
        "version-without-v": {"template.spec.version": "1.33.1"},
        "replicas-left-out": {"replicas": ABSENT},
        "no-replicas": {"replicas": 0},
        "defaults-spelled-out": {**budget("RollingUpdate", maxSurge=1, maxUnavailable=0), "paused": False},
        "no-budget": budget("RollingUpdate", maxSurge=0),
        "no-budget-on-delete": budget("OnDelete", maxSurge=0, maxUnavailable=0),
        "no-budget-in-percent": budget("RollingUpdate", maxSurge="0%", maxUnavailable="0%"),
        "surge-as-text": budget("RollingUpdate", maxSurge="1"),
        "name-without-random": {f"{naming}.template": "node"},
        "no-bootstrap": {"template.spec.bootstrap": {}},
        "rollout-after-moved-on": {after: JUST_NOW},
        "skipped-minor": {"template.spec.version": "v1.35.0"},
        "rolled-and-shrunk": {"template.spec.version": "v1.33.2", "replicas": 2},
    }
    if version == OLD:
        edits = {
            "empty-failure-domain": {"template.spec.failureDomain": ""},
            "reference-in-another-version": {
                "template.spec.bootstrap.configRef.apiVersion": "bootstrap.cluster.x-k8s.io/v1beta1"
            },
            **edits,
        }
    return edited(deployment(version), {after: "2020-01-01T00:00:00Z"}), edits


def _selectors(version):
    def expression(operator, key, **values):
        return {"selector": {"matchExpressions": [{"key": key, "operator": operator, **values}]}}

    return edited(deployment(version), {"replicas": 1}), {
        "selector-narrowed-to-old-labels": {"selector.matchLabels.tier": "front"},
        "selector-as-an-expression": expression("In", "pool", values=["web"]),
        "selector-emptied": {"selector": {}},
        "selector-that-misses-its-template": {"selector.matchLabels.pool": "other"},
        "selector-on-a-name-that-its-template-lacks": {"selector.matchLabels": {_NAME_LABEL: "pool"}},
        "selector-on-its-name": {
            "selector.matchLabels": {_NAME_LABEL: "pool"},
            _LABELS: {"pool": "web", _NAME_LABEL: "pool"},
        },
        "selector-on-another-cluster": {"selector.matchLabels": {"pool": "web", _CLUSTER_LABEL: "other"}},
        "selector-on-a-new-label": {"selector.matchLabels.zone": "a", f"{_LABELS}.zone": "a"},
    }


def _templates():
    root, server, config = deployment(NEW), machine_template(), config_template()
    old_config = {**config, "apiVersion": config["apiVersion"].replace(NEW, OLD)}
    for name, after in {
        "config-template-edited": edited(config, {f"{_SERVER}.preKubeadmCommands": ["false"]}),
        "config-template-to-v1beta1": old_config,
    }.items():
        yield Case(name, [server, config, root], [server, after, root])
    for name, changes in {
        "machine-template-edited": {f"{_SERVER}.flavor": "large"},
        "machine-template-with-trunk-false": {f"{_SERVER}.trunk": False},
        "machine-template-with-config-drive-false": {f"{_SERVER}.configDrive": False},
        "machine-template-with-an-empty-list": {f"{_SERVER}.tags": []},
        "machine-template-with-an-empty-text": {f"{_SERVER}.sshKeyName": ""},
    }.items():
        yield Case(name, [server, config, root], [edited(server, changes), config, root])
    volume = {"sizeGiB": 10, "availabilityZone": {"name": "a"}}
    disk = {"name": "data", "sizeGiB": 10, "storage": {"type": "Volume", "volume": {"availabilityZone": {"name": "a"}}}}
    parts = {"identityRef": {"name": "cloud", "cloudName": "openstack"}, "rootVolume": volume}
    terse = edited(server, {f"{_SERVER}.{name}": part for name, part in parts.items()})
    terse = edited(terse, {f"{_SERVER}.additionalBlockDevices": [disk]})
    defaults = {
        f"{_SERVER}.identityRef.type": "Secret",
        f"{_SERVER}.rootVolume.availabilityZone.from": "Name",
        f"{_SERVER}.additionalBlockDevices.0.storage.volume.availabilityZone.from": "Name",
    }
    yield Case("machine-template-without-its-defaults", [edited(terse, defaults), root], [terse, root])
    moved = edited(root, {"template.spec.infrastructureRef.name": "two"})
    for name, image in {"malformed-image-id": "debian", "image-id": _UUID}.items():
        second = edited(machine_template("two"), {f"{_SERVER}.image": {"id": image}})
        yield Case(name, [server, config, root], [second, config, moved])
    larger, plane = edited(server, {f"{_SERVER}.flavor": "large"}), control_plane(NEW)
    yield Case("machine-template-of-a-control-plane-edited", [server, plane], [larger, plane])


def _endpoints():
    spec = {
        "identityRef": {"name": "cloud", "cloudName": "openstack"},
        "controlPlaneEndpoint": {"host": "127.0.0.1", "port": 1},
    }
    cluster, root = manifest_of("OpenStackCluster", "prod", spec=spec), deployment(NEW)
    for name, changes in {
        "endpoint-changed": {"controlPlaneEndpoint.port": 2},
        "endpoint-removed": {"controlPlaneEndpoint": ABSENT},
        "cloud-credentials-changed": {"identityRef.name": "other"},
    }.items():
        yield Case(name, [cluster, root], [edited(cluster, changes), root])
