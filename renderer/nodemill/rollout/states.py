"""A group as the schedule sees it, whether Cluster API or a driver runs its machines."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from nodemill.objects.policy import GroupPolicy, Policy


class Member(NamedTuple):
    """A machine. Times are seconds since the epoch."""

    name: str
    created: float
    is_ready: bool
    since: float | None = None  # when it became ready or stopped being so, if its backend tells
    zone: int = 0
    is_outdated: bool = False
    is_misplaced: bool = False  # by a change that the others need not share: its zone, host or address, or a restart
    is_leaving: bool = False  # its replacement has begun
    has_failed: bool = False
    never_came_up: bool = False  # its backend, or the rollout that gave up on it, says so
    is_detached: bool = False  # it is leaving, and runs on until we delete it

    @property
    def changed(self) -> float:
        return self.created if self.since is None else self.since


@dataclass(frozen=True)
class GroupState:
    policy: GroupPolicy
    wanted: tuple[int, ...] = ()  # by zone
    members: tuple[Member, ...] = ()  # those first that its delete policy takes first
    is_paused: bool = False
    is_stale: bool = False  # its objects are not those that the policy lists
    pending: str = ""  # what another controller has yet to do before we can judge it
    stall: str = ""  # why its own rollout has stopped


def with_unseen(groups: Sequence[GroupState], policy: Policy) -> list[GroupState]:
    """A group that a command does not look at holds up the waves after it."""
    seen = {group.policy.name for group in groups}
    return [*groups, *(GroupState(own, is_stale=True) for name, own in policy.items() if name not in seen)]


class Phase(StrEnum):
    DONE = "Done"
    ROLLING = "RollingOut"
    COMING_UP = "WaitingForMachines"
    SOAKING = "Soaking"
    WINDOW = "WaitingForWindow"
    QUEUED = "WaitingForGroup"
    STALE = "WaitingForObjects"
    PAUSED = "Paused"
    HALTED = "Halted"


class Turn(NamedTuple):
    """What a group may do now, or else what it waits for. It stays the same for as long as the group waits."""

    phase: Phase
    reason: str = ""  # what it waits for, or why it has halted
    until: float | None = None
    released: frozenset[str] = frozenset()  # the machines that may go, as far as the group's budget allows
    due: int = 0  # how many are still to be replaced

    @property
    def message(self) -> str:
        """It follows the group's name."""
        return f"has halted: {self.reason}" if self.phase == Phase.HALTED else self.reason
