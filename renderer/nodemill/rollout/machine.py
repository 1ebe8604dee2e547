"""What runs: machines and their disks, as a driver sees them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from nodemill.common.trees import lookup
from nodemill.objects.manifest import Manifest


class Owner(NamedTuple):
    namespace: str
    release: str

    @property
    def lock_name(self) -> str:
        """On a backend. A stored format, or two versions of nodemill would both go on."""
        return f"nodemill-lock_{self.namespace}_{self.release}"


class Key(NamedTuple):
    """Ties a machine to its ports, volumes and reservations, which may exist without it."""

    group: str
    slot: int
    digits: str


class Custody(NamedTuple):
    """Who runs a machine, and which cluster it joined. Both are empty on the machines of the first release."""

    manager: str = ""
    cluster: str = ""


class State(StrEnum):
    INCOMPLETE = "incomplete"  # ports, volumes or reservations without their machine
    STARTING = "starting"
    READY = "ready"
    DRAINING = "draining"
    STOPPED = "stopped"
    FAILED = "failed"
    DELETING = "deleting"
    UNKNOWN = "unknown"  # its host does not answer


REMAINS = (State.INCOMPLETE, State.DELETING)


class Note(StrEnum):
    """Text on a machine beside its marks, which is written without the lock. The names are a stored format."""

    HOLD = "hold"
    HALT = "halt"  # why a rollout has given up waiting for it


class Hold(NamedTuple):
    reason: str
    since: str = ""  # empty if it is the backend's own lock, which nodemill does not lift

    @classmethod
    def from_note(cls, text: str) -> "Hold | None":
        since, _, reason = text.partition(" ")
        return cls(reason, since) if text else None

    @property
    def note(self) -> str:
        return f"{self.since} {self.reason}"

    def refusal(self, machine: str) -> str:
        return f"{machine} is {self}; {'run nodemill unhold' if self.since else 'unlock it'} first"

    def __str__(self) -> str:
        return f"held{f' since {self.since}' if self.since else ''} ({self.reason})"


class Drift(NamedTuple):
    """How a machine differs from what it was made as."""

    text: str
    is_repairable: bool = False  # without a restart


@dataclass(frozen=True, slots=True)  # past 30 fields, each would otherwise have a whole dict
class Machine:
    """A machine that is ours, as a driver has just seen it."""

    id: str
    name: str
    key: Key
    driver: str
    state: State
    static_ip: str = ""
    address: str = ""
    other_addresses: tuple[str, ...] = ()
    host: str = ""  # as its spec named it
    runs_on: str = ""  # as the backend tells
    created: str = ""  # sorts by age
    detail: str = ""  # why it is in this state, or where to look
    facts: str = ""
    data_disks: tuple[str, ...] = ()  # those that go with it
    custody: Custody = field(default_factory=Custody)
    has_run: bool = True  # false only if it is certain that no guest ever started, so that its disks are empty
    busy: str = ""  # what the backend or a person is doing with it, such as "being rescued"
    doubt: str = ""  # why it is not safe to delete or start, with the way out
    missing_disks: tuple[str, ...] = ()  # retained disks that it was made with, and that cannot be found
    needs_marks: bool = False  # its marks, or those of its disks, are incomplete
    is_markable: bool = True  # false while the backend takes no new marks, which then wait
    hold: Hold | None = None
    halt: str = ""
    drift: tuple[Drift, ...] = ()
    is_stale: bool = False  # its host was declared lost, and answers again, so it never serves
    # Drivers leave the rest unset.
    is_booting: bool = False
    node: Manifest | None = field(default=None, compare=False, repr=False)
    needs_sync: bool = False  # its Node lacks labels, or we have cordoned it
    needs_renewal: bool = False  # it has yet to join, and its token is about to expire
    foreign: str = ""  # how its custody differs from ours
    fault: str = ""  # what its health check finds wrong
    is_unhealthy: bool = False  # we have watched that fault for its whole timeout

    @property
    def joins(self) -> bool:
        return self.driver != "kwok" and '"join":true' in self.facts

    @property
    def expects_node(self) -> bool:
        return self.driver == "kwok" or self.joins

    @property
    def is_whole(self) -> bool:
        """Whether it has run, and is more than remains."""
        return self.has_run and self.state not in REMAINS

    @property
    def is_held(self) -> bool:
        """A hold comes too late for one that is half deleted."""
        return self.hold is not None and self.state != State.DELETING

    @property
    def has_failed(self) -> bool:
        return self.state == State.FAILED or (self.state == State.STARTING and bool(self.halt))

    @property
    def addresses(self) -> tuple[str, ...]:
        """Its own, and those that its Node reports."""
        of_node = (item["address"] for item in lookup(self.node, ("status", "addresses")) or () if "IP" in item["type"])
        return tuple(filter(None, dict.fromkeys([self.address, *self.other_addresses, *of_node])))

    @property
    def needs_repair(self) -> bool:
        return bool(self.drift) and not (self.hold or self.busy) and any(item.is_repairable for item in self.drift)

    def __str__(self) -> str:
        return self.name


def grouped(machines: Iterable[Machine]) -> dict[str, list[Machine]]:
    """By the group's name. A group that has none gives an empty list."""
    by_group = defaultdict(list)
    for machine in machines:
        by_group[machine.key.group].append(machine)
    return by_group


@dataclass(frozen=True)
class RetainedDisk:
    id: str
    driver: str
    group: str
    slot: int
    name: str
    host: str = ""
    doubt: str = ""  # why it is not safe to delete, with the way out
    is_missing: bool = False  # only a record of it can be seen

    @property
    def place(self) -> tuple[str, int, str]:
        return self.group, self.slot, self.name

    def __str__(self) -> str:
        return f"{self.group}-{self.slot}/{self.name}"


@dataclass(frozen=True)
class Observation:
    machines: tuple[Machine, ...] = ()
    disks: tuple[RetainedDisk, ...] = ()
    silent_hosts: Mapping[str, str] = field(default_factory=dict)  # why each cannot be seen, by its name
    warnings: tuple[str, ...] = ()
