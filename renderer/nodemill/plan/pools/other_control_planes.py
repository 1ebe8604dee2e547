"""The control planes of RKE2, k3s, Talos and k0s. Each compares a few fields of its spec as they are written."""

from collections.abc import Iterator
from typing import Self

from nodemill.common.trees import Map, without
from nodemill.objects import kinds
from nodemill.plan.budget import Strategy
from nodemill.plan.differences import Difference
from nodemill.plan.model import Effect
from nodemill.plan.pools.control_plane import ControlPlane


class RKE2ControlPlane(ControlPlane):
    kind = kinds.RKE2_CONTROL_PLANE
    _for_new_machines = ("manifestsConfigMapReference", "registrationAddress")
    compared = (
        *("serverConfig", "agentConfig", "privateRegistriesConfig"),
        *("files", "preRKE2Commands", "postRKE2Commands", "gzipUserData"),
        *_for_new_machines,
    )

    def effect_of(self, difference: Difference) -> Effect:
        is_for_new = difference.path[0] in self._for_new_machines
        return Effect.NEW_MACHINES_ONLY if is_for_new else super().effect_of(difference)

    def refusals(self, before: Self | None) -> Iterator[str]:
        if self.count < 1:
            yield "it needs at least one machine"


class KThreesControlPlane(ControlPlane):
    kind = kinds.K3S_CONTROL_PLANE
    compared = ("kthreesConfigSpec",)

    @property
    def configuration(self) -> Map:
        return dict(without(super().configuration, ("kthreesConfigSpec", "version")))


class TalosControlPlane(ControlPlane):
    kind = kinds.TALOS_CONTROL_PLANE
    compared = ("controlPlaneConfig",)

    @property
    def configuration(self) -> Map:
        return dict(without(super().configuration, ("controlPlaneConfig", "init")))


class K0sControlPlane(ControlPlane):
    kind = kinds.K0S_CONTROL_PLANE
    compared = ("k0sConfigSpec",)

    @property
    def version(self) -> str | None:
        return (super().version or "").removesuffix("+k0s.0") or None

    @property
    def strategy(self) -> Strategy:
        deletes_first = self.spec.get("updateStrategy") == "RecreateDeleteFirst" and self.count >= 3
        return Strategy(1, 0) if deletes_first else Strategy(0, 1)

    def effect_of(self, difference: Difference) -> Effect:
        match difference.path:
            case ("version",) if self.spec.get("updateStrategy") in (None, "InPlace"):
                return Effect.IN_PLACE
            case ("k0sConfigSpec", "k0s", "spec", "api" | "storage", *_):
                return Effect.UNKNOWN  # machines from older releases of k0smotron are replaced, and others are not
            case ("k0sConfigSpec", "k0s", "spec", "network", "controlPlaneLoadBalancing", *_):
                return Effect.NEW_MACHINES_ONLY
            case ("k0sConfigSpec", "k0s", *_):
                return Effect.IN_PLACE
        return super().effect_of(difference)

    def refusals(self, before: Self | None) -> Iterator[str]:
        return self.skipped_minor(before)
