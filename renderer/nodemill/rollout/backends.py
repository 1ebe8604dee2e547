"""Several drivers as one, with what they share: the readiness check, and their machines' Nodes."""

import socket
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from typing import TypeVar

from nodemill.common.errors import BackendError, TransientError
from nodemill.rollout import custody
from nodemill.rollout.clock import Clock
from nodemill.rollout.console import shown_lines
from nodemill.rollout.engine import Create, Delete, Mark, Renew, Repair, Start, Step, Sync
from nodemill.rollout.gate import Doubt, Group, Reason, judge
from nodemill.rollout.health import HealthWatch
from nodemill.rollout.machine import Custody, Machine, Note, Observation, RetainedDisk, State
from nodemill.rollout.model import Demand, Driver
from nodemill.rollout.nodes import NODE_ONLY, Nodes
from nodemill.rollout.target import Target

Answer = TypeVar("Answer")
Say = Callable[[str, bool], None]  # takes what a step is at, and whether that is worth keeping

MAX_ATTEMPTS = 6

_PROBE_SECONDS = 2
_PROBES_AT_ONCE = 32
_LAST_LINES, _LONGEST_LINE = 10, 200


def backoff_seconds(failures: int) -> float:
    return min(2.0 ** (failures - 1), 30)


class Backends:
    def __init__(
        self, drivers: Mapping[str, Driver], clock: Clock, nodes: Nodes | None = None, manager: str = custody.APPLY
    ) -> None:
        self._drivers = drivers
        self.clock, self.nodes = clock, nodes
        self._manager = manager
        self._health = HealthWatch()
        self._last_seen = Observation()
        self._listing_seconds = deque([0.0], maxlen=2)  # one slow listing may only have waited behind a step

    @property
    def rest_seconds(self) -> float:
        """How long to leave the drivers to their steps, so that listing takes a third of their time at most."""
        return 2 * min(self._listing_seconds)

    def observe(self, targets: Sequence[Target]) -> Observation:
        return self._retried(lambda: self.observe_once(targets))

    def observe_once(self, targets: Sequence[Target]) -> Observation:
        try:
            seen = self._list(targets)
        except BaseException:
            self._health.lose_sight()
            raise
        checks = {target.name: target.health_check for target in targets if target.health_check}
        self._last_seen = replace(seen, machines=tuple(self._health.look(seen.machines, checks, self.clock.now())))
        return self._last_seen

    def check(self, demands: Sequence[Demand], seen: Observation) -> list[str]:
        creating = [desired for demand in demands for desired in demand.creating]
        problems = list(self.nodes.problems(creating, seen.machines)) if self.nodes else []
        for name, driver in self._drivers.items():
            if own := [demand for demand in demands if demand.creating and demand.creating[0].driver == name]:
                problems += driver.check(own, seen)
        return list(dict.fromkeys(problems))

    def check_deletion(self, machines: Sequence[Machine], target: Target) -> list[str]:
        problems = []
        for name, driver in self._drivers.items():
            if own := [machine for machine in machines if machine.driver == name]:
                problems += driver.check_deletion(own, target.retained_disks)
        return problems

    def warnings(self, targets: Sequence[Target]) -> list[str]:
        running = [target for target in targets if target.desired]
        return [warning for target in running for warning in self._drivers[target.desired[0].driver].warnings(target)]

    @contextmanager
    def lock(self) -> Iterator[None]:
        with ExitStack() as locks:
            for name in sorted(self._drivers):
                locks.enter_context(self._drivers[name].lock())
            yield

    def has_stale_lock(self) -> bool:
        return any(self._retried(driver.has_stale_lock) for driver in self._drivers.values())

    def take(self, step: Step, target: Target, say: Say = lambda *_: None) -> None:
        self._require_locks()
        match step:
            case Create(desired):
                desired = replace(desired, custody=self._custody(desired.joins))
                self._drivers[desired.driver].create(self.nodes.admitted(desired, target) if self.nodes else desired)
            case Start(machine):
                self._drivers[machine.driver].start(machine)
            case Mark(machine):
                self._drivers[machine.driver].mark(machine, self._custody(machine.joins))
                if machine.halt and machine.state == State.READY:
                    self.note(machine, Note.HALT, "")
            case Repair(machine):
                desired_now = next((item for item in target.desired if item.key == machine.key), None)
                self._drivers[machine.driver].repair(machine, desired_now)
            case Sync(machine) if self.nodes:
                self.nodes.sync(machine, target)
            case Renew(machine) if self.nodes:
                self.nodes.tokens.renew(machine.name)
            case Delete(machine, reason):
                if reason.is_repair:
                    self._confirm_repair(machine, target)
                self._delete(machine, target, say)

    def note(self, machine: Machine, note: Note, text: str) -> None:
        self._drivers[machine.driver].note(machine, note, text)

    def console(self, machine: Machine) -> str:
        return self._retried(lambda: self._drivers[machine.driver].console(machine))

    def give_up_on(self, machine: Machine, why: str, target: Target) -> tuple[str, ...]:
        """Leaves the reason on the machine for `status`, and gives its last lines. Neither may hide the halt itself."""
        if machine.state == State.STARTING and not machine.halt:
            with suppress(BackendError):
                self.note(machine, Note.HALT, why)
        with suppress(BackendError):
            lines = filter(str.strip, shown_lines(self._drivers[machine.driver].console(machine), target.secrets))
            return tuple(line[:_LONGEST_LINE] for line in deque(lines, _LAST_LINES))
        return ()

    def delete_disk(self, disk: RetainedDisk, group: Group) -> Reason | Doubt:
        """Deletes the disk if the gate passes it, and gives the gate's answer."""
        if isinstance(verdict := judge(disk, group), Reason):
            self._drivers[disk.driver].delete_disk(disk)
        return verdict

    def close(self) -> None:
        for driver in self._drivers.values():
            driver.close()
        if self.nodes:
            self.nodes.close()

    def _require_locks(self) -> None:
        """Nodes have no lock of their own, so those of the backends cover them."""
        for driver in self._drivers.values():
            driver.require_lock()

    def _retried(self, look: Callable[[], Answer]) -> Answer:
        for failures in range(1, MAX_ATTEMPTS):
            try:
                return look()
            except TransientError:
                self.clock.sleep(backoff_seconds(failures))
        return look()

    def _list(self, targets: Sequence[Target]) -> Observation:
        asked_at = self.clock.now()
        wanted = {desired.key: desired for target in targets for desired in target.desired}
        seen = [driver.observe(wanted) for driver in self._drivers.values()]
        silent_hosts = {host: why for part in seen for host, why in part.silent_hosts.items()}
        self._listing_seconds.append(self.clock.now() - asked_at)
        # Only the driver's word counts here: a probe or a Node may also make a machine look as if it were starting.
        machines = [
            replace(machine, is_booting=True) if machine.state == State.STARTING and machine.joins else machine
            for part in seen
            for machine in part.machines
        ]
        if ports := {target.name: target.ready_port for target in targets if target.ready_port}:
            with ThreadPoolExecutor(_PROBES_AT_ONCE) as pool:
                machines = list(pool.map(lambda machine: _probed(machine, ports.get(machine.key.group)), machines))
        if self.nodes:
            machines = self.nodes.seen_with(machines, targets, sees_all=not silent_hosts)
        machines = custody.compared_with(machines, self._custody(any(machine.joins for machine in machines)))
        return Observation(
            tuple(_past_its_halt(machine) if machine.halt else machine for machine in machines),
            tuple(disk for part in seen for disk in part.disks),
            silent_hosts,
            tuple(warning for part in seen for warning in part.warnings),
        )

    def _custody(self, joins: bool) -> Custody:
        return Custody(self._manager, self.nodes.cluster_id() if joins and self.nodes else "")

    def _confirm_repair(self, machine: Machine, target: Target) -> None:
        """No plan foresaw a repair, so its checks come now, before the machine is touched."""
        if self.nodes:
            self.nodes.confirm(machine)
        if machine.state != State.DRAINING:
            successor = Demand(target.desired, (target.desired[machine.key.slot],), (machine,), extra=0)
            if problems := [*self.check([successor], self._last_seen), *self.check_deletion([machine], target)]:
                raise BackendError(f"it is unhealthy, but could not be replaced: {problems[0]}")

    def _is_outlived(self, machine: Machine) -> bool:
        others = () if machine.is_whole else self._last_seen.machines
        return any(other.name == machine.name and other.is_whole and other.id != machine.id for other in others)

    def _delete(self, machine: Machine, target: Target, say: Say) -> None:
        # The remains of a copy share their name with the machine that stays, and the Node is that one's.
        nodes = self.nodes if self.nodes and not self._is_outlived(machine) else None
        if nodes:
            nodes.drain(machine, target.drain_seconds)
        if machine.driver != NODE_ONLY:
            if machine.node:
                say("drained, and deleting", False)
            # The values may ask to retain a disk that the old machine was not made to retain.
            if remark := self._drivers[machine.driver].delete(machine, target.retained_disks):
                say(remark, True)
        if nodes:
            self._require_locks()
            nodes.remove(machine)


def _past_its_halt(machine: Machine) -> Machine:
    """Once it is ready, the note goes. It would otherwise be taken for the reason of a later fault."""
    is_past = machine.state == State.READY and machine.is_markable
    return replace(machine, needs_marks=True) if is_past else machine


def _probed(machine: Machine, port: int | None) -> Machine:
    if port is None or machine.state != State.READY:
        return machine
    try:
        if machine.address:
            socket.create_connection((machine.address, port), _PROBE_SECONDS).close()
            return machine
    except OSError:
        pass
    return replace(machine, state=State.STARTING, detail=f"its port {port} does not answer")
