"""What every pool answers: how many machines it has, what replaces them, and how fast."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import ClassVar, Self

from nodemill.objects import kinds
from nodemill.objects.clusterapi import MIN_SIZE, is_autoscaled, most_replicas
from nodemill.objects.kinds import Kind, kind_of
from nodemill.objects.manifest import Manifest
from nodemill.objects.metadata import annotations_of, cluster_of, group_name_of
from nodemill.objects.reference import Reference, references_in
from nodemill.plan.budget import Strategy
from nodemill.plan.model import Cause


@dataclass
class Pool(ABC):
    """An object that owns machines, with the objects that go with it. A new kind defines the abstract members."""

    kind: ClassVar[Kind]

    root: Manifest
    parts: list[Manifest] = field(default_factory=list)
    running: int | None = None  # how many machines it has, if a cluster was asked

    @property
    @abstractmethod
    def triggers(self) -> Mapping[str, object]:
        """By name, all that its controller compares to decide on a rollout. Plans show these, so none is a secret."""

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
        # Reports show a pool's parts, and only the table says where a kind has its secrets.
        return [reference for reference in references_in(root).values() if reference.kind in kinds.ALL]

    @property
    def objects(self) -> tuple[Manifest, ...]:
        return (*self.parts, self.root)

    def part(self, kind: Kind) -> Manifest | None:
        return next((manifest for manifest in self.parts if kind_of(manifest) == kind), None)

    def without(self, parts: Collection[Reference]) -> Self:
        return replace(self, parts=[manifest for manifest in self.parts if Reference.of(manifest) not in parts])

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
    def is_paused(self) -> bool:
        return bool(self.root["spec"].get("paused"))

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

    def rollout_causes(self, before: Self) -> list[Cause]:
        """Why the machines of `before` are replaced. It is empty if they stay."""
        was, now = before.triggers, self.triggers
        return [_cause(name, was.get(name), now.get(name)) for name in {**now, **was} if was.get(name) != now.get(name)]

    def count_replaced(self, before: Self) -> int:
        """How many machines a rollout replaces."""
        return min(before.count, self.count)

    def outgoing(self, after: Self | None) -> dict[str, str]:
        """The names of the machines that go, each with its reason, if this kind of pool knows them beforehand."""
        return {}

    def notes(self, before: Self) -> Iterator[str]:
        """What else a reader has to know about the change from `before`."""
        return iter(())


def _cause(trigger: str, *sides: object) -> Cause:
    """A reference is shown by its name, and in full where its kind changes too."""
    is_one_kind = len({side.kind for side in sides if isinstance(side, Reference)}) == 1

    def shown(side: object) -> object:
        if not isinstance(side, Reference):
            return side
        return side.name if is_one_kind else f"{side.kind}.{side.kind.group}/{side.name}"

    before, after = map(shown, sides)
    return Cause(trigger, before, after, replaces=True)
