"""A plan: what a change does to each group's machines, and why."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from nodemill.objects.manifest import Manifest
from nodemill.objects.reference import Reference

# Why the values want a machine gone.
ASKED_FOR = "its replacement was asked for"
CHANGED, SCALED_AWAY, REMOVED = "its values have changed", "its slot is scaled away", "its group is removed"


class Action(StrEnum):
    """From the least disruptive to the most."""

    NONE = "none"
    UPDATE = "update"
    CREATE = "create"
    SCALE = "scale"
    REPLACE = "replace"
    DELETE = "delete"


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

    @classmethod
    def of(cls, release: str, reference: Reference, action: Action, *sides: tuple[Manifest, ...]) -> "ObjectPlan":
        return cls(release, reference.namespace, reference.kind.name, reference.name, action, *sides)


@dataclass(frozen=True)
class Plan:
    groups: tuple[GroupPlan, ...]
    objects: tuple[ObjectPlan, ...] = ()
    warnings: tuple[str, ...] = ()
    errors: tuple[str, ...] = ()  # reasons not to carry it out

    @property
    def totals(self) -> Machines:
        return sum((group.machines for group in self.groups), Machines())

    @property
    def changed_groups(self) -> list[GroupPlan]:
        """The most disruptive first."""
        changed = [group for group in self.groups if group.action != Action.NONE]
        return sorted(changed, key=lambda group: (-group.machines.disrupted, -list(Action).index(group.action)))


def combined(plans: Iterable[Plan]) -> Plan:
    whole = Plan(())
    for plan in plans:
        whole = Plan(
            whole.groups + plan.groups,
            whole.objects + plan.objects,
            whole.warnings + plan.warnings,
            whole.errors + plan.errors,
        )
    return whole
