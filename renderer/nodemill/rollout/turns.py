"""Between the schedule and the engine: a group's machines as the one sees them, and its turn as the other does."""

import json
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from nodemill.common.trees import lookup
from nodemill.objects.metadata import ready_condition
from nodemill.objects.policy import GroupPolicy
from nodemill.rollout.machine import REMAINS, Machine, State
from nodemill.rollout.states import GroupState, Member, Turn
from nodemill.rollout.target import Desired, Target


def group_state(policy: GroupPolicy, target: Target, machines: Sequence[Machine], now: float) -> GroupState:
    """A step that is under way has to show in `machines`. Those that are scaled away or held are not its matter."""
    zones = list(dict.fromkeys(desired.zone for desired in target.desired))
    wanted = {desired.slot: desired for desired in target.desired}
    held = {machine.key.slot for machine in machines if machine.is_held}
    machines = [machine for machine in machines if not (machine.is_held or machine.is_stale)]
    keys, slots = {machine.key for machine in machines}, wanted.keys() - (held - {item.key.slot for item in machines})

    def member(machine: Machine, desired: Desired) -> Member:
        is_outdated, is_ready = machine.key != desired.key, machine.state == State.READY
        condition = ready_condition(machine.node) if machine.node else {}
        since = condition.get("lastTransitionTime") if (condition.get("status") == "True") == is_ready else None
        return Member(
            name=machine.name,
            created=moment(machine.created) if machine.created else now,
            is_ready=is_ready,
            since=moment(since) if since else None,
            zone=zones.index(desired.zone),
            is_outdated=is_outdated,
            is_misplaced=is_outdated and _is_misplaced(machine, desired),
            is_leaving=machine.state in (*REMAINS, State.DRAINING) or (is_outdated and desired.key in keys),
            has_failed=machine.has_failed,
            never_came_up=machine.has_failed and (bool(machine.halt) or not machine.has_run),
        )

    by_age = sorted(machines, key=lambda item: (item.created, item.key), reverse=target.delete_policy == "Newest")
    members = (member(machine, wanted[machine.key.slot]) for machine in by_age if machine.key.slot in wanted)
    counts = (sum(wanted[slot].zone == zone for slot in slots) for zone in zones)
    return GroupState(policy, tuple(counts), tuple(members), target.paused)


def within_turn(target: Target, machines: Sequence[Machine], turn: Turn | None) -> Target:
    """With no turn, no machine may go."""
    released, current = turn.released if turn else frozenset(), {desired.key for desired in target.desired}
    # What a failed or interrupted step has left is no machine to keep waiting.
    whole = [machine for machine in machines if machine.is_whole and not (machine.is_held or machine.is_stale)]
    return replace(
        target,
        deferred=frozenset(item.key for item in whole if item.key not in current and item.name not in released),
        expired=frozenset(item.id for item in whole if item.key in current and item.name in released),
    )


def with_expired(target: Target, policy: GroupPolicy, machines: Sequence[Machine], now: float) -> Target:
    """All that is to be replaced in the end, as a plan shows it."""
    running = (item for item in machines if item.state in (State.READY, State.DRAINING) and policy.max_age_seconds)
    return replace(
        target, expired=frozenset(item.id for item in running if policy.is_too_old(moment(item.created), now))
    )


def is_overdue(machine: Machine, ready_seconds: float | None, now: float) -> bool:
    """To the engine, every machine that runs and is not ready is starting. This tells those that are too old for it."""
    is_old = ready_seconds and machine.created and now - moment(machine.created) > ready_seconds
    return bool(machine.state == State.STARTING and is_old and not machine.has_failed)


def moment(timestamp: str) -> float:
    return datetime.fromisoformat(timestamp).timestamp()


def _is_misplaced(machine: Machine, desired: Desired) -> bool:
    was, now = (lookup(json.loads(side.facts or "{}"), ("failureDomain",)) for side in (machine, desired))
    return (was, machine.host, machine.static_ip) != (now, desired.host, desired.spec.get("staticIP", ""))
