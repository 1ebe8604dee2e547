"""A pool's objects told back in the words of the values, in the sections that change together.

Two descriptions differ exactly where the groups do, whatever their API versions, and each difference is a values key.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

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
    source: Any  # what the values are read from; None if that object is missing
    describe: Callable[[Any], Map]
    trigger: str = ""  # the cause that the planner gives when these values replace machines
    is_template: bool = False  # so that the trigger is a name, which can change while the values do not


def _machine_deployment(pool: Pool) -> list[Section]:
    template, bootstrap = pool.part(kinds.OPENSTACK_MACHINE_TEMPLATE), pool.part(kinds.KUBEADM_CONFIG_TEMPLATE)
    machine = lookup(pool.root, TEMPLATE_SPEC, {})

    def describe_template(source: Manifest) -> Map:
        return describe_machine(lookup(source, TEMPLATE_SPEC, {}))

    def describe_bootstrap(source: Manifest) -> Map:
        return _with_marks(describe_kubeadm(lookup(source, TEMPLATE_SPEC, {})), source, pool)

    def describe_the_rest(_: object) -> Map:
        versions = compact({"clusterAPI": api_version_of(pool.root), "openstack": api_version_of(template)})
        described = describe_deployment(pool.root, bootstrap, pool.part(kinds.MACHINE_HEALTH_CHECK))
        return {**described, "apiVersions": versions}

    return [
        Section(template, describe_template, "machineTemplate", is_template=True),
        Section(bootstrap, describe_bootstrap, "bootstrapTemplate", is_template=True),
        Section({"kubernetesVersion": machine.get("version", "").removeprefix("v")}, compact, "version"),
        Section({"failureDomain": machine.get("failureDomain")}, compact, "failureDomain"),
        Section(pool.objects, describe_the_rest),
    ]


def _vnode_group(pool: Pool) -> list[Section]:
    def describe_config(source: Manifest) -> Map:
        return _with_marks(describe_cloud_init(source.get("data", {})), source, pool)

    return [
        Section(pool.root["spec"]["template"], describe_hardware, "members"),
        Section(pool.part(kinds.CONFIG_MAP), describe_config, "cloudInit", is_template=True),
        Section(pool.root, describe_vnode_group),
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
