"""What a reader might miss in a plan."""

from collections.abc import Iterator, Sequence

from nodemill.common.trees import lookup
from nodemill.objects import kinds
from nodemill.objects.kinds import Kind, kind_of
from nodemill.plan.model import Action, GroupPlan, ObjectPlan

# Controllers render further objects from these, or make machines by rules that we do not know.
_INDIRECT = {
    (kinds.CLUSTER_API, "ClusterClass"),
    (kinds.CLUSTER_API, "MachineSet"),
    (kinds.CLUSTER_API, "Machine"),
    ("helm.toolkit.fluxcd.io", "HelmRelease"),
    ("kustomize.toolkit.fluxcd.io", "Kustomization"),
    ("argoproj.io", "Application"),
    ("argoproj.io", "ApplicationSet"),
    ("application.giantswarm.io", "App"),
    ("k0rdent.mirantis.com", "ClusterDeployment"),
    ("provisioning.cattle.io", "Cluster"),
    ("karpenter.sh", "NodePool"),
    ("karpenter.k8s.aws", "EC2NodeClass"),
}


def renames(groups: Sequence[GroupPlan]) -> Iterator[str]:
    created = [group for group in groups if group.action == Action.CREATE]
    for deleted in (group for group in groups if group.action == Action.DELETE):
        related = [group for group in created if _may_be_one(group, deleted)]
        if related:
            twin = max(
                related,
                key=lambda group: (group.name == deleted.name, group.machines.create == deleted.machines.delete),
            )
            created.remove(twin)
            yield (
                f"Is {deleted.title} renamed to {twin.title}? A new name, cluster, "
                "namespace or kind of driver DELETES the group with all of its machines, and creates another."
            )


def _may_be_one(created: GroupPlan, deleted: GroupPlan) -> bool:
    is_related = created.release == deleted.release or created.name == deleted.name
    return is_related and created.is_control_plane == deleted.is_control_plane


def is_indirect(kind: Kind) -> bool:
    return (kind.group, kind.name) in _INDIRECT


def indirect_changes(others: Sequence[ObjectPlan], has_classes: bool) -> Iterator[str]:
    """Beside a ClusterClass, a template may be used by Clusters that are elsewhere."""
    for item in others:
        kind = kind_of((item.after or item.before)[0])
        if is_indirect(kind) or (has_classes and kind.name.endswith("Template")):
            yield f"The {kind} {item.name} changes. It can replace machines whose objects this plan does not have."


def moved_virtual_machines(others: Sequence[ObjectPlan]) -> Iterator[str]:
    updated = (item for item in others if item.action == Action.UPDATE)
    for item in (item for item in updated if kind_of(item.after[0]) == kinds.HYPERCONVERGED):
        was, now = (lookup(side[0], ("spec", "workloads", "nodePlacement")) or {} for side in (item.before, item.after))
        if was != now:
            yield f"{item.release} changes where virtualization workloads run, which HCO accepts only while no VM runs."
