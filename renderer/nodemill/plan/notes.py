"""What a reader has to know about when a pool changes, and about the tool that deploys it."""

from collections.abc import Iterator

from nodemill.common.wording import counted
from nodemill.objects import kinds
from nodemill.objects.clusterapi import size_bounds
from nodemill.objects.metadata import is_kept, release_of
from nodemill.plan.pools import Pool

PAUSED_CREATION = "The group is paused, so it gets its machines only when it is resumed."


def hold_note(machine: str, hold: str) -> str:
    return f"Leaves {machine} as it is, because it is {hold}."


def drift_note(machine: str, drift: str) -> str:
    return f"{machine} has drifted: {drift}. Undo that, or run nodemill replace."


def outdated_note(count: int, is_on_delete: bool) -> str:
    until = "you replace each, as the strategy is OnDelete" if is_on_delete else "the group is resumed"
    return f"Leaves {counted(count, 'outdated machine')} running until {until}."


def timing_notes(before: Pool, after: Pool, rolls: bool, is_released: bool) -> Iterator[str]:
    if rolls and after.is_paused:
        yield "The group is paused, so this starts only when it is resumed."
    if is_released and before.progress is None:
        is_aging = after.max_age_seconds != before.max_age_seconds and after.max_age_seconds
        what = "Machines that are too old are replaced" if is_aging else "Any rollout that was held back starts now"
        yield f"{what}. Only plan --live can count it, so all machines count here."
    elif is_released and rolls:
        yield "The rollout that was held back starts now."
    if rolls and after.strategy.on_delete:
        yield "With the OnDelete strategy, each machine is replaced only when you delete it."


def autoscaling_notes(before: Pool, after: Pool) -> Iterator[str]:
    was, now = size_bounds(before.root), size_bounds(after.root)
    if was and not now and release_of(after.root):
        yield "If the autoscaler has scaled the group, Helm 4 can set its count only with --force-conflicts."
    if not (was and now):
        return
    if now.least > was.least and before.least_count < now.least:
        yield (
            "A higher minimum adds no machine by itself. "
            "The autoscaler scales up to it only if it runs with --enforce-node-group-min-size."
        )
    if now.most < was.most and before.count > now.most:
        yield "A lower maximum deletes no machine by itself. The autoscaler removes only those that are not needed."


def removal_note(before: Pool) -> str:
    if is_kept(before.root) and not release_of(before.root):
        return "It is annotated against pruning, so its machines may go on running."
    if before.is_control_plane and release_of(before.root):
        return "The cluster keeps running under every tool. Only nodemill destroy removes it, given the cluster's name."
    if is_kept(before.root):
        return (
            "It is protected, so Helm, Argo CD and Flux leave its machines running. "
            f"To delete its {counted(before.count, 'machine')}, first deploy it with deletionProtection: false, "
            "or run nodemill apply --prune."
        )
    if before.reference.kind == kinds.VNODE_GROUP:
        return "Helm, Argo CD and Flux delete it with the next sync."
    return "Helm and Flux delete it with the next sync. Argo CD leaves it running, because its Cluster owns it."
