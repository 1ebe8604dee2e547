"""What should run, what does, and what a driver has to offer."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple, Protocol

from nodemill.common.assets import DEFAULTS
from nodemill.common.durations import seconds
from nodemill.common.errors import BackendError
from nodemill.common.names import SUFFIX_DIGITS
from nodemill.common.trees import Map, lookup
from nodemill.objects.manifest import Manifest
from nodemill.objects.vnodes import HealthCheck, retained_disks

DEFAULT_DRAIN_SECONDS = seconds(DEFAULTS["nodeGroupDefaults"]["nodeDrainTimeout"])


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


@dataclass(frozen=True)
class Desired:
    name: str
    group: str  # the VNodeGroup's name
    slot: int
    checksum: str
    spec: Map  # the VNode's
    user_data: str = field(default="", repr=False)  # with its secrets filled in
    facts: str = ""  # kept on the machine, so that a later plan can say what changed
    join: Map | None = None  # its JoinConfiguration, if it is to join
    custody: Custody = field(default_factory=Custody)  # filled in just before it is created
    zone: str = ""  # its own, if its group is spread over several

    @cached_property
    def key(self) -> Key:
        return Key(self.group, self.slot, self.checksum[:SUFFIX_DIGITS])

    @property
    def driver(self) -> str:
        return str(self.spec["driver"])

    @property
    def joins(self) -> bool:
        """Whether it runs kubeadm. A simulated machine is a Node from the start."""
        return self.join is not None and self.driver != "kwok"

    @property
    def host(self) -> str:
        return str(self.spec.get("host", ""))

    @property
    def retained_disks(self) -> frozenset[str]:
        return retained_disks(self.spec)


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


@dataclass(frozen=True)
class Target:
    """What one group should become, and how carefully."""

    name: str
    desired: tuple[Desired, ...] = ()
    max_unavailable: int = 1
    max_surge: int = 0  # at 0, a slot's old machine goes before its new one comes
    delete_policy: str = "Oldest"
    paused: bool = False
    on_delete: bool = False
    is_removal: bool = False  # the group itself goes, which is more than scaling it to nothing
    rebuild: frozenset[str] = frozenset()  # the IDs of machines to replace although they are current
    deferred: frozenset[Key] = frozenset()  # outdated machines whose turn has not come
    expired: frozenset[str] = frozenset()  # the IDs of current machines that go for their age
    # What the plan that was shown names. A controller shows none, as the objects that it reads are the plan.
    approved: frozenset[Key] | None = None
    approved_disks: frozenset[tuple[str, int, str]] = frozenset()
    retiring: frozenset[Key] | None = None  # only a controller's: those whose end its objects or its own steps foresee
    take_over: bool = False  # machines of another manager or cluster become ours
    ready_port: int | None = None
    ready_seconds: float | None = None
    pause_seconds: float = 0
    drain_seconds: float = DEFAULT_DRAIN_SECONDS  # 0 for no limit
    gpus: int = 0
    node_labels: Map = field(default_factory=dict)
    health_check: HealthCheck | None = None
    retained_disks: frozenset[str] = frozenset()  # as the values have them, even with no slot left
    secrets: frozenset[str] = field(default=frozenset(), repr=False)  # what its machines' consoles must not show

    def defers(self, machine: Machine) -> bool:
        """Whether the machine may stay in its slot although it is outdated."""
        return self.on_delete or machine.key in self.deferred


class HeldUpError(BackendError):
    """A step has to wait for something outside, such as a PodDisruptionBudget. That is no failure."""


@dataclass(frozen=True)
class Demand:
    """The machines that one group is about to create, for a driver to check."""

    group: tuple[Desired, ...]
    creating: tuple[Desired, ...]
    replacing: tuple[Machine, ...]
    extra: int  # how many more machines than now it will have at most

    @property
    def adding(self) -> tuple[Desired, ...]:
        """Those that replace none. They come up first, while all old machines still run."""
        filled = {machine.key.slot for machine in self.replacing}
        return tuple(desired for desired in self.creating if desired.slot not in filled)

    @property
    def making_room(self) -> tuple[Machine, ...]:
        """The replaced machines, but for as many as a surge keeps while their successors come up."""
        return self.replacing[max(self.extra - (len(self.creating) - len(self.replacing)), 0) :]


class Driver(Protocol):
    """Runs one owner's machines on one kind of backend, and never changes anything else there.

    A method may be cut short anywhere. Whatever it leaves, `observe` reports as a machine and `delete` removes.
    Methods are called from several threads, and raise BackendError.
    """

    def observe(self, wanted: Mapping[Key, Desired]) -> Observation:
        """Writes nothing. What cannot be reached is an error or an unknown machine, and never an empty list.

        `wanted` tells it what a machine was made as, and which slots a host that is down should have.
        """

    def check(self, demands: Sequence[Demand], seen: Observation) -> list[str]:
        """Every reason why the demands cannot be met. Writes nothing."""

    def check_deletion(self, machines: Sequence[Machine], keep: frozenset[str]) -> list[str]:
        """Every reason why `delete` would fail halfway, such as a snapshot of a disk that has to go. Writes nothing."""

    def warnings(self, target: Target) -> list[str]:
        """What looks wrong with a group that can be run nonetheless. Writes nothing."""

    def lock(self) -> AbstractContextManager[None]:
        """Keeps other processes from changing the owner's machines. It does not outlive this process for long."""

    def require_lock(self) -> None:
        """Raises if the lock has been lost. A driver asks this itself before each of its own writes."""

    def has_stale_lock(self) -> bool:
        """Whether a process that was killed has left something of its lock, which the next one to lock removes."""

    def create(self, desired: Desired) -> None:
        """Returns once the machine is on its way up."""

    def start(self, machine: Machine) -> None: ...

    def mark(self, machine: Machine, custody: Custody) -> None:
        """Stores the custody, and completes the marks of the machine and its disks. It keeps running."""

    def repair(self, machine: Machine, desired: Desired | None) -> None:
        """Undoes its repairable drift. `desired` is None if it is outdated."""

    def note(self, machine: Machine, note: Note, text: str) -> None:
        """Empty text removes the note."""

    def console(self, machine: Machine) -> str:
        """The end of what its guest has written there, secrets included."""

    def delete(self, machine: Machine, keep: frozenset[str]) -> str | None:
        """Returns once it is gone with all its parts, except its retained disks and those that `keep` names.

        It gives a remark for the user if it had to use force.

        Only what the gate has passed is deleted. On its own, a driver removes just what a failed `create` has made.
        """

    def delete_disk(self, disk: RetainedDisk) -> None: ...

    def close(self) -> None: ...
