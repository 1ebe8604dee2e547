"""What should run."""

from dataclasses import dataclass, field
from functools import cached_property

from nodemill.common.assets import DEFAULTS
from nodemill.common.durations import seconds
from nodemill.common.names import SUFFIX_DIGITS
from nodemill.common.trees import Map
from nodemill.objects.vnodes import HealthCheck, retained_disks
from nodemill.rollout.machine import Custody, Key, Machine

DEFAULT_DRAIN_SECONDS = seconds(DEFAULTS["nodeGroupDefaults"]["nodeDrainTimeout"])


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
