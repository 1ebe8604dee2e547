"""From a group's desired and observed machines to the steps that may start now. Pure, and with no memory."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from nodemill.rollout.gate import Doubt, Group, Reason, judge
from nodemill.rollout.machine import REMAINS, Key, Machine, State
from nodemill.rollout.target import Desired, Target

_WITHOUT_A_GUEST = (State.STOPPED, State.INCOMPLETE)


@dataclass(frozen=True)
class Create:
    desired: Desired


@dataclass(frozen=True)
class Start:
    machine: Machine


@dataclass(frozen=True)
class Delete:
    machine: Machine
    reason: Reason


@dataclass(frozen=True)
class Sync:
    """Labels a machine's Node, and takes back a cordon of ours."""

    machine: Machine


@dataclass(frozen=True)
class Mark:
    """Completes a machine's marks in place, or takes it over."""

    machine: Machine


@dataclass(frozen=True)
class Renew:
    """Extends the token of a machine that has yet to join."""

    machine: Machine


@dataclass(frozen=True)
class Repair:
    """Undoes the drift that takes no restart."""

    machine: Machine


Step = Create | Start | Delete | Sync | Mark | Renew | Repair


def subject_of(step: Step) -> tuple[Key, str]:
    subject = step.desired if isinstance(step, Create) else step.machine
    return subject.key, subject.name


@dataclass(frozen=True)
class Assessment:
    """A group's machines, by what is to become of them."""

    kept: dict[int, Machine] = field(default_factory=dict)  # by slot
    outdated: list[Delete] = field(default_factory=list)  # they may still be doing work, so they go within the budget
    broken: list[Delete] = field(default_factory=list)  # they do no work, and go at once
    spared: list[Machine] = field(default_factory=list)  # in doubt, so nothing happens to them or to their slots
    held: list[Machine] = field(default_factory=list)  # without their holds they would go, or be started or awaited
    doubts: list[str] = field(default_factory=list)
    missing: list[Desired] = field(default_factory=list)

    @property
    def deletions(self) -> list[Delete]:
        return self.broken + self.outdated

    @property
    def is_waiting(self) -> bool:
        """Whether time alone will change something: a machine comes up, or its health check runs out."""
        is_watched = any(step.machine.fault and not step.machine.is_unhealthy for step in self.outdated)
        return is_watched or any(machine.state == State.STARTING or machine.fault for machine in self.kept.values())

    @property
    def is_settled(self) -> bool:
        if self.outdated or self.broken or self.missing or self.doubts or self.to_uncordon:
            return False
        return all(
            _is_ready(item) and not (item.needs_sync or item.needs_marks or item.needs_repair or item.fault)
            for item in self.kept.values()
        )

    @property
    def to_uncordon(self) -> list[Machine]:
        """Those that were held in the middle of their drain."""
        return [machine for machine in self.held if machine.state == State.DRAINING]

    @property
    def left_alone(self) -> list[Machine]:
        return self.spared + self.held


def assess(target: Target, machines: Sequence[Machine]) -> Assessment:
    group, found = Group(target, machines), Assessment()
    if group.foreign:
        return Assessment(spared=list(machines), doubts=[group.foreign])
    wanted = {desired.slot: desired.key for desired in target.desired}
    # Of two that could fill a slot, the current one stays, and then the ready one.
    for machine in sorted(machines, key=lambda item: (item.key != wanted.get(item.key.slot), not _is_ready(item))):
        slot = machine.key.slot
        fits = wanted.get(slot) == machine.key or (target.defers(machine) and slot in wanted)
        is_spent = machine.id in target.rebuild or machine.id in target.expired
        if fits and slot not in found.kept and not is_spent and _can_serve(machine, group):
            found.kept[slot] = machine
        elif machine.is_held and not (machine.is_stale or target.is_removal or machine.id in target.rebuild):
            found.held.append(machine)
        elif isinstance(verdict := judge(machine, group), Doubt):
            found.spared.append(machine)
            found.doubts.append(verdict.text)
        elif not machine.is_whole or (verdict.is_repair and not _is_ready(machine)):
            found.broken.append(Delete(machine, verdict))
        else:
            found.outdated.append(Delete(machine, verdict))
    taken = found.kept.keys() | {machine.key.slot for machine in found.left_alone}
    found.missing.extend(desired for desired in target.desired if desired.slot not in taken)
    return found


def next_steps(target: Target, machines: Sequence[Machine], assessment: Assessment) -> list[Step]:
    """A step that is under way has to show in `machines` as starting or deleting. It may then be returned again."""
    if target.paused:
        return []
    kept, creatable = assessment.kept.values(), _creatable(target, assessment, machines)
    stale = [machine for machine in assessment.spared if machine.is_stale and not machine.foreign]
    # A machine that is back from a lost host has the address of its successor.
    in_use = {item.static_ip for item in machines if item.static_ip and item.state not in _WITHOUT_A_GUEST}
    return [
        *assessment.broken,
        *(_retirable(target, assessment) or ([] if creatable else _one_that_never_joined(assessment))),
        *(Mark(machine) for machine in kept if machine.needs_marks),
        *(Repair(machine) for machine in (*kept, *stale) if machine.needs_repair),
        *(Start(machine) for machine in kept if machine.state == State.STOPPED and machine.static_ip not in in_use),
        *(Sync(machine) for machine in (*kept, *assessment.to_uncordon) if machine.needs_sync),
        *(Renew(machine) for machine in kept if machine.needs_renewal),
        *map(Create, creatable),
    ]


