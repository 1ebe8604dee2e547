"""A pool's objects told back in the words of the values, in the sections that change together.

Two descriptions differ exactly where the groups do, whatever their API versions, and each difference is a values key.
"""

from collections.abc import Callable
from typing import NamedTuple

from nodemill.builders.clusterapi.describe import describe_deployment
from nodemill.builders.describe import user_labels
from nodemill.builders.kubeadm.describe import describe_kubeadm
from nodemill.builders.openstack.describe import describe_machine
from nodemill.builders.vnodes.describe import describe_cloud_init, describe_hardware, describe_vnode_group
from nodemill.common.merging import compact
from nodemill.common.trees import Map, lookup
from nodemill.objects import kinds
from nodemill.objects.kinds import TEMPLATE_SPEC, Kind
from nodemill.objects.manifest import Manifest
from nodemill.objects.metadata import REBUILD_ANNOTATION, annotations_of, api_version_of, prefix_of
from nodemill.plan.pools import Pool

_ALGORITHM_BY_LENGTH = {32: "xxh3", 64: "sha256"}


class Section(NamedTuple):
    values: Map | None  # None if the object to read them from is missing
    trigger: str = ""  # the cause that the planner gives when these values replace machines
    is_template: bool = False  # so that the trigger is a name, which can change while the values do not


def _machine_deployment(pool: Pool) -> list[Section]:
    template, bootstrap = pool.part(kinds.OPENSTACK_MACHINE_TEMPLATE), pool.part(kinds.KUBEADM_CONFIG_TEMPLATE)
    machine = describe_machine(lookup(template, TEMPLATE_SPEC, {})) if template else None
    kubeadm = (
        _with_marks(describe_kubeadm(lookup(bootstrap, TEMPLATE_SPEC, {})), bootstrap, pool) if bootstrap else None
    )
    in_place = describe_deployment(pool.root, bootstrap, pool.part(kinds.MACHINE_HEALTH_CHECK))
    versions = compact({"clusterAPI": api_version_of(pool.root), "openstack": api_version_of(template)})
    return [
        Section(machine, "machineTemplate", is_template=True),
        Section(kubeadm, "bootstrapTemplate", is_template=True),
        Section({"kubernetesVersion": pool.triggers["version"]}, "version"),
        Section({"failureDomain": pool.triggers["failureDomain"]}, "failureDomain"),
        Section({**in_place, "apiVersions": versions}),
    ]


def _vnode_group(pool: Pool) -> list[Section]:
    config = pool.part(kinds.CONFIG_MAP)
    cloud_init = _with_marks(describe_cloud_init(config.get("data", {})), config, pool) if config else None
    return [
        Section(describe_hardware(pool.root["spec"]["template"]), "members"),
        Section(cloud_init, "cloudInit", is_template=True),
        Section(describe_vnode_group(pool.root)),
    ]


# For the kinds of pool that values can render.
SECTIONS_OF: dict[Kind, Callable[[Pool], list[Section]]] = {
    kinds.MACHINE_DEPLOYMENT: _machine_deployment,
    kinds.VNODE_GROUP: _vnode_group,
}


def _with_marks(described: Map, template: Manifest, pool: Pool) -> Map:
    """Adds what only the template's annotations and the group's own label tell."""
    annotations, prefix = annotations_of(template), prefix_of(pool.root)
    digest = annotations.get(f"{prefix}/template-checksum", "")
    marks = {
        "nodeLabels": user_labels(pool.root, described.get("nodeLabels", {})),
        "projectPrefix": prefix,
        "rebuild": annotations.get(REBUILD_ANNOTATION),
        "checksum": compact({"algorithm": _ALGORITHM_BY_LENGTH.get(len(digest))}),
    }
    return compact(described | marks)
