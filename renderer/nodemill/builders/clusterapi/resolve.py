"""A group that Cluster API runs."""

from nodemill.builders.kubeadm.build import completed_lists
from nodemill.builders.kubeadm.node_setup import node_setup
from nodemill.builders.kubeadm.resolve import bootstrap_inputs, without_secrets
from nodemill.builders.kubeadm.versions import check_bootstrap
from nodemill.builders.openstack import versions
from nodemill.builders.openstack.resolve import machine_spec
from nodemill.common.names import shorten
from nodemill.groups import lifecycle, names
from nodemill.groups.findings import Draft
from nodemill.groups.labels import node_labels
from nodemill.groups.limits import check_limits, check_totals
from nodemill.groups.model import NodeGroup
from nodemill.groups.zones import check_zones


def resolve(draft: Draft) -> NodeGroup:
    version = lifecycle.version(draft)
    size = lifecycle.size(draft)
    lifecycle.check_budgets(draft)
    check_zones(draft)
    check_limits(draft)
    spec = machine_spec(draft, version)
    versions.check_machine(draft, spec)
    labels = node_labels(draft)
    inputs = bootstrap_inputs(draft, labels)
    check_bootstrap(draft, inputs)
    check_totals(draft, completed_lists(inputs, node_setup(draft.release.node_setup), spec), inputs.get("nodeTaints"))
    pins = draft.settings.get("pinnedNames", {})
    machine = names.template(draft.release, draft.name, spec, covered={"template": {"spec": spec}})
    bootstrap = names.template(draft.release, draft.name, inputs, covered=without_secrets(inputs))
    return NodeGroup(
        name=draft.name,
        path=draft.path,
        settings=draft.settings,
        object_name=pins.get("machineDeployment") or shorten(f"{draft.release.cluster}-{draft.name}"),
        version=version,
        size=size,
        labels=labels,
        machine=names.pinned(machine, pins.get("machineTemplate")),
        bootstrap=names.pinned(bootstrap, pins.get("bootstrapTemplate")),
    )
