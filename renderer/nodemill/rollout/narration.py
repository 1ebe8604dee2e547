"""One group's rollout in words: which machine of how many, in which phase, and until when."""

import time
from collections import deque
from datetime import UTC, datetime

from nodemill.rollout.engine import Assessment, Create, Delete, Mark, Renew, Repair, Start, Step, Sync, subject_of
from nodemill.rollout.events import Event, Report
from nodemill.rollout.machine import Key, Machine
from nodemill.rollout.node_marks import draining_seconds
from nodemill.rollout.target import Target

_UNDER_WAY = {
    Create: "creating",
    Start: "starting",
    Delete: "deleting",
    Sync: "updating its Node",
    Mark: "updating its marks",
    Renew: "renewing its join token",
    Repair: "repairing",
}


def doing(step: Step) -> str:
    return _UNDER_WAY[type(step)]


class Narrator:
    def __init__(self, report: Report) -> None:
        self._report = report
        self._numbers: dict[int, int] = {}  # by slot, in the order in which their work began
        self._slots: set[int] = set()
        self._phases: dict[Key, str] = {}
        self._remarks: deque[Event] = deque()

    def expect(self, target: Target, assessment: Assessment) -> None:
        """Counts the slots that get or lose a machine. A rollout that has ended is forgotten."""
        self._slots.update(
            [desired.slot for desired in assessment.missing],
            [step.machine.key.slot for step in assessment.deletions],
            [key.slot for key in target.deferred],
        )
        if assessment.is_settled and not target.deferred:
            self._numbers, self._slots, self._phases = {}, set(), {}

    def begins(self, step: Step) -> None:
        key, name = subject_of(step)
        if isinstance(step, Create | Delete):
            self._numbers.setdefault(key.slot, len(self._numbers) + 1)
        self._report(Event(name, doing(step) + _because(step), position=self._position(key)))

    def ends(self, step: Step) -> None:
        key, name = subject_of(step)
        if isinstance(step, Delete | Repair):
            done = "deleted" if isinstance(step, Delete) else "repaired"
            self._report(Event(name, done + _because(step), True, self._position(key)))

    def remark(self, step: Step, what: str, is_final: bool = False) -> None:
        """From the thread that takes the step. It is reported with the next `flush`."""
        key, name = subject_of(step)
        self._remarks.append(Event(name, what, is_final, self._position(key)))

    def flush(self) -> None:
        while self._remarks:
            self._report(self._remarks.popleft())

    def drains(self, step: Delete, what: str, limit: float) -> None:
        machine = step.machine
        spent = draining_seconds(machine.node, datetime.now(UTC)) if machine.node else 0
        deadline = time.time() + limit - spent if limit else None
        self._report(Event(machine.name, what, False, self._position(machine.key), deadline))

    def comes_up(self, machine: Machine, seconds_left: float | None) -> None:
        phase = "joining" if machine.expects_node and not machine.is_booting else "booting"
        if self._phases.get(machine.key) != phase:
            self._phases[machine.key] = phase
            deadline = None if seconds_left is None else time.time() + seconds_left
            self._report(Event(machine.name, phase, False, self._position(machine.key), deadline))

    def is_ready(self, machine: Machine) -> None:
        self._phases.pop(machine.key, None)
        what = f"ready at {machine.address}" if machine.address else "ready"
        self._report(Event(machine.name, what, True, self._position(machine.key)))

    def _position(self, key: Key) -> str:
        return f"{self._numbers[key.slot]} of {len(self._slots)}" if key.slot in self._numbers else ""


def _because(step: Step) -> str:
    if isinstance(step, Repair):
        return f", because {' and '.join(item.text for item in step.machine.drift if item.is_repairable)}"
    return f", because {step.reason.text}" if isinstance(step, Delete) else ""
