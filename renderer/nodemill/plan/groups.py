"""What a change does to the machines of one pool."""

from collections.abc import Iterator
from dataclasses import replace

from nodemill.common.wording import some
from nodemill.objects.clusterapi import size_bounds
from nodemill.objects.metadata import is_kept, release_of
from nodemill.objects.normalize import are_same
from nodemill.objects.reference import Reference
from nodemill.plan.differences import Change
from nodemill.plan.holds import OUTDATED, has_backlog, is_counted, lifted_holds
from nodemill.plan.model import Action, Cause, Deletion, Effect, GroupPlan, Machines
from nodemill.plan.notes import PAUSED_CREATION, autoscaling_notes, removal_note, timing_notes
from nodemill.plan.pools import Pool
from nodemill.plan.refusals import malformed_ids, refused_edits
from nodemill.plan.templates import edits, followed, other_changes
from nodemill.plan.versions import leaps


def plan_change(before: Pool, after: Pool, has_values: bool) -> GroupPlan:
    """With `has_values`, the causes stop at a template's name, as its values explain it better than its fields can."""
    after = _handed_to_the_autoscaler(before, after)
    unchanged = _plan(after, Action.NONE, Machines(), after.least_count, after.count)
    is_resumed = before.is_paused and not after.is_paused
    lifted = list(lifted_holds(before, after))
    if are_same(before.objects, after.objects) and not (lifted or is_resumed or has_backlog(before, after)):
        return unchanged

    progress = before.progress if lifted or is_resumed or is_counted(before, after) else None
    existing = progress.existing if progress else before.count
    growth = after.count - existing
    released = [Change(cause, Effect.ROLLOUT if progress else Effect.UNKNOWN) for cause in lifted]
    changes = [*after.changes(before), *released] if has_values else _changed_fields(before, after, released)
    if has_backlog(before, after) and not any(cause.replaces for cause, _ in changes):
        changes.append(Change(OUTDATED, Effect.ROLLOUT))
    if progress and (lifted or is_counted(before, after)):
        replaced = max(progress.outdated + min(growth, 0), 0)
        changes = changes if replaced else list(map(_harmless, changes))
    else:
        replaced = min(existing, after.count) if lifted else min(existing, after.count_replaced(before))
    effect = max((effect for _, effect in changes), key=list(Effect).index, default=Effect.IN_PLACE)
    causes = [cause for cause, _ in changes]
    rolls = any(cause.replaces for cause in causes)
    machines = Machines(max(growth, 0), replaced if rolls else 0, max(-growth, 0))
    if changes_hands := release_of(before.root) != release_of(after.root):
        causes.append(Cause("release", release_of(before.root) or None, release_of(after.root)))
    unavailable, surge = after.strategy.budget(after.count) if machines.replace else (0, 0)
    disks = _destroyed_disks(before.data_disks, after.data_disks)
    outgoing = progress.outgoing if progress and progress.outgoing is not None else before.outgoing(after)
    plan = replace(
        unchanged,
        action=Action.REPLACE if rolls else Action.SCALE if growth else Action.UPDATE,
        verdict=effect,
        existing=existing,
        warnings=(*_passed_over(changes, effect), *leaps(before, after)),
        errors=tuple(after.hazards(before)),
        machines=machines,
        min_available=min(existing, _fewest_available(before, after, machines)),
        max_existing=max(existing, after.count + min(surge, machines.replace)),
        at_a_time=min(unavailable + surge, machines.replace),
        most_down=min(unavailable, machines.replace),
        autoscaled=before.is_autoscaled or after.is_autoscaled,
        causes=tuple(causes),
        destroyed_disks=disks if machines.disrupted else (),
        notes=(
            *timing_notes(before, after, rolls, bool(lifted)),
            *autoscaling_notes(before, after),
            *after.notes(before),
        ),
        before=before.objects,
        after=after.objects,
        deletions=tuple(Deletion(*going, disks) for going in outgoing.items()),
        adopts=changes_hands and bool(release_of(after.root)),
    )
    return _unless_refused(plan, before, after)


def plan_creation(after: Pool) -> GroupPlan:
    count, notes = (0, (PAUSED_CREATION,)) if after.is_paused else (after.count, ())
    plan = _plan(after, Action.CREATE, Machines(create=count), 0, count)
    plan = replace(plan, existing=0, causes=(Cause("group", None, after.name),), notes=notes, after=after.objects)
    return _unless_refused(plan, None, after)


def plan_deletion(before: Pool, release: str) -> GroupPlan:
    disks = _destroyed_disks(before.data_disks, {})
    return replace(
        _plan(before, Action.DELETE, Machines(delete=before.count), 0, before.count),
        release=release,
        causes=(Cause("group", before.name, None),),
        destroyed_disks=disks if before.count else (),
        notes=(removal_note(before),),
        before=before.objects,
        deletions=tuple(Deletion(*going, disks) for going in before.outgoing(None).items()),
        is_left_running=is_kept(before.root) and bool(release_of(before.root)),
    )


def _handed_to_the_autoscaler(before: Pool, after: Pool) -> Pool:
    """A fixed count that is taken away moves into the new bounds at once."""
    bounds = size_bounds(after.root)
    if bounds is None or after.running is None or before.is_autoscaled or "replicas" in after.root["spec"]:
        return after
    return replace(after, running=bounds.nearest(after.running))


def _harmless(change: Change) -> Change:
    return Change(replace(change.cause, replaces=False), Effect.IN_PLACE) if change.cause.replaces else change


def _changed_fields(before: Pool, after: Pool, lifted: list[Change]) -> list[Change]:
    traced = (found for change in after.changes(before) for found in followed(change, before, after))
    changes = [*traced, *edits(before, after), *lifted]
    if any(cause.replaces for cause, _ in changes):
        return changes
    known = [cause.unredacted for cause, _ in changes]
    return [*changes, *(change for change in other_changes(before, after) if change.cause.unredacted not in known)]


def _passed_over(changes: list[Change], effect: Effect) -> Iterator[str]:
    if effect == Effect.NEW_MACHINES_ONLY:
        fields = some([cause.field for cause, own in changes if own == effect])
        yield f"only new machines get the change of {fields}, and those that run keep what they have"


def _unless_refused(plan: GroupPlan, before: Pool | None, after: Pool) -> GroupPlan:
    refusals = list(after.refusals(before))
    if template := after.linked("machineTemplate"):
        refusals += malformed_ids(template, before.linked("machineTemplate") if before else None)
    stored = {Reference.of(manifest): manifest for manifest in before.objects} if before else {}
    for manifest in (after.root,) if release_of(after.root) else after.objects:
        if old := stored.get(Reference.of(manifest)):
            refusals += refused_edits(old, manifest)
    if not refusals:
        return plan
    errors = (f"the API server will refuse it, as {refusal}" for refusal in refusals)
    return replace(plan, verdict=Effect.REFUSED, warnings=(), errors=(*errors, *plan.errors))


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
        cluster=pool.cluster,
        kind=pool.root["kind"],
        is_control_plane=pool.is_control_plane,
        existing=pool.count,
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
