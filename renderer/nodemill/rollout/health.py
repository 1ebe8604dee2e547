"""How long each machine has been unhealthy. Only the time that we have watched it counts."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from nodemill.common.trees import lookup
from nodemill.objects.vnodes import HealthCheck
from nodemill.rollout.machine import Machine, State

_LONGEST_GAP_SECONDS = 120  # between two looks; after a longer one we have not been watching
_CHECKED_STATES = (State.STARTING, State.READY, State.DRAINING, State.FAILED)


class Fault(NamedTuple):
    text: str
    timeout: int
    began: str = ""  # as the Node has it, so that a fault which ends and returns between two looks starts anew


class HealthWatch:
    """It is kept in memory alone, so a restart starts every timeout again."""

    def __init__(self) -> None:
        self._first_seen: dict[tuple[str, Fault], float] = {}
        self._last_look = 0.0

    def lose_sight(self) -> None:
        self._first_seen = {}

    def look(self, machines: Sequence[Machine], checks: Mapping[str, HealthCheck], now: float) -> list[Machine]:
        """The machines, with `fault` and `is_unhealthy` set by the check of their group."""
        known = self._first_seen if now - self._last_look <= _LONGEST_GAP_SECONDS else {}
        self._first_seen, self._last_look = {}, now

        def checked(machine: Machine) -> Machine:
            overdue = {}
            for fault in _faults(machine, checks[machine.key.group]):
                self._first_seen[machine.id, fault] = since = known.get((machine.id, fault), now)
                overdue[fault] = now - since - fault.timeout
            if not overdue:
                return machine
            worst = max(overdue, key=overdue.__getitem__)
            text = f"{worst.text}, which may last {worst.timeout} s"
            return replace(machine, fault=text, is_unhealthy=overdue[worst] >= 0)

        return [checked(machine) if machine.key.group in checks else machine for machine in machines]


def _faults(machine: Machine, check: HealthCheck) -> Iterator[Fault]:
    is_checked = machine.expects_node and machine.state in _CHECKED_STATES and machine.has_run
    if not is_checked or machine.busy or machine.foreign or machine.is_held or machine.is_stale:
        return
    startup = check.get("nodeStartupTimeoutSeconds", 0)
    if machine.node is None and startup:
        yield Fault("it has no Node", startup)
    for condition in lookup(machine.node, ("status", "conditions")) or ():
        for rule in check.get("unhealthyConditions", ()):
            if (rule["type"], rule["status"]) != (condition["type"], condition["status"]):
                continue
            if not machine.is_booting:
                text = f"its Node has {rule['type']}={rule['status']}"
                yield Fault(text, rule["timeoutSeconds"], condition.get("lastTransitionTime", ""))
            elif startup:
                yield Fault("it has not finished booting", max(startup, rule["timeoutSeconds"]))
