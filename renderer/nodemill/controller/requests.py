"""The requests on a unit's object: what they allow, and when they have been answered."""

from collections.abc import Sequence
from dataclasses import replace

from nodemill.objects.manifest import Manifest
from nodemill.objects.metadata import annotations_of
from nodemill.objects.requests import DELETE_RETAINED, TAKE_OVER, approved_disks, disk_name, is_approval_early
from nodemill.rollout.machine import Machine, RetainedDisk
from nodemill.rollout.target import Target


def with_requests(target: Target, root: Manifest | None, disks: Sequence[RetainedDisk]) -> Target:
    if root is None:
        return target
    approved = approved_disks(root)
    return replace(
        target,
        take_over=annotations_of(root).get(TAKE_OVER) == "true",
        approved_disks=frozenset(disk.place for disk in disks if disk_name(disk.slot, disk.name) in approved),
    )


def answered(root: Manifest, target: Target, machines: Sequence[Machine]) -> list[str]:
    """The annotations to remove. One that stayed would cover a later case, which nobody has approved."""
    is_answered = {
        TAKE_OVER: not any(machine.foreign for machine in machines),
        DELETE_RETAINED: not (target.approved_disks or is_approval_early(root)),
    }
    return [name for name in annotations_of(root) if is_answered.get(name)]
