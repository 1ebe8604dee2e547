"""What `apply`, `status`, `replace` and `destroy` share, for clusters and for machines."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Protocol

from nodemill.groups.model import Fleet
from nodemill.plan.model import Plan
from nodemill.rollout.events import Report

RETAINED_DISK = "retained disk"  # its kind in a plan
REMOVED_GROUP_NOTE = "It is no longer in the values. Its machines go on running until you pass --prune."


def retained_disks_note(disks: Iterable[object]) -> str:
    return f"The retained disks {', '.join(map(str, disks))} stay; --delete-retained removes them."


@dataclass(frozen=True)
class Intent:
    """What a command wants, beyond matching the values."""

    groups: tuple[str, ...] = ()  # only these, if any
    prune: bool = False
    destroy: bool = False
    rebuild: str | None = None  # a machine's name; nothing else is then changed
    delete_retained: bool = False
    ready_seconds: float | None = None
    wait: bool = False
    force_conflicts: bool = False
    take_over: bool = False

    def chooses(self, *names: str) -> bool:
        """Whether the command covers the group that goes by these names."""
        return not self.groups or any(name in self.groups for name in names)


@dataclass(frozen=True)
class MachineStatus:
    release: str
    group: str
    slot: int | None  # Cluster API's machines have none
    name: str
    driver: str
    state: str  # a machine's, or "missing"
    current: bool
    address: str = ""
    host: str = ""
    detail: str = ""


@dataclass(frozen=True)
class Result:
    summary: str
    halted: dict[str, str] = field(default_factory=dict)  # why, by group


class Applier(Protocol):
    """Applies one release in one place: its objects to a cluster, or its machines to the backends."""

    fleet: Fleet

    def propose(self) -> Plan:
        """Makes a plan, and writes nothing. The members below refer to the latest plan."""

    @property
    def has_work(self) -> bool: ...

    @property
    def group_names(self) -> set[str]:
        """The names of all groups that exist there, whether the command chose them or not."""

    def problems(self) -> list[str]:
        """Why the plan could not be carried out. Writes nothing."""

    def carry_out(self, report: Report) -> Result:
        """Refuses if the plan is no longer the same."""

    def status(self) -> list[MachineStatus]: ...
