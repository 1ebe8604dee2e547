"""Cluster API's KubeadmControlPlane. It holds its bootstrap inline, and compares that with each machine's."""

from collections.abc import Iterator
from typing import Self

from nodemill.common.trees import KeyPath, Map, lookup, without
from nodemill.common.versions import minors_between
from nodemill.objects import kinds
from nodemill.objects.kubeadm import CLUSTER, INIT, JOIN, comparable
from nodemill.objects.metadata import api_version_of
from nodemill.plan.model import Effect
from nodemill.plan.pools.control_plane import ControlPlane

_CONFIG = "kubeadmConfigSpec"
# What PrepareKubeadmConfigsForDiff leaves out.
_NOT_COMPARED: tuple[KeyPath, ...] = (
    (CLUSTER, "controlPlaneEndpoint"),
    (CLUSTER, "dns"),
    (JOIN, "discovery"),
    *((section, "timeouts", "controlPlaneComponentHealthCheckSeconds") for section in (INIT, JOIN)),
)
_LOCAL_MODE = (CLUSTER, "featureGates", "ControlPlaneKubeletLocalMode")  # the controller turns it on from 1.31 to 1.35


class KubeadmControlPlane(ControlPlane):
    kind = kinds.KUBEADM_CONTROL_PLANE
    compared = (_CONFIG,)

    @property
    def configuration(self) -> Map:
        config = comparable(self.spec.get(_CONFIG), api_version_of(self.root))
        is_default = lookup(config, _LOCAL_MODE) and 0 <= minors_between("1.31", self.version) < 5
        for path in (*_NOT_COMPARED, *([_LOCAL_MODE] if is_default else [])):
            config = without(config, path)
        return {_CONFIG: comparable(config, "v1beta2")}  # once more, as that may have left maps empty

    def count_replaced(self, before: Self) -> int:
        return 1 if self._rolls_only_for(INIT, before) else super().count_replaced(before)

    def notes(self, before: Self) -> Iterator[str]:
        if self._rolls_only_for(INIT, before):
            yield f"Only the machine that started the cluster has an {INIT}. If it is gone already, none is replaced."
        if self._rolls_only_for(JOIN, before):
            yield f"The machine that started the cluster has no {JOIN}. If it is still there, it may stay."

    def refusals(self, before: Self | None) -> Iterator[str]:
        yield from self.skipped_minor(before)
        if self.count < 1:
            yield "it needs at least one machine"
        elif self.count % 2 == 0 and not self._has_external_etcd:
            yield f"with stacked etcd it needs an odd number of machines, and not {self.count}"
        if before and before._has_external_etcd != self._has_external_etcd:
            yield "it cannot change between stacked and external etcd"
        surge = self.strategy.max_surge
        if isinstance(surge, int) and (surge > 1 or (surge == 0 and self.count < 3)):
            yield "its maxSurge must be 1, or else 0 with at least 3 machines"

    @property
    def _has_external_etcd(self) -> bool:
        return bool(lookup(self.spec, (_CONFIG, CLUSTER, "etcd", "external")))

    def _rolls_only_for(self, section: str, before: Self) -> bool:
        fields = [cause.field for cause, effect in self.changes(before) if effect == Effect.ROLLOUT]
        return bool(fields) and all(field.startswith(f"{_CONFIG}.{section}") for field in fields)
