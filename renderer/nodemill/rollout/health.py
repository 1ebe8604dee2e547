"""How long each machine has been unhealthy. Only the time that we have watched it counts."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from nodemill.common.trees import lookup
from nodemill.objects.vnodes import HealthCheck
from nodemill.rollout.model import Machine, State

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
        looked_at = []
        for machine in machines:
            waited = {}
            for fault in _faults(machine, checks.get(machine.key.group)):
                self._first_seen[machine.id, fault] = since = known.get((machine.id, fault), now)
                waited[fault] = now - since - fault.timeout
            if waited:
                worst = max(waited, key=waited.__getitem__)
                text = f"{worst.text}, which may last {worst.timeout} s"
                machine = replace(machine, fault=text, is_unhealthy=waited[worst] >= 0)
            looked_at.append(machine)
        return looked_at


def _faults(machine: Machine, check: HealthCheck | None) -> Iterator[Fault]:
    is_checked = machine.expects_node and machine.state in _CHECKED_STATES and machine.has_run
    if check is None or not is_checked or machine.busy or machine.foreign:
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
