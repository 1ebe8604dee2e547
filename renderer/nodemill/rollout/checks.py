"""The checks before a rollout makes its first change."""

from collections.abc import Iterator, Sequence

from nodemill.plan.addresses import moved_addresses
from nodemill.rollout.backends import Backends
from nodemill.rollout.demand import demand
from nodemill.rollout.engine import assess
from nodemill.rollout.machine import Machine, Observation, State, grouped
from nodemill.rollout.model import Demand
from nodemill.rollout.target import Target


def problems(targets: Sequence[Target], seen: Observation, backends: Backends) -> list[str]:
    by_group = grouped(seen.machines)
    demands = [demand(target, by_group[target.name]) for target in targets]
    found = [*_stale_disks(demands, seen), *backends.check(demands, seen)]
    for target in (target for target in targets if not target.paused):
        going = [step.machine for step in assess(target, by_group[target.name]).deletions]
        found += backends.check_deletion(going, target)
    return found


def objections(targets: Sequence[Target], machines: Sequence[Machine], backends: Backends) -> Iterator[str]:
    """Errors that fail a plan, whatever the backends can do."""
    yield from _moves(machines, targets)
    if nodes := backends.nodes:
        by_group = grouped(machines)
        for target in (target for target in targets if not target.paused):
            own = by_group[target.name]
            if target.is_removal:
                yield from nodes.removal_blockers(target.name, own)
            else:
                yield from nodes.objections(demand(target, own).creating)


def _moves(machines: Sequence[Machine], targets: Sequence[Target]) -> Iterator[str]:
    before = {machine.static_ip: machine.key[:2] for machine in machines if machine.static_ip}
    desired = (item for target in targets for item in target.desired)
    return moved_addresses(before, {item.spec["staticIP"]: item.key[:2] for item in desired if "staticIP" in item.spec})


def _stale_disks(demands: Sequence[Demand], seen: Observation) -> Iterator[str]:
    """Retaining a disk again would have to choose between its data and that of the disk retained earlier."""
    earlier = {disk.place: disk for disk in seen.disks}
    for wanted in demands:
        for machine in (machine for machine in wanted.replacing if machine.state != State.DELETING):
            for name in wanted.group[0].retained_disks.intersection(machine.data_disks):
                if disk := earlier.get((*machine.key[:2], name)):
                    fix = "first apply without retain, with --delete-retained"
                    yield f"{machine.name} has a disk {name}, and an earlier {disk} is still retained; {fix}"
