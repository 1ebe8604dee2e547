"""What a change does to the machines of one pool."""

from collections.abc import Iterator
from dataclasses import replace

from nodemill.objects.metadata import is_kept, release_of
from nodemill.objects.normalize import are_same
from nodemill.plan.model import Action, Cause, Deletion, GroupPlan, Machines
from nodemill.plan.pools import Pool


def plan_change(before: Pool, after: Pool) -> GroupPlan:
    unchanged = _plan(after, Action.NONE, Machines(), after.least_count, after.count)
    if are_same(before.objects, after.objects):
        return unchanged

    causes = after.rollout_causes(before)
    rolls, growth = bool(causes), after.count - before.count
    machines = Machines(max(growth, 0), after.count_replaced(before) if rolls else 0, max(-growth, 0))
    if release_of(before.root) != release_of(after.root):
        causes.append(Cause("release", release_of(before.root) or None, release_of(after.root)))
    unavailable, surge = after.strategy.budget(after.count) if machines.replace else (0, 0)
    disks = _destroyed_disks(before.data_disks, after.data_disks)
    return replace(
        unchanged,
        action=Action.REPLACE if rolls else Action.SCALE if growth else Action.UPDATE,
        machines=machines,
        min_available=_fewest_available(before, after, machines),
        max_existing=max(before.count, after.count + min(surge, machines.replace)),
        at_a_time=min(unavailable + surge, machines.replace),
        autoscaled=before.is_autoscaled or after.is_autoscaled,
        causes=tuple(causes),
        destroyed_disks=disks if machines.disrupted else (),
        notes=(*_timing_notes(before, after, rolls), *after.notes(before)),
        before=before.objects,
        after=after.objects,
        deletions=tuple(Deletion(*going, disks) for going in before.outgoing(after).items()),
    )


def plan_creation(after: Pool) -> GroupPlan:
    plan = _plan(after, Action.CREATE, Machines(create=after.count), 0, after.count)
    return replace(plan, causes=(Cause("group", None, after.name),), after=after.objects)


def plan_deletion(before: Pool, release: str) -> GroupPlan:
    note = "Helm, Argo CD and Flux delete it with the next sync."
    if is_kept(before.root):
        note = (
            "It is protected, so Helm, Argo CD and Flux leave its machines running. "
            "To have them removed, first deploy it with machineCount: 0 or deletionProtection: false."
        )
    disks = _destroyed_disks(before.data_disks, {})
    return replace(
        _plan(before, Action.DELETE, Machines(delete=before.count), 0, before.count),
        release=release,
        causes=(Cause("group", before.name, None),),
        destroyed_disks=disks if before.count else (),
        notes=(note,),
        before=before.objects,
        deletions=tuple(Deletion(*going, disks) for going in before.outgoing(None).items()),
    )


def _plan(pool: Pool, action: Action, machines: Machines, fewest: int, most: int) -> GroupPlan:
    return GroupPlan(
        release=release_of(pool.root),
        namespace=pool.root["metadata"].get("namespace", ""),
        name=pool.name,
        driver=pool.driver,
        action=action,
        machines=machines,
        min_available=fewest,
        max_existing=most,
        autoscaled=pool.is_autoscaled,
        has_live_count=pool.running is not None,
    )


def _fewest_available(before: Pool, after: Pool, machines: Machines) -> int:
    """Here the worst case of an autoscaled pool is its minimum."""
    was, now = before.least_count, after.least_count
    if not machines.replace:
        return min(was, now)
    untouched = after.count - machines.create - machines.replace
    return max(untouched, min(was, now - after.strategy.budget(now)[0]))


def _destroyed_disks(was_retained: dict[str, bool], is_retained: dict[str, bool]) -> tuple[str, ...]:
    """A disk outlives its machine if either side retains it."""
    return tuple(name for name in was_retained if not (was_retained[name] or is_retained.get(name)))


def _timing_notes(before: Pool, after: Pool, rolls: bool) -> Iterator[str]:
    if rolls and after.is_paused:
        yield "The group is paused, so this starts only when it is resumed."
    if before.is_paused and not after.is_paused:
        yield "The group is resumed, so any rollout that was held back starts now."
    if rolls and after.strategy.on_delete:
        yield "With the OnDelete strategy, each machine is replaced only when you delete it."
