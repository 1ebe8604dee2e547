"""The limits on how many machines a plan may replace or delete."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from nodemill.common.wording import counted
from nodemill.plan.model import Plan


class ReleaseGate(NamedTuple):
    release: str
    namespace: str | None  # None for a release whose objects may be in any
    limit: int


def with_gate(
    plan: Plan, max_disrupted: int | None, gates: Sequence[ReleaseGate] = (), approved: int | None = None
) -> Plan:
    """`approved` lifts every limit, for a plan that disrupts no more machines than that in all."""
    excesses = list(_excesses(plan, max_disrupted, gates))
    if excesses and approved is not None:
        if plan.totals.disrupted <= approved:
            return replace(plan, warnings=(*plan.warnings, *(f"{excess} This was approved." for excess in excesses)))
        excesses.append(f"The approval is for {approved:,} machines, and the plan has {plan.totals.disrupted:,}.")
    return replace(plan, errors=(*plan.errors, *excesses), is_over_limit=bool(excesses))


def _excesses(plan: Plan, max_disrupted: int | None, gates: Sequence[ReleaseGate]) -> Iterator[str]:
    if max_disrupted is not None and plan.totals.disrupted > max_disrupted:
        machines = counted(plan.totals.disrupted, "machine")
        yield f"The plan replaces or deletes {machines}, and the limit is {max_disrupted}."
    for release, namespace, limit in gates:
        own = (group for group in plan.groups if group.release == release and namespace in (None, group.namespace))
        if (count := sum(group.machines.disrupted for group in own)) > limit:
            machines = counted(count, "machine")
            yield f"The plan replaces or deletes {machines} of {release}, whose maxDisrupted is {limit}."