def blocking_doubts(target: Target, machines: Sequence[Machine], assessment: Assessment) -> list[str]:
    """The doubts, or else the holds that are in the way, once all that can be done without a person has been done."""
    if assessment.doubts:
        return list(dict.fromkeys(assessment.doubts)) if _is_blocked(target, machines, assessment) else []
    return blocking_holds(target, machines, assessment)


def blocking_holds(target: Target, machines: Sequence[Machine], assessment: Assessment) -> list[str]:
    is_in_the_way = assessment.held and not target.paused and _is_blocked(target, machines, assessment)
    fix = "run nodemill unhold, or raise maxUnavailable"
    return [
        f"{machine.name} is {machine.hold}, and the rest of its group cannot go on within the budget; {fix}"
        for machine in (assessment.held if is_in_the_way else ())
    ]


def has_no_budget_left(target: Target, assessment: Assessment) -> bool:
    """Whether the machines that are down and left alone keep every working one from being replaced."""
    down = {item.key.slot for item in _in_their_slots(target, assessment) if not _is_ready(item)}
    is_needed = any(
        _is_ready(step.machine) and step.machine.key.slot < len(target.desired) for step in assessment.outdated
    )
    return is_needed and len(down) >= max(target.max_unavailable + target.max_surge, 1)


def _is_blocked(target: Target, machines: Sequence[Machine], assessment: Assessment) -> bool:
    return not (assessment.is_settled or assessment.is_waiting or next_steps(target, machines, assessment))


def _can_serve(machine: Machine, group: Group) -> bool:
    """Whether we may count on it, and start it if it is stopped."""
    if machine.is_unhealthy or machine.is_stale or group.has_twin(machine):
        return False
    if _is_ready(machine):
        return True
    if machine.state in (*REMAINS, State.FAILED, State.UNKNOWN) or machine.is_held:
        return False
    if machine.busy and machine.state == State.STOPPED:
        return False  # whoever paused it is the one to resume it
    return not machine.doubt  # starting the wrong one of two copies would corrupt a disk


def _retirable(target: Target, assessment: Assessment) -> list[Delete]:
    """A new machine that is not ready yet earns no credit, which is what halts a bad rollout."""
    size, kept = len(target.desired), assessment.kept
    staying = {item.key.slot for item in (*kept.values(), *_in_their_slots(target, assessment)) if _is_ready(item)}
    spare = len(assessment.outdated) + len(staying) - (size - target.max_unavailable)
    by_age = sorted(assessment.outdated, key=lambda step: step.machine.created)
    ready = [step for step in by_age if _is_ready(step.machine)]
    # Those that are down anyway go first, so whenever a ready one goes, all that are left are ready. The newest of
    # them leads, so that a replacement which has failed goes before another original does.
    down = [step for step in reversed(by_age) if not _is_ready(step.machine)]
    in_order = down + (ready[::-1] if target.delete_policy == "Newest" else ready)
    in_order.sort(
        key=lambda step: (_is_ready(step.machine), (slot := step.machine.key.slot) < size and slot not in kept)
    )
    if spare == 0 and not target.max_unavailable:
        # A machine that is rebuilt gives its name to its successor, so no surge can make room for it to go.
        current = {desired.key for desired in target.desired}
        return [step for step in in_order if step.machine.key in current][:1]
    return in_order[: max(spare, 0)]


def _one_that_never_joined(assessment: Assessment) -> list[Delete]:
    """Or a dead machine would use up the budget of a rollback, whose failed machines in turn keep it from repair."""
    are_up = all(map(_is_ready, assessment.kept.values())) and all(machine.node for machine in assessment.spared)
    failed = [step for step in assessment.outdated if step.machine.is_unhealthy and step.machine.node is None]
    return failed[:1] if are_up and not assessment.broken else []


def _creatable(target: Target, assessment: Assessment, machines: Sequence[Machine]) -> list[Desired]:
    set_aside = len(assessment.left_alone) - len(_in_their_slots(target, assessment))
    room = len(target.desired) + target.max_surge - (len(machines) - set_aside)
    taken_slots = {machine.key.slot for machine in machines}
    taken_keys = {machine.key for machine in machines}
    possible = [
        desired
        for desired in assessment.missing
        if desired.key not in taken_keys and (target.max_surge or desired.slot not in taken_slots)
    ]
    return sorted(possible, key=lambda desired: desired.slot in taken_slots)[: max(room, 0)]


def _in_their_slots(target: Target, assessment: Assessment) -> list[Machine]:
    """Of those that are left alone. The others take no room, or we might empty a slot that we cannot fill."""
    slots = range(len(target.desired))
    return [item for item in assessment.left_alone if item.key.slot in slots and item.key.slot not in assessment.kept]


def _is_ready(machine: Machine) -> bool:
    return machine.state == State.READY
