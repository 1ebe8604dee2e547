"""How many machines a rollout may take down or add at once."""

import math

from nodemill.builders.clusterapi.describe import rollout_strategy
from nodemill.plan.inventory import GroupObjects
from nodemill.plan.model import Machines

# Cluster API's, for a MachineDeployment that gives none.
_DEFAULT_BUDGET = {"maxUnavailable": 0, "maxSurge": 1}


def budget(group: GroupObjects, count: int) -> tuple[int, int]:
    """How many machines may be unavailable and how many extra, rounded as Cluster API does."""
    given = _DEFAULT_BUDGET | rollout_strategy(group).get("rollingUpdate", {})
    return resolve_budget(given["maxUnavailable"], given["maxSurge"], count)


def resolve_budget(max_unavailable: int | str, max_surge: int | str, count: int) -> tuple[int, int]:
    def machines(limit: int | str) -> float:
        return int(limit.removesuffix("%")) * count / 100 if isinstance(limit, str) else limit

    unavailable, surge = math.floor(machines(max_unavailable)), math.ceil(machines(max_surge))
    return (unavailable, surge) if unavailable or surge else (1, 0)


def fewest_available(before: GroupObjects, after: GroupObjects, machines: Machines) -> int:
    """Here the worst case of an autoscaled group is its minimum."""
    was, now = before.least_count, after.least_count
    if not machines.replace:
        return min(was, now)
    untouched = after.count - machines.create - machines.replace
    return max(untouched, min(was, now - budget(after, now)[0]))
