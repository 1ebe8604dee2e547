"""What a reader might miss in a plan."""

from collections.abc import Iterator, Sequence

from nodemill.common.trees import lookup
from nodemill.objects import kinds
from nodemill.objects.kinds import kind_of
from nodemill.plan.model import Action, GroupPlan, ObjectPlan


def renames(groups: Sequence[GroupPlan]) -> Iterator[str]:
    created = [group for group in groups if group.action == Action.CREATE]
    for deleted in (group for group in groups if group.action == Action.DELETE):
        related = [group for group in created if group.release == deleted.release or group.name == deleted.name]
        if related:
            twin = max(
                related,
                key=lambda group: (group.name == deleted.name, group.machines.create == deleted.machines.delete),
            )
            created.remove(twin)
            yield (
                f"Is {deleted.release}/{deleted.name} renamed to {twin.release}/{twin.name}? A new name, cluster, "
                "namespace or kind of driver DELETES the group with all of its machines, and creates another."
            )


def moved_virtual_machines(others: Sequence[ObjectPlan]) -> Iterator[str]:
    updated = (item for item in others if item.action == Action.UPDATE)
    for item in (item for item in updated if kind_of(item.after[0]) == kinds.HYPERCONVERGED):
        was, now = (lookup(side[0], ("spec", "workloads", "nodePlacement")) or {} for side in (item.before, item.after))
        if was != now:
            yield f"{item.release} changes where virtualization workloads run, which HCO accepts only while no VM runs."
