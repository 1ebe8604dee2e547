"""A group that Cluster API runs."""

from nodemill.builders.kubeadm.resolve import bootstrap_inputs, without_secrets
from nodemill.builders.kubeadm.versions import check_bootstrap
from nodemill.builders.openstack import versions
from nodemill.builders.openstack.resolve import machine_spec
from nodemill.common.names import shorten
from nodemill.common.trees import Map, lookup
from nodemill.groups import lifecycle, names
from nodemill.groups.findings import Draft
from nodemill.groups.labels import KUBELET_ARGS, node_labels
from nodemill.groups.model import NodeGroup


def resolve(draft: Draft) -> NodeGroup:
    version = lifecycle.version(draft)
    size = lifecycle.size(draft)
    lifecycle.check_budgets(draft)
    lifecycle.check_drain_limit(draft)
    spec = machine_spec(draft, version)
    versions.check_machine(draft, spec)
    labels = node_labels(draft)
    inputs = bootstrap_inputs(draft, labels)
    check_bootstrap(draft, inputs)
    _warn_of_bare_keys(draft, inputs)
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


def _warn_of_bare_keys(draft: Draft, inputs: Map) -> None:
    """Commenting out a key's children leaves a null, which in kubeadmConfigSpec also removes our default."""
    if "cloud-provider" in lookup(inputs, KUBELET_ARGS, ()):
        return
    for level in (draft.path, ("nodeGroupDefaults",)):
        for length in range(2, len(KUBELET_ARGS) + 1):
            path = level + KUBELET_ARGS[:length]
            if lookup(draft.findings.values.data, path, default={}) is None:
                draft.findings.warn(path, "this null also removes cloud-provider: external; write {} to keep that")
