"""A release's own control plane, which has to be upgraded before its workers are."""

from collections.abc import Iterator
from dataclasses import dataclass

from nodemill.applying.cluster.live_objects import LiveObjects
from nodemill.applying.cluster.skew import ControlPlaneVersions
from nodemill.common.trees import lookup
from nodemill.common.versions import minors_between
from nodemill.groups.model import NodeGroup
from nodemill.objects import kinds
from nodemill.objects.clusterapi import PAUSED, up_to_date_replicas
from nodemill.objects.manifest import Manifest
from nodemill.objects.metadata import annotations_of
from nodemill.objects.reference import Reference
from nodemill.plan.model import GroupPlan
from nodemill.rendering.objects import pool_reference


@dataclass(frozen=True)
class OwnControlPlane:
    group: NodeGroup
    plan: GroupPlan
    live: Manifest | None
    is_paused: bool

    @classmethod
    def of(cls, seen: LiveObjects, group: NodeGroup, plan: GroupPlan) -> "OwnControlPlane":
        live = seen.found.get(pool_reference(seen.release, group))
        cluster = seen.found.get(Reference(kinds.CLUSTER, seen.release.namespace, seen.release.cluster))
        is_paused = lookup(cluster, ("spec", "paused")) or (live and PAUSED in annotations_of(live))
        return cls(group, plan, live, bool(is_paused))

    @property
    def goes_first(self) -> bool:
        """A new one does not. It becomes ready only with a CNI, and Cluster API holds the workers until it is up."""
        if self.live is None or self._oldest is None or self.is_paused:
            return False
        status = self.live.get("status", {})
        is_rolling = self._oldest != self.group.version or up_to_date_replicas(status) < status.get("replicas", 0)
        return is_rolling or self.plan.machines.replace > 0

    @property
    def versions(self) -> ControlPlaneVersions:
        """As they will be when the workers are written."""
        return ControlPlaneVersions((self.is_paused and self._oldest) or self.group.version, self.group.version)

    def errors(self) -> Iterator[str]:
        """The plan has compared the two specs, but the last upgrade may not have reached every machine."""
        if minors_between(self._oldest, self.group.version) > 1 and not self.plan.errors:
            yield (
                f"The control plane still has a machine of {self._oldest}, so {self.group.version} would skip a minor "
                "version; let the last upgrade end first."
            )

    @property
    def _oldest(self) -> str | None:
        """None until its first machine is up."""
        return str(lookup(self.live, ("status", "version")) or "").removeprefix("v") or None
