"""Which machines a group's health check wants replaced. Pure."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime

from nodemill.common.trees import lookup
from nodemill.objects.vnodes import HealthCheck
from nodemill.rollout.model import Machine, State
from nodemill.rollout.node_marks import STARTED_AT


def judged(machines: Sequence[Machine], check: HealthCheck, now: datetime) -> list[Machine]:
    """One group's machines. Too many unhealthy ones point to a fault elsewhere, and then none is marked."""
    faults = [_fault(machine, check, now) for machine in machines]
    if not _is_within_limits(check, sum(map(bool, faults)), len(machines)):
        return list(machines)
    return [
        replace(machine, is_unhealthy=True, detail=fault) if fault else machine
        for machine, fault in zip(machines, faults, strict=True)
    ]


def _fault(machine: Machine, check: HealthCheck, now: datetime) -> str | None:
    def age(timestamp: str | None) -> float:
        if not timestamp:
            return 0
        moment = datetime.fromisoformat(timestamp)
        return (now - (moment if moment.tzinfo else moment.replace(tzinfo=UTC))).total_seconds()

    if not machine.expects_node or machine.state not in (State.STARTING, State.READY, State.DRAINING):
        return None
    if machine.node is None:
        limit = check.get("nodeStartupTimeoutSeconds")
        return f"it has no Node after {limit} s" if limit and age(machine.created) > limit else None
    # What the Node says from the time when its machine was off does not count against it.
    started = lookup(machine.node, ("metadata", "annotations", STARTED_AT))
    running_for = age(started) if started else math.inf
    for condition in lookup(machine.node, ("status", "conditions")) or ():
        for rule in check.get("unhealthyConditions", ()):
            is_matched = (rule["type"], rule["status"]) == (condition["type"], condition["status"])
            if is_matched and min(age(condition.get("lastTransitionTime")), running_for) >= rule["timeoutSeconds"]:
                return f"its Node has had {rule['type']}={rule['status']} for {rule['timeoutSeconds']} s"
    return None


def _is_within_limits(check: HealthCheck, unhealthy: int, total: int) -> bool:
    if bounds := check.get("unhealthyRange"):
        least, most = map(int, re.findall("[0-9]+", bounds))
        return least <= unhealthy <= most
    limit = check.get("maxUnhealthy", "100%")
    return bool(unhealthy <= (int(limit.removesuffix("%")) * total // 100 if isinstance(limit, str) else limit))
