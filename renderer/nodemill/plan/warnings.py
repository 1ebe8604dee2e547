"""What a reader might miss in a plan."""

from collections.abc import Iterator, Sequence

from nodemill.common.trees import lookup
from nodemill.common.wording import counted
from nodemill.objects import kinds
from nodemill.objects.kinds import Kind, kind_of
from nodemill.objects.metadata import whole_group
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
        related = [group for group in created if _may_be_one(group, deleted) and not _are_zones(group, deleted)]
        if related:
            twin = max(
                related,
                key=lambda group: (group.name == deleted.name, group.machines.create == deleted.machines.delete),
            )
            created.remove(twin)
            what = "meant to move" if twin.title == deleted.title else f"renamed to {twin.title}"
            when = " at the next prune" if deleted.is_left_running else ""
            yield (
                f"Is {deleted.title} {what}? A new name, cluster, namespace or kind of driver "
                f"creates another group, and DELETES this one with all of its machines{when}."
            )


def _are_zones(one: GroupPlan, other: GroupPlan) -> bool:
    return one.name != other.name and (one.release, whole_group(one.name)) == (other.release, whole_group(other.name))


def spread_groups(groups: Sequence[GroupPlan]) -> Iterator[str]:
    """Scaling waits for nothing, so a group that gains a zone shrinks in the others before that one is up."""
    new = {(group.release, whole_group(group.name)) for group in groups if group.action == Action.CREATE}
    for group in groups:
        is_shrinking = group.machines.delete and group.after and not group.autoscaled
        if is_shrinking and (group.release, whole_group(group.name)) in new:
            yield (
                f"{group.title} loses {counted(group.machines.delete, 'machine')} at once, before its new zones have "
                "any. To keep its capacity, raise the count along with the zones, and lower it afterwards."
            )


def second_clusters(groups: Sequence[GroupPlan]) -> Iterator[str]:
    """A release keeps its cluster, so under a new name it would have two."""
    kept = {group.release: group for group in groups if group.is_control_plane and group.is_left_running}
    for group in (group for group in groups if group.is_control_plane and group.action == Action.CREATE):
        if old := kept.get(group.release):
            yield (
                f"The release {group.release} has the cluster {old.cluster}, and would get a second, {group.cluster}. "
                "A cluster cannot be renamed or moved: keep its clusterName and namespace, or use another release."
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
            what = "is removed. That can delete" if item.action == Action.DELETE else "changes. It can replace"
            yield f"The {kind} {item.name} {what} machines whose objects this plan does not have."


def moved_networks(others: Sequence[ObjectPlan]) -> Iterator[str]:
    for item in others:
        was, now = (lookup(side[0] if side else None, ("spec", "clusterNetwork")) for side in (item.before, item.after))
        if was and now and was != now and kind_of(item.after[0]) == kinds.CLUSTER:
            yield (
                f"The Cluster {item.name} gets another clusterNetwork. Cluster API accepts that, but kubeadm has set "
                "the cluster up with the old one, which its Pods and Services keep."
            )


def moved_virtual_machines(others: Sequence[ObjectPlan]) -> Iterator[str]:
    updated = (item for item in others if item.action == Action.UPDATE)
    for item in (item for item in updated if kind_of(item.after[0]) == kinds.HYPERCONVERGED):
        was, now = (lookup(side[0], ("spec", "workloads", "nodePlacement")) or {} for side in (item.before, item.after))
        if was != now:
            yield f"{item.release} changes where virtualization workloads run, which HCO accepts only while no VM runs."
