"""What `apply`, `status`, `replace` and `destroy` share, for clusters and for machines."""

import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Protocol

from nodemill.common.trees import Map
from nodemill.groups.model import Fleet
from nodemill.objects.metadata import whole_group
from nodemill.plan.model import Plan
from nodemill.rollout.events import Report
from nodemill.rollout.machine import State

WAIT_SECONDS = 3600
MISSING, UNREADY = "missing", "unready"  # beside the engine's states; the latter is past its time to start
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
    rebuild: str | None = None  # the machine that a person has named; nothing else is then changed
    delete_retained: bool = False
    ready_seconds: float | None = None
    wait: bool = False
    force_conflicts: bool = False
    take_over: bool = False
    now: bool = False  # it waits for no window
    began: float = field(default_factory=time.time)  # a machine that grows too old later is not in its plan

    def chooses(self, *names: str) -> bool:
        """Whether the command covers the group that goes by these names."""
        return not self.groups or any(name in self.groups or whole_group(name) in self.groups for name in names)


@dataclass(frozen=True)
class MachineStatus:
    release: str
    group: str
    slot: int | None  # Cluster API's machines have none
    name: str
    driver: str
    state: str
    current: bool
    address: str = ""
    host: str = ""
    detail: str = ""
    id: str = ""  # on its backend
    addresses: tuple[str, ...] = ()
    hold: Map | None = None
    drift: tuple[str, ...] = ()
    stale: bool = False  # it is back from a lost host

    @property
    def fault(self) -> str:
        """Why `status --check` fails for it. Whoever holds a machine may stop it."""
        is_down = self.state in (State.STOPPED, UNREADY) and not self.hold
        if is_down or self.state in (MISSING, State.INCOMPLETE, State.FAILED, State.UNKNOWN):
            return self.state
        return "outdated" if not self.current else "drifted" if self.drift else ""


@dataclass(frozen=True)
class DiskStatus:
    """A retained disk."""

    release: str
    group: str
    slot: int
    name: str
    id: str = ""
    host: str = ""
    detail: str = ""  # what is wrong with it


@dataclass(frozen=True)
class Halt:
    release: str
    group: str
    reason: str


@dataclass(frozen=True)
class Survey:
    """What `status` shows."""

    machines: list[MachineStatus] = field(default_factory=list)
    disks: list[DiskStatus] = field(default_factory=list)
    halts: list[Halt] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def __add__(self, other: "Survey") -> "Survey":
        return Survey(*(ours + theirs for ours, theirs in zip(vars(self).values(), vars(other).values(), strict=True)))


@dataclass(frozen=True)
class GroupStatus:
    """Where a group stands under `rollout`."""

    release: str
    group: str
    phase: str
    message: str
    until: str | None
    due: int  # machines that are still to be replaced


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
    def only_waits(self) -> bool:
        """Whether its work changes nothing, and so needs nobody's consent."""

    @property
    def group_names(self) -> set[str]:
        """The names of all groups that exist there, whether the command chose them or not."""

    def problems(self) -> list[str]:
        """Why the plan could not be carried out. Writes nothing."""

    def carry_out(self, report: Report) -> Result:
        """Refuses if the plan is no longer the same."""

    def survey(self) -> Survey: ...
