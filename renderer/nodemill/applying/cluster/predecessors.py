"""A new VNodeGroup whose machines `apply` has been running. Its controller adopts them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from nodemill.applying.cluster.rights import unless_forbidden
from nodemill.groups.model import ReleaseSettings
from nodemill.kube.client import Client
from nodemill.objects import kinds
from nodemill.objects.manifest import Manifest
from nodemill.objects.metadata import NAMESPACE_LABEL, RELEASE_LABEL
from nodemill.objects.vnodes import data_disks, members_of
from nodemill.plan.model import CHANGED, SCALED_AWAY, Action, Cause, Deletion, GroupPlan, Machines
from nodemill.plan.pools import POOL_TYPES
from nodemill.rollout.machine import Owner
from nodemill.rollout.node_marks import key_of

_UNSEEN = (
    "If nodemill apply runs machines of this group already, the controller adopts them, and replaces only those that "
    "differ from the values. A plan without the controller shows which."
)


def with_predecessors(client: Client, release: ReleaseSettings, groups: Sequence[GroupPlan]) -> Iterator[GroupPlan]:
    """Only the controller reaches the backends, so we know of those machines that are Nodes of this cluster."""

    def is_new(group: GroupPlan) -> bool:
        return group.action == Action.CREATE and group.kind == kinds.VNODE_GROUP.name and group.machines.create > 0

    nodes = _nodes(client, release) if any(map(is_new, groups)) else []
    keys = {node["metadata"]["name"]: key_of(Owner(release.namespace, release.name), node) for node in nodes}
    for group in groups:
        if not is_new(group):
            yield group
        elif slots := {name: key.slot for name, key in keys.items() if key and key.group == _object_name(group)}:
            yield _adopting(group, slots)
        else:
            yield replace(group, notes=(*group.notes, _UNSEEN))


def _object_name(group: GroupPlan) -> str:
    return group.after[-1]["metadata"]["name"]


def _nodes(client: Client, release: ReleaseSettings) -> list[Manifest]:
    with unless_forbidden():
        return client.all(kinds.NODE, "", {NAMESPACE_LABEL: release.namespace, RELEASE_LABEL: release.name})
    return []


def _adopting(group: GroupPlan, slots: dict[str, int]) -> GroupPlan:
    """`slots` has the slot of each machine that runs, by name."""
    root = group.after[-1]
    listed = {member["name"] for member in members_of(root)}
    kept, size = listed & slots.keys(), len(listed)
    going = {name: slot for name, slot in sorted(slots.items()) if name not in listed}
    replaced = len(set(going.values()).intersection(range(size)).difference(slots[name] for name in kept))
    machines = Machines(size - len(kept) - replaced, replaced, len(going) - replaced)
    unavailable, surge = POOL_TYPES[kinds.VNODE_GROUP](root).strategy.budget(size) if replaced else (0, 0)
    disks = tuple(name for name, is_retained in data_disks(root["spec"]["template"]).items() if not is_retained)
    return replace(
        group,
        action=Action.REPLACE if replaced else Action.UPDATE if machines == Machines() else Action.SCALE,
        machines=machines,
        adopts=True,
        existing=len(slots),
        min_available=max(len(kept), min(len(slots), size - unavailable)),
        max_existing=max(len(slots), size + min(surge, replaced)),
        at_a_time=min(unavailable + surge, replaced),
        causes=(Cause("manager", "apply", "controller"),),
        destroyed_disks=disks if going else (),
        deletions=tuple(Deletion(name, CHANGED if slot < size else SCALED_AWAY, disks) for name, slot in going.items()),
    )
