"""Cluster API's MachineDeployment."""

from collections.abc import Iterator, Mapping
from typing import Self

from nodemill.common.trees import Map, lookup
from nodemill.objects import kinds
from nodemill.objects.clusterapi import machine_labels, matches, rollout_after, rollout_strategy, selects
from nodemill.objects.kinds import TEMPLATE_SPEC
from nodemill.objects.manifest import Manifest
from nodemill.objects.metadata import release_of
from nodemill.objects.reference import Reference, references_in
from nodemill.plan.budget import Strategy
from nodemill.plan.pools.pool import ROLLOUT_AFTER, Pool

_DEFAULT_BUDGET = {"maxUnavailable": 0, "maxSurge": 1}  # Cluster API's


class MachineDeployment(Pool):
    kind = kinds.MACHINE_DEPLOYMENT

    @property
    def triggers(self) -> Mapping[str, object]:
        return {**machine_triggers(self.root), ROLLOUT_AFTER: rollout_after(self.root["spec"])}

    @property
    def strategy(self) -> Strategy:
        given = rollout_strategy(self.root)
        budget = _DEFAULT_BUDGET | given.get("rollingUpdate", {})
        return Strategy(budget["maxUnavailable"], budget["maxSurge"], on_delete=given["type"] == "OnDelete")

    @classmethod
    def gather(cls, roots: list[Manifest], objects: Mapping[Reference, Manifest]) -> Iterator[Self]:
        """A health check goes with the MachineDeployment of its own name, or else with those that it selects."""
        checks = {item: manifest for item, manifest in objects.items() if item.kind == kinds.MACHINE_HEALTH_CHECK}
        otherwise_named = [check for item, check in checks.items() if item.sibling(cls.kind) not in objects]
        for pool in super().gather(roots, objects):
            root = pool.root
            selecting = (
                check for check in otherwise_named if release_of(check) == release_of(root) and selects(check, root)
            )
            if check := checks.get(Reference.of(root).sibling(kinds.MACHINE_HEALTH_CHECK)) or next(selecting, None):
                pool.parts.append(check)
            yield pool

    @property
    def data_disks(self) -> dict[str, bool]:
        return {disk["name"]: False for disk in self._server.get("additionalBlockDevices") or ()}

    def notes(self, before: Self) -> Iterator[str]:
        secret = lookup(before._server, ("identityRef", "name"))
        if secret and secret != lookup(self._server, ("identityRef", "name")):
            yield f"Keep the Secret {secret} until the rollout ends: the old machines cannot be deleted without it."

    def refusals(self, before: Self | None) -> Iterator[str]:
        if not matches(self._selector, machine_labels(self.root)):
            yield "its selector does not match the labels of its own template"
        if lookup(self.root, (*TEMPLATE_SPEC, "clusterName")) not in (None, self.cluster):
            yield "its template names another cluster"
        if self.strategy == Strategy(0, 0):
            yield "maxUnavailable and maxSurge cannot both be 0"

    def hazards(self, before: Self) -> Iterator[str]:
        if before.count and not matches(self._selector, machine_labels(before.root)):
            yield (
                "its new selector does not match its machines, so Cluster API would abandon them and create as many "
                "again at once. Keep the old selector, or add a group with a new name and then remove this one"
            )

    @property
    def _server(self) -> Map:
        return lookup(self.part(kinds.OPENSTACK_MACHINE_TEMPLATE), TEMPLATE_SPEC) or {}

    @property
    def _selector(self) -> Map:
        return self.root["spec"].get("selector") or {}


def machine_triggers(owner: Manifest) -> dict[str, object]:
    """What Cluster API's MachineTemplateUpToDate compares between a MachineDeployment and a MachineSet."""
    machine, references = lookup(owner, TEMPLATE_SPEC, {}), references_in(owner)
    return {
        "machineTemplate": references.get("machineTemplate"),
        "bootstrapTemplate": references.get("bootstrapTemplate"),
        "dataSecretName": lookup(machine, ("bootstrap", "dataSecretName")),
        "version": (machine.get("version") or "").removeprefix("v") or None,
        "failureDomain": machine.get("failureDomain") or None,
    }
