"""A backend in memory, and time that passes only when the executor sleeps. For the engine's own tests and benchmark."""

import contextlib
import hashlib
import itertools
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Executor, Future
from dataclasses import replace
from functools import partial
from random import Random
from typing import Any

from nodemill.common.errors import BackendError
from nodemill.rollout.clock import Clock
from nodemill.rollout.machine import Custody, Hold, Key, Machine, Note, Observation, RetainedDisk, State
from nodemill.rollout.model import Demand
from nodemill.rollout.target import Desired, Target

_MOST_SECONDS = 10**6


def generation(group: str, name: str, count: int) -> tuple[Desired, ...]:
    checksum = hashlib.sha256(name.encode()).hexdigest()
    return tuple(
        Desired(f"{group}-{slot}-{checksum[:8]}", group, slot, checksum, {"driver": "memory"}) for slot in range(count)
    )


class SimulatedTime(Clock, Executor):
    """Steps run while the executor sleeps, in any order and after any delay."""

    def __init__(self, dice: Random) -> None:
        super().__init__()
        self.pending: list[tuple[Callable[[], object], Future[Any]]] = []
        self._dice = dice
        self._now = 0.0

    def submit(self, step: Callable[..., Any], /, *arguments: Any, **options: Any) -> Future[Any]:
        self.pending.append((partial(step, *arguments, **options), Future()))
        return self.pending[-1][1]

    def now(self) -> float:
        return self._now

    def sleep(self, seconds: float) -> None:
        self._now += seconds
        if self._now > _MOST_SECONDS:
            raise TimeoutError("the rollout makes no progress")
        self._dice.shuffle(self.pending)
        for _ in range(self._dice.randint(0, len(self.pending))):
            step, future = self.pending.pop()
            try:
                future.set_result(step())
            except BackendError as error:
                future.set_exception(error)


class MemoryDriver:
    def __init__(self, time: SimulatedTime) -> None:
        self.time = time
        self.machines: dict[str, Machine] = {}
        self.ready_at: dict[str, float] = {}
        self.calls: Counter[str] = Counter()
        self._ids = itertools.count()

    def observe(self, wanted: Mapping[Key, Desired]) -> Observation:
        self.calls["observe"] += 1
        for machine in self.machines.values():
            if machine.state == State.STARTING and self.ready_at[machine.id] <= self.time.now():
                self.machines[machine.id] = replace(machine, state=State.READY)
        return Observation(tuple(self.machines.values()))

    def has_stale_lock(self) -> bool:
        return False

    def create(self, desired: Desired) -> None:
        self.calls["create"] += 1
        serial = f"{next(self._ids):08}"
        self.start(
            Machine(serial, desired.name, desired.key, "memory", State.STOPPED, created=serial, custody=desired.custody)
        )

    def start(self, machine: Machine) -> None:
        self.machines[machine.id] = replace(machine, state=State.STARTING)
        self.ready_at[machine.id] = self.time.now() + 1

    def mark(self, machine: Machine, custody: Custody) -> None:
        self.machines[machine.id] = replace(self.machines[machine.id], custody=custody)

    def repair(self, machine: Machine, desired: Desired | None) -> None:
        self.machines[machine.id] = replace(machine, drift=())

    def note(self, machine: Machine, note: Note, text: str) -> None:
        own = self.machines[machine.id]
        self.machines[own.id] = (
            replace(own, hold=Hold.from_note(text)) if note == Note.HOLD else replace(own, halt=text)
        )

    def console(self, machine: Machine) -> str:
        return ""

    def delete(self, machine: Machine, keep: frozenset[str]) -> None:
        self.calls["delete"] += 1
        del self.machines[machine.id]

    def check(self, demands: Sequence[Demand], seen: Observation) -> list[str]:
        return []

    def check_deletion(self, machines: Sequence[Machine], keep: frozenset[str]) -> list[str]:
        return []

    def warnings(self, target: Target) -> list[str]:
        return []

    def lock(self) -> contextlib.AbstractContextManager[None]:
        return contextlib.nullcontext()

    def require_lock(self) -> None:
        """There is no other process."""

    def delete_disk(self, disk: RetainedDisk) -> None:
        raise BackendError("this backend has no disks")

    def close(self) -> None:
        self.machines.clear()
