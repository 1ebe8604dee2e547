"""What runs, whether it is current, and why a group has stopped."""

import time
from collections.abc import Callable, Iterator, Sequence

from nodemill.applying.model import MISSING, UNREADY, DiskStatus, Halt, MachineStatus, Survey
from nodemill.rollout.engine import assess, blocking_holds
from nodemill.rollout.machine import Machine, Observation, RetainedDisk, State, grouped
from nodemill.rollout.target import Target
from nodemill.rollout.turns import is_overdue


def survey(release: str, targets: Sequence[Target], seen: Observation, short_name: Callable[[str], str]) -> Survey:
    by_group = grouped(seen.machines)
    return Survey(
        machine_statuses(release, targets, seen.machines, short_name),
        [_disk_status(release, short_name(disk.group), disk) for disk in seen.disks],
        [Halt(release, short_name(item.name), why) for item in targets for why in _halts(item, by_group[item.name])],
        [*seen.silent_hosts.values(), *seen.warnings],
    )


def machine_statuses(
    release: str, targets: Sequence[Target], machines: Sequence[Machine], short_name: Callable[[str], str]
) -> list[MachineStatus]:
    wanted = {desired.key: desired for target in targets for desired in target.desired}
    limits = {target.name: target.ready_seconds for target in targets}
    filled = {machine.key[:2] for machine in machines if not machine.is_stale}
    existing = [
        MachineStatus(
            release=release,
            group=short_name(item.key.group),
            slot=item.key.slot,
            name=item.name,
            driver=item.driver,
            state=_state(item, limits.get(item.key.group)),
            current=item.key in wanted and not item.is_stale,
            address=item.address,
            host=item.runs_on or item.host,
            detail=item.detail,
            id="" if item.state == State.INCOMPLETE else item.id,
            addresses=item.addresses,
            hold=item.hold and item.hold._asdict(),
            drift=tuple(found.text for found in item.drift),
            stale=item.is_stale,
        )
        for item in machines
    ]
    return existing + [
        MachineStatus(release, short_name(key.group), key.slot, item.name, item.driver, MISSING, False, host=item.host)
        for key, item in wanted.items()
        if key[:2] not in filled
    ]


def _disk_status(release: str, group: str, disk: RetainedDisk) -> DiskStatus:
    detail = disk.doubt or ("it cannot be found" if disk.is_missing else "")
    return DiskStatus(release, group, disk.slot, disk.name, disk.id, disk.host, detail)


def _state(machine: Machine, ready_seconds: float | None) -> str:
    if is_overdue(machine, ready_seconds, time.time()):
        return UNREADY
    return State.FAILED if machine.has_failed else machine.state


def _halts(target: Target, machines: Sequence[Machine]) -> Iterator[str]:
    assessment = assess(target, machines)
    for machine in (machine for machine in machines if machine.has_failed and machine not in assessment.spared):
        yield f"{machine.name} {machine.halt or f'has failed: {machine.detail}'}"
    yield from dict.fromkeys(assessment.doubts)
    yield from blocking_holds(target, machines, assessment)
