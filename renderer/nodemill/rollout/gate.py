"""The one gate for every deletion of a machine or a disk. Pure.

Data goes for two reasons only: the values say so and the plan named it, or a health check condemns its machine.
All else is doubt, which deletes nothing and names the way out.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from nodemill.common.wording import counted
from nodemill.objects.vnodes import HealthCheck
from nodemill.plan.model import ASKED_FOR, CHANGED, REMOVED, SCALED_AWAY, TOO_OLD
from nodemill.rollout.machine import REMAINS, Machine, RetainedDisk, State
from nodemill.rollout.target import Target

TAKE_OVER_HINT = "if that has changed for good, pass --take-over"

_DEFAULT_UNHEALTHY_PERCENT = 40


@dataclass(frozen=True)
class Reason:
    """Why something goes. Nothing is deleted without one, and only `judge` makes them."""

    text: str
    is_repair: bool = False


@dataclass(frozen=True)
class Doubt:
    text: str  # with the way out


class Group:
    """What the gate needs to know of a group as a whole, worked out once for all its machines."""

    def __init__(self, target: Target, machines: Sequence[Machine]) -> None:
        self.target, self.machines = target, machines
        self.wanted = {desired.slot: desired for desired in target.desired}
        self.launched = Counter([machine.key for machine in machines if machine.is_whole])

    @cached_property
    def foreign(self) -> str:
        """Why we may change none of its machines."""
        reasons = (
            f"{machine.name} {machine.foreign}; {TAKE_OVER_HINT}" for machine in self.machines if machine.foreign
        )
        return "" if self.target.take_over else next(reasons, "")

    def has_twin(self, machine: Machine) -> bool:
        return self.launched[machine.key] > 1 and machine.is_whole

    @cached_property
    def next_repair(self) -> Machine | str:
        """The one machine that a health check may replace now, or else why there is none."""
        condemned = [machine for machine in self.machines if machine.is_unhealthy and not machine.doubt]
        faulty = sum(bool(machine.fault) for machine in self.machines)
        if not _is_within_limits(self.target.health_check or {}, faulty, len(self.machines)):
            return (
                f"{faulty} of {counted(len(self.machines), 'machine')} are unhealthy, which points to a fault elsewhere"
            )
        whole = [machine for machine in self.machines if machine.state not in REMAINS]
        # An empty slot that waits for room must not hold up the repair that would make it.
        has_room = len(whole) < len(self.wanted) + self.target.max_surge
        if len(whole) < len(self.machines) or (has_room and self.wanted.keys() - {item.key.slot for item in whole}):
            return "another machine of its group is being replaced"
        # The newest machine is the last replacement. One that is being created has no time yet.
        in_sight = (item for item in whole if not (item.is_held or item.is_stale or item.state == State.UNKNOWN))
        newest = max(in_sight, key=lambda machine: (not machine.created, machine.created, machine.key.slot))
        if newest.state != State.READY and newest not in condemned:
            return f"the newest machine of its group, {newest.name}, is not ready"
        if newest.state != State.READY:
            return newest
        return min(condemned, key=lambda machine: (machine.state != State.DRAINING, machine.key.slot))


def judge(subject: Machine | RetainedDisk, group: Group) -> Reason | Doubt:
    """Whether a machine with its disks, or a retained disk, may be deleted."""
    if group.foreign:
        return Doubt(group.foreign)
    if isinstance(subject, Machine):
        if subject.is_stale and subject.is_held:
            fix = "keep it off yourself, or run nodemill unhold"
            return Doubt(f"{subject} is a stale machine, and is not powered off while it is {subject.hold}; {fix}")
        if (subject.is_stale and subject.doubt) or subject.state == State.UNKNOWN:
            return Doubt(f"{subject} is left alone, because {subject.doubt or subject.detail}")
    if subject.doubt:
        return Doubt(f"{subject} is not deleted, because {subject.doubt}")
    if isinstance(subject, RetainedDisk):
        return _judge_disk(subject, group)
    return _judge_machine(subject, group)


def _judge_disk(disk: RetainedDisk, group: Group) -> Reason | Doubt:
    desired = group.wanted.get(disk.slot)
    if desired and disk.name in desired.retained_disks:
        return Doubt(f"{disk} stays, because the values still retain it")
    # An outdated machine may have a disk that the values no longer name.
    for machine in group.machines:
        if machine.key.slot == disk.slot and (desired is None or machine.key != desired.key):
            return Doubt(f"{disk} stays while {machine.name} may use it; replace that machine first")
    if disk.place not in group.target.approved_disks:
        return Doubt(f"{disk} is retained; --delete-retained removes it")
    return Reason("no slot wants it, and --delete-retained was given")


def _judge_machine(machine: Machine, group: Group) -> Reason | Doubt:
    target, name, desired = group.target, machine.name, group.wanted.get(machine.key.slot)
    if machine.hold and machine.is_held:
        return Doubt(machine.hold.refusal(name))
    if not machine.has_run:
        return Reason("it never started, so it holds no data")
    is_asked_for = machine.id in target.rebuild
    if group.has_twin(machine):
        return Doubt(f"two machines claim slot {machine.key.slot} as {name}; delete the wrong one on the backend")
    if machine.busy and not (is_asked_for or target.is_removal):
        return Doubt(
            f"{name} is left alone while it is {machine.busy}; apply again when that has ended, or run nodemill replace"
        )
    lost = [disk for disk in machine.missing_disks if desired and disk in desired.retained_disks]
    if lost and not is_asked_for:
        fix = "restore it, or run nodemill replace to go on with an empty one"
        return Doubt(f"{name} is not replaced, because its retained disk {min(lost)} cannot be found or used; {fix}")
    if not is_asked_for and (disks := _unforeseen_disks(machine, target)):
        fix = "restore it or retain them, or else delete them with nodemill replace or on the backend"
        return Doubt(f"{name} is gone, but its disks ({', '.join(disks)}) may hold data; {fix}")

    if text := _why_the_values_want_it_gone(machine, group):
        if target.approved is None or machine.key in target.approved:
            return Reason(text)
        return Doubt(f"{name} would go because {text}, but the plan did not name it; run the command again")
    if machine.is_unhealthy:
        if (repair := group.next_repair) is machine:
            return Reason(f"it is unhealthy: {machine.fault}", is_repair=True)
        obstacle = repair if isinstance(repair, str) else f"{repair.name} is replaced first"
        fix = "mend the cause, or run nodemill replace"
        return Doubt(f"{name} is unhealthy ({machine.fault}) and is not replaced, because {obstacle}; {fix}")
    detail = f" ({machine.detail})" if machine.detail else ""
    return Doubt(
        f"{name} is {machine.state}{detail}, but may hold data; repair it on the backend, or run nodemill replace"
    )


def _unforeseen_disks(machine: Machine, target: Target) -> list[str]:
    """Those of a machine that someone else has deleted, or restored from a backup, where no plan will name them."""
    if machine.state not in REMAINS or target.retiring is None or machine.key in target.retiring or target.is_removal:
        return []
    return [disk for disk in machine.data_disks if disk not in target.retained_disks]


def _why_the_values_want_it_gone(machine: Machine, group: Group) -> str | None:
    target, desired = group.target, group.wanted.get(machine.key.slot)
    if machine.state in REMAINS:
        return "its machine is gone or going, and these remains are not retained"
    if machine.id in target.rebuild:
        return ASKED_FOR
    if desired is None:
        return REMOVED if target.is_removal else SCALED_AWAY
    if machine.key == desired.key:
        return TOO_OLD if machine.id in target.expired else None
    # One that is deferred goes only once its successor has run.
    return CHANGED if not target.defers(machine) or group.launched[desired.key] else None


def _is_within_limits(check: HealthCheck, unhealthy: int, total: int) -> bool:
    if bounds := check.get("unhealthyRange"):
        least, most = map(int, re.findall("[0-9]+", bounds))
        return least <= unhealthy <= most
    limit = check.get("maxUnhealthy", max(_DEFAULT_UNHEALTHY_PERCENT * total // 100, 1))
    return unhealthy <= (int(limit.removesuffix("%")) * total // 100 if isinstance(limit, str) else limit)
