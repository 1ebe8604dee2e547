"""The sentences that the text and the Markdown report share."""

from collections.abc import Callable, Iterator

from nodemill.common.wording import counted, shown
from nodemill.plan.model import Action, Cause, GroupPlan, Machines, Plan

Quote = Callable[[str], str]  # makes text from the values or the base safe in the report's format


def summary(plan: Plan) -> str:
    totals = plan.totals
    if not plan.changed_groups and not plan.objects:
        return f"No changes to {counted(len(plan.groups), 'node group')}."
    groups = f"{len(plan.changed_groups):,} of {counted(len(plan.groups), 'node group')} changed."
    return (
        f"{groups} Machines: {totals.create:,} to create, {totals.replace:,} to replace, {totals.delete:,} to delete."
    )


def headline(group: GroupPlan) -> str:
    if not group.in_doubt:
        return _what_happens(group)
    doubt = f"stops at {counted(group.in_doubt, 'machine')} in doubt"
    return doubt if group.machines == Machines() else f"{_what_happens(group)}, and {doubt}"


def _what_happens(group: GroupPlan) -> str:
    machines = group.machines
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
        where = f" ({' at '.join(quote(part) for part in (cause.key, cause.source) if part)})" if cause.key else ""
        yield f"{'also,' if is_aside else 'because'} {_change(cause, quote)}{where}"


def _change(cause: Cause, quote: Quote) -> str:
    field, before, after = quote(cause.field), shown(cause.before), shown(cause.after)
    if cause.field == "group":
        return "it is new" if cause.before is None else "it is no longer rendered"
    if cause.key is None and cause.before is None and cause.replaces:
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


def deletions(group: GroupPlan, quote: Quote) -> Iterator[str]:
    for item in group.deletions:
        disks = (
            f" with the {'disks' if item.disks[1:] else 'disk'} {', '.join(map(quote, item.disks))}"
            if item.disks
            else ""
        )
        yield f"Deletes {quote(item.name)}{disks}, because {item.reason}."
