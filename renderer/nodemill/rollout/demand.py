"""What a rollout will ask of the backends."""

from collections.abc import Sequence

from nodemill.rollout.engine import Assessment, assess
from nodemill.rollout.machine import Machine, State
from nodemill.rollout.model import Demand
from nodemill.rollout.target import Target


def demand(target: Target, machines: Sequence[Machine]) -> Demand:
    assessment = assess(target, machines)
    creating = () if target.paused else tuple(assessment.missing)
    replacing = tuple(predecessors_by_slot(assessment).values())
    most = len(target.desired) + min(target.max_surge, len(replacing))
    return Demand(target.desired, creating, replacing, max(most - len(machines), 0))


def predecessors_by_slot(assessment: Assessment) -> dict[int, Machine]:
    """By slot, the machine that a new one replaces."""
    slots = {desired.slot for desired in assessment.missing}
    going = (step.machine for step in assessment.deletions)
    return {item.key.slot: item for item in going if item.key.slot in slots and item.state != State.INCOMPLETE}
