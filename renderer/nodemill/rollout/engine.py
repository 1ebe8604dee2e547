"""From a group's desired and observed machines to the steps that may start now. Pure, and with no memory."""

from collections.abc import Sequence
from dataclasses import dataclass

from nodemill.rollout.model import Desired, Machine, State, Target

_BEYOND_REPAIR = (State.INCOMPLETE, State.FAILED, State.DELETING)


@dataclass(frozen=True)
class Create:
    desired: Desired


@dataclass(frozen=True)
class Start:
    machine: Machine


@dataclass(frozen=True)
class Delete:
    machine: Machine


@dataclass(frozen=True)
class Sync:
    """Labels a machine's Node, and takes back a cordon of ours."""

    machine: Machine


Step = Create | Start | Delete | Sync


@dataclass(frozen=True)
class Assessment:
    """A group's machines, by what is to become of them."""

    kept: dict[int, Machine]  # by slot
    outdated: list[Machine]  # they may still be doing work, so they go within the budget
    broken: list[Machine]
    missing: list[Desired]

    @property
    def is_settled(self) -> bool:
        are_fine = all(_is_ready(machine) and not machine.needs_sync for machine in self.kept.values())
        return are_fine and not (self.outdated or self.broken or self.missing)


def assess(target: Target, machines: Sequence[Machine]) -> Assessment:
    wanted = {desired.slot: desired.key for desired in target.desired}
    kept: dict[int, Machine] = {}
    outdated, broken = [], []
    # Of two that could fill a slot, the current one stays, and then the ready one.
    for machine in sorted(machines, key=lambda item: (item.key != wanted.get(item.key.slot), not _is_ready(item))):
        slot = machine.key.slot
        fits = wanted.get(slot) == machine.key or (target.on_delete and slot in wanted)
        if machine.state in _BEYOND_REPAIR:
            broken.append(machine)
        elif fits and slot not in kept and machine.id not in target.rebuild and not machine.is_unhealthy:
            kept[slot] = machine
        else:
            outdated.append(machine)
    return Assessment(kept, outdated, broken, [desired for desired in target.desired if desired.slot not in kept])


def next_steps(target: Target, machines: Sequence[Machine]) -> list[Step]:
    """A step that is under way has to show in `machines` as starting or deleting. It may then be returned again."""
    if target.paused:
        return []
    assessment = assess(target, machines)
    return [
        *map(Delete, [*assessment.broken, *_retirable(target, assessment)]),
        *(Start(machine) for machine in assessment.kept.values() if machine.state == State.STOPPED),
        *(Sync(machine) for machine in assessment.kept.values() if machine.needs_sync),
        *map(Create, _creatable(target, assessment, machines)),
    ]


def _retirable(target: Target, assessment: Assessment) -> list[Machine]:
    """A new machine that is not ready yet earns no credit, which is what halts a bad rollout."""
    size = len(target.desired)
    spare = len(assessment.outdated) + sum(map(_is_ready, assessment.kept.values())) - (size - target.max_unavailable)
    in_order = sorted(
        assessment.outdated, key=lambda machine: machine.created, reverse=target.delete_policy == "Newest"
    )
    # Those that are down anyway go first, so whenever a ready one goes, all that are left are ready.
    in_order.sort(key=lambda item: (_is_ready(item), item.key.slot < size and item.key.slot not in assessment.kept))
    if spare == 0 and not target.max_unavailable:
        # A machine that is rebuilt gives its name to its successor, so no surge can make room for it to go.
        current = {desired.key for desired in target.desired}
        return [machine for machine in in_order if machine.key in current][:1]
    return in_order[: max(spare, 0)]


def _creatable(target: Target, assessment: Assessment, machines: Sequence[Machine]) -> list[Desired]:
    room = len(target.desired) + target.max_surge - len(machines)
    taken_slots = {machine.key.slot for machine in machines}
    taken_keys = {machine.key for machine in machines}
    possible = [
        desired
        for desired in assessment.missing
        if desired.key not in taken_keys and (target.max_surge or desired.slot not in taken_slots)
    ]
    return sorted(possible, key=lambda desired: desired.slot in taken_slots)[: max(room, 0)]


def _is_ready(machine: Machine) -> bool:
    return machine.state == State.READY
