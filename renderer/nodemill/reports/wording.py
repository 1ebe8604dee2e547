"""The sentences that the text and the Markdown report share."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from nodemill.common.durations import spelled
from nodemill.common.wording import counted, shown, some
from nodemill.plan.model import (
    MACHINES,
    MISSING,
    Action,
    Cause,
    Effect,
    GroupPlan,
    Machines,
    Plan,
    Schedule,
    ScheduledGroup,
)

Quote = Callable[[str], str]  # makes text from the values or the base safe in the report's format

_MOST_NAMES = 8


def summary(plan: Plan) -> str:
    return " ".join(_summary_sentences(plan))


def _summary_sentences(plan: Plan) -> Iterator[str]:
    changed, groups = plan.changed_groups, counted(len(plan.groups), "node group")
    unmatched = sum(group.unmatched for group in plan.groups)
    if plan.is_partial:
        yield "This plan is incomplete."
    if changed or plan.objects:
        totals = totals_of(changed)
        yield f"{len(changed):,} of {groups} changed."
        yield f"Machines: {totals.create:,} to create, {totals.replace:,} to replace, {totals.delete:,} to delete."
    elif plan.is_partial:
        yield f"What it can see of {groups} stays the same." if plan.groups else "It has seen no node group."
    elif not unmatched:
        yield f"No changes to {groups}." if plan.groups or not plan.unchanged_releases else "No changes."
    if unmatched:
        yield f"It leaves {counted(unmatched, 'machine')} not matching the values."
    if rolling := [item for item in changed if item.is_control_plane and item.effect == Effect.ROLLOUT]:
        yield f"It replaces machines in {counted(len(rolling), 'control plane')}."
    if unknown := [item for item in changed if item.effect == Effect.UNKNOWN]:
        yield f"The effect on {counted(len(unknown), 'group')} is unknown, and counts as a replacement."
    if refused := [item for item in changed if item.effect == Effect.REFUSED]:
        yield f"The API server will refuse {counted(len(refused), 'group')}."
    if staying := sum(item.machines.delete for item in changed if item.is_left_running):
        yield f"It leaves {counted(staying, 'machine')} of removed groups running."
    if plan.unchanged_releases:
        yield f"It skipped {counted(plan.unchanged_releases, 'release')} with no changed input."


def totals_of(groups: Iterable[GroupPlan]) -> Machines:
    """Without the machines of removed groups that run on. A gate counts those too, as a later prune shows no plan."""
    return sum((group.machines for group in groups if not group.is_left_running), Machines())


def headline(group: GroupPlan) -> str:
    if not group.in_doubt:
        return _what_happens(group)
    doubt = f"stops at {counted(group.in_doubt, 'machine')} in doubt"
    return doubt if group.machines == Machines() else f"{_what_happens(group)}, and {doubt}"


def _what_happens(group: GroupPlan) -> str:
    machines = group.machines
    if group.effect == Effect.REFUSED:
        return "will be refused by the API server"
    if group.effect == Effect.UNKNOWN:
        return f"has an unknown effect, and may replace {counted(machines.replace, 'machine')}"
    if group.effect == Effect.NEW_MACHINES_ONLY and group.action == Action.UPDATE:
        return "changes only new machines, and replaces none"
    if group.adopts:
        adoption = f"adopts the group, with {counted(group.existing, 'machine')}"
        rest = "replaces none" if group.action == Action.UPDATE else _what_happens(replace(group, adopts=False))
        return f"{adoption}, and {rest}"
    if group.is_left_running:
        return f"leaves the group running, with {counted(machines.delete, 'machine')}, until it is pruned"
    if group.action == Action.UPDATE:
        return "updates in place, and replaces no machine"
    if group.action == Action.CREATE:
        return f"creates the group, with {counted(machines.create, 'machine')}"
    if group.action == Action.DELETE:
        return f"deletes the group, with {counted(machines.delete, 'machine')}"
    scaling = [
        f"{verb} {counted(count, 'machine')}"
        for verb, count in (("adds", machines.create), ("deletes", machines.delete))
        if count
    ]
    if group.action == Action.SCALE:
        return scaling[0]
    batch = "one" if group.at_a_time == 1 else f"{group.at_a_time:,}"
    pace = "all at once" if group.at_a_time == machines.replace else f"{batch} at a time"
    replacing = f"replaces {counted(machines.replace, 'machine')}" + (f", {pace}" if machines.replace > 1 else "")
    return ", and ".join([replacing, *scaling])


def reasons(group: GroupPlan, quote: Quote) -> Iterator[str]:
    for cause in group.causes:
        is_aside = group.action == Action.REPLACE and not cause.replaces
        where = f" ({origin})" if (origin := origin_of(cause, quote)) else ""
        yield f"{'also,' if is_aside else 'because'} {change(cause, quote)}{where}"


def origin_of(cause: Cause, quote: Quote) -> str:
    """Empty if neither a value nor a chart explains it."""
    subject = f"the chart {quote(cause.chart)}" if cause.chart else quote(cause.key) if cause.key else ""
    return f"{subject} at {quote(cause.source)}" if subject and cause.source else subject


def change(cause: Cause, quote: Quote) -> str:
    field, before, after = quote(cause.field), shown(cause.before), shown(cause.after)
    if cause.field == "group":
        return "it is new" if cause.before is None else "it is no longer rendered"
    if cause.field == MACHINES:
        return f"it has {counted(cause.before, 'machine')}, and the values ask for {cause.after:,}"
    is_state = cause.key is None and cause.unredacted == (None, None)  # as of a machine, and not of a field
    if is_state and cause.before is None and (cause.replaces or cause.after == MISSING):
        return f"{field} is {cause.after}"
    if cause.before is None:
        return f"{field} is set to {quote(after)}"
    if cause.after is None:
        return f"{field} is no longer {quote(before)}"
    return f"{field} changes" if before == after else f"{field} changes from {quote(before)} to {quote(after)}"


def consequences(group: GroupPlan, quote: Quote) -> Iterator[str]:
    if group.machines.replace:
        yield f"Machines meanwhile: at least {group.min_available:,} available, at most {group.max_existing:,} in all."
    if group.destroyed_disks:
        yield f"This destroys the data disks of each machine that goes: {', '.join(map(quote, group.destroyed_disks))}."
    if group.autoscaled and not group.has_live_count and group.action != Action.UPDATE:
        yield "The group is autoscaled, and counted at its maximum."


def timetable(schedule: Schedule, quote: Quote) -> Iterator[str]:
    """A heading, and then a line for each wave."""
    most = counted(schedule.most_down, "machine")
    yield f"{quote(schedule.release)} rolls in order, with at most {most} down at once:"
    for number, wave in enumerate(schedule.waves, 1):
        alike: dict[str, list[str]] = {}
        for group in wave:
            alike.setdefault(_terms(group), []).append(quote(group.policy.name))
        parts = (some(names, _MOST_NAMES) + (f" ({terms})" if terms else "") for terms, names in alike.items())
        yield f"{number}. {'; '.join(parts)}"


def _terms(group: ScheduledGroup) -> str:
    policy, terms = group.policy, []
    if policy.canaries:
        soak = f", ready for {spelled(f'{policy.soak_seconds}s')}" if policy.soak_seconds else ""
        terms.append(f"{counted(policy.canaries, 'machine')} first{soak}")
    if policy.windows and group.next_window:
        terms.append("a window is open now" if group.is_open else f"the next window opens at {group.next_window}")
    if policy.windows and not policy.wave:
        terms.append("only nodemill apply waits for one")
    return "; ".join(terms)


def deletions(group: GroupPlan, quote: Quote) -> Iterator[str]:
    verb = "A prune deletes" if group.is_left_running else "Deletes"
    for item in group.deletions:
        disks = (
            f" with the {'disks' if item.disks[1:] else 'disk'} {', '.join(map(quote, item.disks))}"
            if item.disks
            else ""
        )
        yield f"{verb} {quote(item.name)}{disks}, because {item.reason}."
