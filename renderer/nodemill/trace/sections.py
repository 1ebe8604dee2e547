"""A pool's objects told back in the words of the values, in the sections that change together.

Two descriptions differ exactly where the groups do, whatever their API versions, and each difference is a values key.
"""

from collections.abc import Callable
from typing import NamedTuple

from nodemill.builders.clusterapi.describe import describe_deployment
from nodemill.builders.control_plane.describe import describe_config, describe_lifecycle, describe_uncompared
from nodemill.builders.describe import user_labels
from nodemill.builders.kubeadm.describe import describe_kubeadm
from nodemill.builders.openstack.describe import describe_machine
from nodemill.builders.vnodes.describe import describe_cloud_init, describe_hardware, describe_vnode_group
from nodemill.common.merging import compact
from nodemill.common.trees import KeyPath, Map, lookup
from nodemill.objects import kinds
from nodemill.objects.kinds import TEMPLATE_SPEC, Kind
from nodemill.objects.manifest import Manifest
from nodemill.objects.metadata import REBUILD_ANNOTATION, annotations_of, api_version_of, labels_of, prefix_of
from nodemill.plan.pools import Pool

_ALGORITHM_BY_LENGTH = {32: "xxh3", 64: "sha256"}


class Section(NamedTuple):
    source: object  # all that the values are read from, to skip what is unchanged; None if its object is missing
    describe: Callable[[], Map]
    trigger: str = ""  # the cause that the planner gives when these values replace machines
    is_template: bool = False  # so that the trigger is a name or generated text, which can change by itself


def _machine_deployment(pool: Pool) -> list[Section]:
    template, bootstrap = pool.part(kinds.OPENSTACK_MACHINE_TEMPLATE), pool.part(kinds.KUBEADM_CONFIG_TEMPLATE)
    machine = lookup(pool.root, TEMPLATE_SPEC, {})
    version = compact({"kubernetesVersion": machine.get("version", "").removeprefix("v")})
    zone = compact({"failureDomain": machine.get("failureDomain")})

    def describe_in_place() -> Map:
        described = describe_deployment(pool.root, bootstrap, pool.part(kinds.MACHINE_HEALTH_CHECK))
        return {**described, "apiVersions": _api_versions(pool, template)}

    return [
        Section(template, lambda: describe_machine(lookup(template, TEMPLATE_SPEC, {})), "machineTemplate", True),
        _bootstrap(pool, bootstrap, "bootstrapTemplate", describe_kubeadm, TEMPLATE_SPEC),
        Section(version, version.copy, "version"),
        Section(zone, zone.copy, "failureDomain"),
        Section(pool.objects, describe_in_place),
    ]


def _control_plane(pool: Pool) -> list[Section]:
    template, version = pool.part(kinds.OPENSTACK_MACHINE_TEMPLATE), {"kubernetesVersion": pool.version}
    rebuild = annotations_of(pool.root).get(REBUILD_ANNOTATION)

    def describe_template() -> Map:
        machine = describe_machine(lookup(template, TEMPLATE_SPEC, {}))
        etcd = {"blockDevice": machine.get("additionalBlockDevices", {}).pop("etcd", None)}
        return {**machine, "etcd": etcd, "rebuild": rebuild, "checksum": _checksum(pool, template)}

    def describe_in_place() -> Map:
        lifecycle = describe_lifecycle(pool.root, pool.part(kinds.MACHINE_HEALTH_CHECK))
        marks = {"apiVersions": _api_versions(pool, template), "projectPrefix": prefix_of(pool.root)}
        return lifecycle | describe_uncompared(pool.root) | marks

    return [
        Section(template and (template, rebuild), describe_template, "machineTemplate", True),
        Section(pool.root, lambda: describe_config(pool.root), "kubeadmConfigSpec", True),
        Section(version, version.copy, "version"),
        Section(pool.objects, describe_in_place),
    ]


def _api_versions(pool: Pool, template: Manifest | None) -> Map:
    return compact({"clusterAPI": api_version_of(pool.root), "openstack": api_version_of(template)})


def _checksum(pool: Pool, template: Manifest | None) -> Map:
    digest = annotations_of(template).get(f"{prefix_of(pool.root)}/template-checksum", "") if template else ""
    return compact({"algorithm": _ALGORITHM_BY_LENGTH.get(len(digest))})


def _vnode_group(pool: Pool) -> list[Section]:
    template = pool.root["spec"]["template"]
    return [
        Section(template, lambda: describe_hardware(template), "members"),
        _bootstrap(pool, pool.part(kinds.CONFIG_MAP), "cloudInit", describe_cloud_init, ("data",)),
        Section(pool.root, lambda: describe_vnode_group(pool.root)),
    ]


# For the kinds of pool that values can render.
SECTIONS_OF: dict[Kind, Callable[[Pool], list[Section]]] = {
    kinds.MACHINE_DEPLOYMENT: _machine_deployment,
    kinds.KUBEADM_CONTROL_PLANE: _control_plane,
    kinds.VNODE_GROUP: _vnode_group,
}


def _bootstrap(
    pool: Pool, template: Manifest | None, trigger: str, describe: Callable[[Map], Map], path: KeyPath
) -> Section:
    """The bootstrap data at `path`, with the keys that only annotations and the group's own label tell."""

    def described() -> Map:
        values, prefix = describe(lookup(template, path, {})), prefix_of(pool.root)
        annotations = annotations_of(template) if template else {}
        marks = {
            "nodeLabels": user_labels(pool.root, values.get("nodeLabels", {})),
            "projectPrefix": prefix,
            "rebuild": annotations.get(REBUILD_ANNOTATION),
            "checksum": _checksum(pool, template),
        }
        return compact(values | marks)

    return Section(template and (template, labels_of(pool.root)), described, trigger, is_template=True)
