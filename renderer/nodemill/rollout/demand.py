"""What a rollout will ask of the backends."""

from collections.abc import Sequence

from nodemill.rollout.engine import Standing, assess
from nodemill.rollout.model import Demand, Machine, State, Target


def demand(target: Target, machines: Sequence[Machine]) -> Demand:
    standing = assess(target, machines)
    creating = () if target.paused else tuple(standing.missing)
    replacing = tuple(_predecessors(standing).values())
    most = len(target.desired) + min(target.max_surge, len(replacing))
    return Demand(target.desired, creating, replacing, max(most - len(machines), 0))


def _predecessors(standing: Standing) -> dict[int, Machine]:
    """By slot, the machine that a new one replaces."""
    slots = {desired.slot for desired in standing.missing}
    going = standing.broken + standing.outdated
    return {item.key.slot: item for item in going if item.key.slot in slots and item.state != State.INCOMPLETE}
