"""A whole group as values, in the parts that change together."""

from typing import NamedTuple

from nodemill.builders.clusterapi.describe import describe_deployment
from nodemill.builders.kubeadm import build as kubeadm
from nodemill.builders.kubeadm.describe import describe_kubeadm
from nodemill.builders.openstack import build as openstack
from nodemill.builders.openstack.describe import describe_machine
from nodemill.builders.vnodes.describe import describe_cloud_init, describe_hardware, describe_vnode_group
from nodemill.common.merging import compact
from nodemill.common.trees import Map, lookup
from nodemill.objects.clusterapi import BOOTSTRAP_TEMPLATE_NAME, MACHINE, MACHINE_TEMPLATE_NAME
from nodemill.objects.metadata import REBUILD_ANNOTATION, annotations_of
from nodemill.objects.vnodes import CLOUD_INIT_NAME
from nodemill.plan.inventory import GroupObjects

_ALGORITHM_BY_LENGTH = {32: "xxh3", 64: "sha256"}


class Section(NamedTuple):
    """Machines are replaced when `identity` changes. `values` is None if the objects to read them from are missing."""

    identity: object
    values: Map | None


def describe(group: GroupObjects) -> dict[str, Section]:
    return _vnodes(group) if group.has_vnodes else _cluster_api(group)


def _cluster_api(group: GroupObjects) -> dict[str, Section]:
    """The identities are what Cluster API's own MachineTemplateUpToDate compares."""
    machine = lookup(group.root, MACHINE, {})
    template, bootstrap = group.part(openstack.KIND), group.part(kubeadm.KIND)
    versions = {"clusterAPI": _api_version(group.root), "openstack": _api_version(template)}
    placement = compact(
        {
            "kubernetesVersion": machine.get("version", "").removeprefix("v"),
            "failureDomain": machine.get("failureDomain"),
        }
    )
    return {
        "machineTemplate": Section(
            lookup(group.root, MACHINE_TEMPLATE_NAME),
            describe_machine(lookup(template, MACHINE, {})) if template else None,
        ),
        "bootstrapTemplate": Section(
            lookup(group.root, BOOTSTRAP_TEMPLATE_NAME, lookup(machine, ("bootstrap", "dataSecretName"))),
            _with_marks(describe_kubeadm(lookup(bootstrap, MACHINE, {})), bootstrap, group) if bootstrap else None,
        ),
        "placement": Section(placement, placement),
        "group": Section(None, {**describe_deployment(group), "apiVersions": compact(versions)}),
    }


def _vnodes(group: GroupObjects) -> dict[str, Section]:
    config = group.part("ConfigMap")
    hardware = describe_hardware(group.root["spec"]["template"])
    return {
        "machine": Section(hardware, hardware),
        "cloudInit": Section(
            lookup(group.root, CLOUD_INIT_NAME),
            _with_marks(describe_cloud_init(config.get("data", {})), config, group) if config else None,
        ),
        "group": Section(None, describe_vnode_group(group)),
    }


def _with_marks(described: Map, template: Map, group: GroupObjects) -> Map:
    """Adds what only the template's annotations and the group's own label tell."""
    annotations = annotations_of(template)
    digest = annotations.get(f"{group.prefix}/template-checksum", "")
    marks = {
        "nodeLabels": group.other_labels(described.get("nodeLabels", {})),
        "projectPrefix": group.prefix,
        "rebuild": annotations.get(REBUILD_ANNOTATION),
        "checksum": compact({"algorithm": _ALGORITHM_BY_LENGTH.get(len(digest))}),
    }
    return compact(described | marks)


def _api_version(manifest: Map) -> str:
    return str(manifest.get("apiVersion", "")).rpartition("/")[2]
