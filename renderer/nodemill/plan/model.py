"""A plan: what a change does to each group's machines, and why."""

import dataclasses
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from nodemill.objects.manifest import Manifest
from nodemill.objects.policy import GroupPolicy
from nodemill.objects.reference import Reference

# Why the values want a machine gone.
ASKED_FOR = "its replacement was asked for"
CHANGED, SCALED_AWAY, REMOVED = "its values have changed", "its slot is scaled away", "its group is removed"
TOO_OLD = "it is older than rollout.maxMachineAge"

MISSING = "missing"  # what a cause says of a machine that should exist
MACHINES = "machines"  # the field of a cause that compares the machines that exist with those that are wanted


class Action(StrEnum):
    """From the least disruptive to the most."""

    NONE = "none"
    UPDATE = "update"
    CREATE = "create"
    SCALE = "scale"
    REPLACE = "replace"
    DELETE = "delete"


class Effect(StrEnum):
    """What a change means for the machines that run. Of several, the last here counts."""

    NONE = "none"
    IN_PLACE = "inPlace"
    NEW_MACHINES_ONLY = "newMachinesOnly"
    UNKNOWN = "unknown"
    ROLLOUT = "rollout"
    REFUSED = "refused"


@dataclass(frozen=True)
class Machines:
    create: int = 0
    replace: int = 0
    delete: int = 0

    @property
    def disrupted(self) -> int:
        return self.replace + self.delete

    def __add__(self, other: "Machines") -> "Machines":
        return Machines(self.create + other.create, self.replace + other.replace, self.delete + other.delete)


@dataclass(frozen=True)
class Cause:
    """One difference. `before` and `after` hold no secret; `key` and `source` are None where no value explains it."""

    field: str
    before: Any
    after: Any
    key: str | None = None
    source: str | None = None
    replaces: bool = False
    chart: str | None = None  # the change of a chart that made it, where no value did
    unredacted: tuple[Any, Any] = dataclasses.field(default=(None, None), repr=False, compare=False)  # never shown


@dataclass(frozen=True)
class Deletion:
    """A machine that goes, whether or not another takes its place."""

    name: str
    reason: str
    disks: tuple[str, ...] = ()  # the data disks that go with it


@dataclass(frozen=True)
class GroupPlan:
    release: str
    namespace: str
    name: str
    driver: str
    action: Action
    machines: Machines
    min_available: int
    max_existing: int
    at_a_time: int = 0
    autoscaled: bool = False  # and so counted at its maximum, unless the cluster was asked
    has_live_count: bool = False
    causes: tuple[Cause, ...] = ()
    destroyed_disks: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    # The objects on both sides, with the one that owns the machines last. Redact them before showing any.
    before: tuple[Manifest, ...] = field(default=(), repr=False, compare=False)
    after: tuple[Manifest, ...] = field(default=(), repr=False, compare=False)
    deletions: tuple[Deletion, ...] = ()  # for VNodes; Cluster API chooses its machines itself
    in_doubt: int = 0  # machines that are left alone until a person decides
    cluster: str = ""
    kind: str = "VNodeGroup"
    is_control_plane: bool = False
    existing: int = 0  # its machines before the change
    verdict: Effect | None = None  # its effect, where the action does not tell it
    warnings: tuple[str, ...] = ()  # the plan lists these two with its own
    errors: tuple[str, ...] = ()
    adopts: bool = False  # machines that another release, tool or manager had
    is_left_running: bool = False  # it is removed, but its machines go only when it is pruned
    unmatched: int = 0  # machines that a live plan leaves outdated, drifted or held
    most_down: int = 0  # of the machines that it replaces, how many may be unavailable at once

    @property
    def effect(self) -> Effect:
        usual = {Action.NONE: Effect.NONE, Action.REPLACE: Effect.ROLLOUT}
        return self.verdict or usual.get(self.action, Effect.IN_PLACE)

    @property
    def title(self) -> str:
        return f"{self.release}/{self.name}" if self.release else self.name

    @property
    def extra_machines(self) -> int:
        """The most that exist at one time beyond those that it has now."""
        return self.max_existing - self.existing if self.machines.create or self.machines.replace else 0


@dataclass(frozen=True)
class ObjectPlan:
    """A change to an object that belongs to no group."""

    release: str
    namespace: str
    kind: str
    name: str
    action: Action
    before: tuple[Manifest, ...] = field(default=(), repr=False, compare=False)
    after: tuple[Manifest, ...] = field(default=(), repr=False, compare=False)

    @property
    def title(self) -> str:
        return f"{self.release}/{self.name}" if self.release else self.name

    @classmethod
    def of(cls, release: str, reference: Reference, action: Action, *sides: tuple[Manifest, ...]) -> "ObjectPlan":
        return cls(release, reference.namespace, reference.kind.name, reference.name, action, *sides)


@dataclass(frozen=True)
class ScheduledGroup:
    """A group that has machines to replace under `rollout`."""

    policy: GroupPolicy
    most_down: int
    next_window: str | None = None  # from when a replacement may begin, once a caller with a clock has filled it in
    is_open: bool = False  # whether that is now


@dataclass(frozen=True)
class Schedule:
    release: str
    namespace: str
    waves: tuple[tuple[ScheduledGroup, ...], ...]
    down_beside: int = 0  # in the release's groups that have no `rollout`

    @property
    def most_down(self) -> int:
        return self.down_beside + max(sum(group.most_down for group in wave) for wave in self.waves)


@dataclass(frozen=True)
class PlannedFinding:
    """A warning about the values."""

    code: str
    message: str
    source: str
    key: str
    is_new: bool | None  # None if the base's values are not known


@dataclass(frozen=True)
class Plan:
    groups: tuple[GroupPlan, ...]
    objects: tuple[ObjectPlan, ...] = ()
    warnings: tuple[str, ...] = ()
    errors: tuple[str, ...] = ()  # reasons not to carry it out
    is_partial: bool = False  # a warning or an error says what it could not see
    unchanged_releases: int = 0  # that were not rendered, as none of their inputs has changed
    is_over_limit: bool = False  # so that it needs an approval
    schedules: tuple[Schedule, ...] = ()
    findings: tuple[PlannedFinding, ...] = ()

    @property
    def totals(self) -> Machines:
        return sum((group.machines for group in self.groups), Machines())

    @property
    def changed_groups(self) -> list[GroupPlan]:
        """Control planes that lose machines first, and then the most disruptive."""

        def weight(group: GroupPlan) -> tuple[bool, int, int]:
            disrupted = group.machines.disrupted
            return group.is_control_plane and disrupted > 0, disrupted, list(Action).index(group.action)

        return sorted((group for group in self.groups if group.action != Action.NONE), key=weight, reverse=True)


def combined(plans: Iterable[Plan]) -> Plan:
    whole = Plan(())
    for plan in plans:
        whole = Plan(
            whole.groups + plan.groups,
            whole.objects + plan.objects,
            whole.warnings + plan.warnings,
            whole.errors + plan.errors,
            whole.is_partial or plan.is_partial,
            whole.unchanged_releases + plan.unchanged_releases,
            whole.is_over_limit or plan.is_over_limit,
            whole.schedules + plan.schedules,
            whole.findings + plan.findings,
        )
    return whole


def unseen(warnings: Iterable[str]) -> Plan:
    """A plan of nothing but what could not be seen, to combine with others."""
    listed = tuple(warnings)
    return Plan((), warnings=listed, is_partial=bool(listed))
