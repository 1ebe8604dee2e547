"""A case is an edit of plain manifests. Here are the manifests that all cases start from."""

import copy
from dataclasses import dataclass
from itertools import pairwise

from tests.labs.cluster_api.api import VERSION_OF
from tests.labs.cluster_api.namespace import manifest_of

CONTROL_PLANE, DEPLOYMENT = "KubeadmControlPlane", "MachineDeployment"
MACHINE_TEMPLATE, CONFIG_TEMPLATE = "OpenStackMachineTemplate", "KubeadmConfigTemplate"
OLD, NEW = VERSIONS = ("v1beta1", "v1beta2")
JUST_NOW = "2999-01-01T00:00:00Z"  # stands for a time that has passed, but is later than the machines' creation
ABSENT = object()


@dataclass(frozen=True)
class Case:
    """Each side ends with the object that owns the machines."""

    name: str
    before: list[dict]
    after: list[dict]


def edited(manifest, changes):
    """`changes` has values by their dotted path in the spec. A 0 in a path is the first entry of a list."""
    manifest = copy.deepcopy(manifest)
    for path, value in changes.items():
        steps, inner = [0 if step == "0" else step for step in path.split(".")], manifest["spec"]
        for step, following in pairwise(steps):
            inner = inner[0] if step == 0 else inner.setdefault(step, [{}] if following == 0 else {})
        if value is ABSENT:
            del inner[steps[-1]]
        else:
            inner[steps[-1]] = copy.deepcopy(value)
    return manifest


def machine_template(name="one"):
    server = {"flavor": "small", "image": {"filter": {"name": "debian"}}}
    return manifest_of(MACHINE_TEMPLATE, name, spec={"template": {"spec": server}})


def config_template(name="one"):
    return manifest_of(CONFIG_TEMPLATE, name, spec={"template": {"spec": {"preKubeadmCommands": ["true"]}}})


def control_plane(version):
    """Its first machine and the others register differently, so that neither section can stand in for the other."""
    config = {
        "clusterConfiguration": {"imageRepository": "images.invalid"},
        "initConfiguration": {"nodeRegistration": {"name": "first"}},
        "joinConfiguration": {"nodeRegistration": {"name": "later"}},
    }
    machine = {"infrastructureRef": _reference(MACHINE_TEMPLATE, version)}
    template = machine if version == OLD else {"spec": machine}
    return _root(CONTROL_PLANE, version, version="v1.33.1", kubeadmConfigSpec=config, machineTemplate=template)


def deployment(version):
    machine = {
        "clusterName": "prod",
        "version": "v1.33.1",
        "bootstrap": {"configRef": _reference(CONFIG_TEMPLATE, version)},
        "infrastructureRef": _reference(MACHINE_TEMPLATE, version),
    }
    template = {"metadata": {"labels": {"pool": "web", "tier": "front"}}, "spec": machine}
    return _root(DEPLOYMENT, version, clusterName="prod", selector={"matchLabels": {"pool": "web"}}, template=template)


ROOTS = {CONTROL_PLANE: control_plane, DEPLOYMENT: deployment}


def _root(kind, api_version, **spec):
    manifest = manifest_of(kind, "pool", spec={"replicas": 3, **spec})
    return {**manifest, "apiVersion": manifest["apiVersion"].replace(NEW, api_version)}


def _reference(kind, version):
    group = {"apiVersion": VERSION_OF[kind]} if version == OLD else {"apiGroup": VERSION_OF[kind].partition("/")[0]}
    return {**group, "kind": kind, "name": "one"}
