"""What Cluster API's contract says of every control plane. It also stands for a provider that we do not know."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import ClassVar, Self

from nodemill.common.trees import Map, lookup
from nodemill.common.versions import minors_between
from nodemill.objects import kinds
from nodemill.objects.clusterapi import CLUSTER_LABEL, rollout_after
from nodemill.objects.kinds import Kind
from nodemill.objects.manifest import Manifest
from nodemill.objects.metadata import labels_of
from nodemill.objects.reference import Reference, references_in
from nodemill.plan.budget import Strategy
from nodemill.plan.differences import Difference
from nodemill.plan.model import Effect
from nodemill.plan.pools.pool import ROLLOUT_AFTER, Pool

# These run as Pods, or as a cloud's service.
_HOSTED = ("AWSManagedControlPlane", "K0smotronControlPlane", "KamajiControlPlane", "ROSAControlPlane")


def owns_machines(kind: Kind) -> bool:
    return kind.group == kinds.CONTROL_PLANE_API and kind.name.endswith("ControlPlane") and kind.name not in _HOSTED


@dataclass
class ControlPlane(Pool):
    # The fields of its spec that replace machines, besides the version and the template. None if we do not know them.
    compared: ClassVar[tuple[str, ...] | None] = None

    cluster_name: str = ""  # of the Cluster that refers to it

    @classmethod
    def gather(cls, roots: list[Manifest], objects: Mapping[Reference, Manifest]) -> Iterator[Self]:
        clusters = (cluster for reference, cluster in objects.items() if reference.kind == kinds.CLUSTER)
        names = {references_in(cluster).get("controlPlane"): cluster["metadata"]["name"] for cluster in clusters}
        for pool in super().gather(roots, objects):
            pool.cluster_name = names.get(pool.reference, "")
            if check := objects.get(pool.reference.sibling(kinds.MACHINE_HEALTH_CHECK)):
                pool.parts.append(check)
            yield pool

    @property
    def triggers(self) -> Mapping[str, object]:
        usual = {"version": self.version, ROLLOUT_AFTER: rollout_after(self.spec), **references_in(self.root)}
        return {**self.configuration, **usual}

    @property
    def configuration(self) -> Map:
        if self.compared is None:
            return {"spec": {name: value for name, value in self.spec.items() if name not in ("replicas", "version")}}
        return {name: self.spec.get(name) for name in self.compared}

    def effect_of(self, difference: Difference) -> Effect:
        return Effect.UNKNOWN if self.compared is None else super().effect_of(difference)

    @property
    def strategy(self) -> Strategy:
        """One machine at a time, which is added first unless `maxSurge` is 0."""
        given = lookup(self.spec, ("rollout", "strategy")) or self.spec.get("rolloutStrategy") or {}
        surge = lookup(given, ("rollingUpdate", "maxSurge"))
        return Strategy(0, 1 if surge is None else surge, on_delete=given.get("type") == "OnDelete")

    @property
    def spec(self) -> Map:
        return self.root["spec"]

    @property
    def is_control_plane(self) -> bool:
        return True

    @property
    def cluster(self) -> str:
        own_name = self.reference.name.removesuffix("-control-plane")
        return self.cluster_name or labels_of(self.root).get(CLUSTER_LABEL) or own_name

    @property
    def version(self) -> str | None:
        return (self.spec.get("version") or "").removeprefix("v") or None

    def skipped_minor(self, before: Self | None) -> Iterator[str]:
        if before and minors_between(before.version, self.version) > 1:
            yield f"it skips a minor version, from {before.version} to {self.version}"
