"""What every pool answers: how many machines it has, what replaces them, and how fast."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import ClassVar, NamedTuple, Self

from nodemill.common.trees import lookup
from nodemill.objects.clusterapi import MIN_SIZE, PAUSED, is_autoscaled, most_replicas
from nodemill.objects.kinds import TEMPLATE_SPEC, Kind, kind_of
from nodemill.objects.manifest import Manifest
from nodemill.objects.metadata import annotations_of, cluster_of, group_name_of
from nodemill.objects.reference import Reference, references_in
from nodemill.plan.budget import Strategy
from nodemill.plan.differences import Change, Difference, differences
from nodemill.plan.model import Effect

ROLLOUT_AFTER = "rolloutAfter"  # the name of a trigger that asks for a rollout, unless it is taken away


class Progress(NamedTuple):
    """The machines of a pool whose rollout is held back, as its cluster has them."""

    existing: int
    outdated: int  # measured against the new objects
    outgoing: Mapping[str, str] | None = None  # those by name, each with its reason, if the pool knows them


@dataclass
class Pool(ABC):
    """An object that owns machines, with the objects that go with it. A new kind defines the abstract members."""

    kind: ClassVar[Kind]

    root: Manifest
    parts: list[Manifest] = field(default_factory=list)
    running: int | None = None  # how many machines it has, if a cluster was asked
    progress: Progress | None = None
    is_paused_from_outside: bool = False  # as with its Cluster
    max_age_seconds: int = 0  # by its release's `rollout`; 0 for no limit
    left_out: list[Manifest] = field(default_factory=list)  # parts that it uses, and that are not compared

    @property
    @abstractmethod
    def triggers(self) -> Mapping[str, object]:
        """By name, all that its controller compares to decide on a rollout."""

    @property
    @abstractmethod
    def strategy(self) -> Strategy: ...

    @classmethod
    def gather(cls, roots: list[Manifest], objects: Mapping[Reference, Manifest]) -> Iterator[Self]:
        """A pool for each root, with those of its parts that are among `objects`."""
        for root in roots:
            yield cls(root, [objects[part] for part in cls.part_references(root) if part in objects])

    @classmethod
    def part_references(cls, root: Manifest) -> list[Reference]:
        return list(references_in(root).values())

    @property
    def reference(self) -> Reference:
        return Reference.of(self.root)

    @property
    def objects(self) -> tuple[Manifest, ...]:
        return (*self.parts, self.root)

    def part(self, kind: Kind) -> Manifest | None:
        return next((manifest for manifest in self.parts if kind_of(manifest) == kind), None)

    def linked(self, role: str) -> Manifest | None:
        """The part that the root refers to as its `machineTemplate`, say."""
        wanted = references_in(self.root).get(role)
        return next((manifest for manifest in self.parts if Reference.of(manifest) == wanted), None)

    def without(self, parts: Collection[Reference]) -> Self:
        return replace(
            self,
            parts=[manifest for manifest in self.parts if Reference.of(manifest) not in parts],
            left_out=[manifest for manifest in self.parts if Reference.of(manifest) in parts],
        )

    @property
    def name(self) -> str:
        return group_name_of(self.root)

    @property
    def cluster(self) -> str:
        return cluster_of(self.root)

    @property
    def driver(self) -> str:
        return "clusterapi"

    @property
    def is_control_plane(self) -> bool:
        return False

    @property
    def version(self) -> str | None:
        """Of Kubernetes, without its `v`."""
        return (lookup(self.root, (*TEMPLATE_SPEC, "version")) or "").removeprefix("v") or None

    @property
    def is_paused(self) -> bool:
        return (
            bool(self.root["spec"].get("paused")) or PAUSED in annotations_of(self.root) or self.is_paused_from_outside
        )

    @property
    def is_autoscaled(self) -> bool:
        return is_autoscaled(self.root)

    @property
    def count(self) -> int:
        """How many machines it has. Offline, the safe guess for an autoscaled pool is its maximum."""
        return self.running if self.running is not None and self.is_autoscaled else most_replicas(self.root)

    @property
    def least_count(self) -> int:
        return int(annotations_of(self.root).get(MIN_SIZE, self.count)) if self.running is None else self.count

    @property
    def data_disks(self) -> dict[str, bool]:
        """The disks of each machine besides its root disk, and whether each is retained."""
        return {}

    @property
    def slots_by_address(self) -> dict[str, int]:
        return {}

    def changes(self, before: Self) -> list[Change]:
        """Each difference in the triggers, with what it means for the machines of `before`."""
        return [found.as_change(self.effect_of(found)) for found in differences(before.triggers, self.triggers)]

    def effect_of(self, difference: Difference) -> Effect:
        if difference.path == (ROLLOUT_AFTER,) and not difference.after:
            return Effect.IN_PLACE
        return Effect.ROLLOUT

    def refusals(self, before: Self | None) -> Iterator[str]:
        """Why its webhook will refuse it, apart from the immutable fields in the table of kinds."""
        return iter(())

    def hazards(self, before: Self) -> Iterator[str]:
        """Why the change must not be made, though the server accepts it."""
        return iter(())

    def count_replaced(self, before: Self) -> int:
        """How many machines a rollout replaces."""
        return min(before.count, self.count)

    def outgoing(self, after: Self | None) -> dict[str, str]:
        """The names of the machines that go, each with its reason, if this kind of pool knows them beforehand."""
        return {}

    def notes(self, before: Self) -> Iterator[str]:
        """What else a reader has to know about the change from `before`."""
        return iter(())
