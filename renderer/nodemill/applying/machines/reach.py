"""A release's machines on their backends, for commands that are about one of them and show no plan."""

from collections.abc import Iterator

from nodemill.applying.machines.status import machine_statuses
from nodemill.applying.machines.targets import target_of
from nodemill.applying.model import MachineStatus
from nodemill.applying.naming import find_machine
from nodemill.groups.model import Fleet
from nodemill.rollout.backends import Backends
from nodemill.rollout.console import shown_lines, written_since
from nodemill.rollout.machine import Machine
from nodemill.rollout.user_data import SecretReader

_FOLLOW_SECONDS = 2


class Reach:
    def __init__(self, fleet: Fleet, backends: Backends, read_secret: SecretReader | None) -> None:
        self.backends, self._release = backends, fleet.release.name
        self._names = {group.object_name: group.name for group in fleet.groups}
        self._targets = [target_of(fleet, group, read_secret) for group in fleet.groups if group.has_vnodes]

    def find(self, given: str) -> tuple[MachineStatus, Machine]:
        machines = self.backends.observe(self._targets).machines
        statuses = machine_statuses(self._release, self._targets, machines, lambda name: self._names.get(name, name))
        found = find_machine(statuses, given)
        return found, machines[statuses.index(found)]

    def console(self, given: str, follows: bool) -> Iterator[str]:
        """Its lines. A secret may be written in pieces, so a line is shown once it has ended or stopped growing."""
        machine, secrets = self.find(given)[1], frozenset().union(*(target.secrets for target in self._targets))
        shown, last = "", ""
        while True:
            text = self.backends.console(machine)
            whole = text[: text.rfind("\n") + 1] if follows and text != last else text
            if not shown.startswith(whole):
                yield from shown_lines(written_since(shown, whole), secrets)
                shown = whole
            if not follows:
                return
            last = text
            self.backends.clock.sleep(_FOLLOW_SECONDS)
