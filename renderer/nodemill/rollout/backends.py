"""Several drivers as one, with what they share: the readiness check, and their machines' Nodes."""

import socket
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import TypeVar

from nodemill.common.errors import TransientError
from nodemill.rollout.clock import Clock
from nodemill.rollout.engine import Create, Delete, Start, Step, Sync
from nodemill.rollout.model import Demand, Driver, Machine, Observation, RetainedDisk, State, Target
from nodemill.rollout.nodes import NODE_ONLY, Nodes

Answer = TypeVar("Answer")

MAX_ATTEMPTS = 6

_PROBE_SECONDS = 2
_PROBES_AT_ONCE = 32


def backoff_seconds(failures: int) -> float:
    return min(2.0 ** (failures - 1), 30)


class Backends:
    def __init__(self, drivers: Mapping[str, Driver], clock: Clock, nodes: Nodes | None = None) -> None:
        self._drivers = drivers
        self.clock, self.nodes = clock, nodes
        self._listing_seconds = deque([0.0], maxlen=2)  # one slow listing may only have waited behind a step

    @property
    def rest_seconds(self) -> float:
        """How long to leave the drivers to their steps, so that listing takes a third of their time at most."""
        return 2 * min(self._listing_seconds)

    def observe(self, targets: Sequence[Target]) -> Observation:
        return self._retried(lambda: self.observe_once(targets))

    def observe_once(self, targets: Sequence[Target]) -> Observation:
        asked_at = self.clock.now()
        seen = [driver.observe() for driver in self._drivers.values()]
        self._listing_seconds.append(self.clock.now() - asked_at)
        machines = [machine for part in seen for machine in part.machines]
        if ports := {target.name: target.ready_port for target in targets if target.ready_port}:
            with ThreadPoolExecutor(_PROBES_AT_ONCE) as pool:
                machines = list(pool.map(lambda machine: _probed(machine, ports.get(machine.key.group)), machines))
        if self.nodes:
            machines = self.nodes.seen_with(machines, targets)
        return Observation(tuple(machines), tuple(disk for part in seen for disk in part.disks))

    def check(self, demands: Sequence[Demand], seen: Observation) -> list[str]:
        creating = [desired for demand in demands for desired in demand.creating]
        problems = list(self.nodes.problems(creating, seen.machines)) if self.nodes else []
        for name, driver in self._drivers.items():
            if own := [demand for demand in demands if demand.creating and demand.creating[0].driver == name]:
                problems += driver.check(own, seen)
        return list(dict.fromkeys(problems))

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

    def take(self, step: Step, target: Target) -> None:
        match step:
            case Create(desired):
                self._drivers[desired.driver].create(self.nodes.admitted(desired) if self.nodes else desired)
            case Start(machine):
                if self.nodes:
                    self.nodes.note_start(machine)
                self._drivers[machine.driver].start(machine)
            case Sync(machine) if self.nodes:
                self.nodes.sync(machine, target)
            case Delete(machine):
                self._delete(machine, target)

    def delete_disk(self, disk: RetainedDisk) -> None:
        self._drivers[disk.driver].delete_disk(disk)

    def close(self) -> None:
        for driver in self._drivers.values():
            driver.close()
        if self.nodes:
            self.nodes.close()

    def _retried(self, look: Callable[[], Answer]) -> Answer:
        for failures in range(1, MAX_ATTEMPTS):
            try:
                return look()
            except TransientError:
                self.clock.sleep(backoff_seconds(failures))
        return look()

    def _delete(self, machine: Machine, target: Target) -> None:
        if self.nodes:
            self.nodes.drain(machine, target.drain_seconds)
        if machine.driver != NODE_ONLY:
            # The values may ask to retain a disk that the old machine was not made to retain.
            keep = target.desired[0].retained_disks if target.desired else frozenset()
            self._drivers[machine.driver].delete(machine, keep)
        if self.nodes:
            self.nodes.remove(machine)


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
