"""Cluster API's MachineDeployment."""

from collections.abc import Iterator, Mapping
from typing import Self

from nodemill.common.trees import Map, lookup
from nodemill.objects import kinds
from nodemill.objects.clusterapi import (
    CLUSTER_LABEL,
    MACHINE_LABELS,
    machine_labels,
    matches,
    rollout_after,
    rollout_strategy,
    selects,
)
from nodemill.objects.kinds import TEMPLATE_SPEC
from nodemill.objects.manifest import Manifest
from nodemill.objects.metadata import release_of
from nodemill.objects.policy import is_scheduled
from nodemill.objects.reference import Reference, references_in
from nodemill.plan.budget import Strategy
from nodemill.plan.pools.pool import ROLLOUT_AFTER, Pool
from nodemill.plan.spec_rules import naming_faults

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
        on_delete = given["type"] == "OnDelete"
        return Strategy(budget["maxUnavailable"], budget["maxSurge"], on_delete, is_scheduled(self.root))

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
        # The label with its name is on its Machines, but is not added to its template.
        if not matches(self._selector, {**(lookup(self.root, MACHINE_LABELS) or {}), CLUSTER_LABEL: self.cluster}):
            yield "its selector does not match the labels of its own template"
        if lookup(self.root, (*TEMPLATE_SPEC, "clusterName")) not in (None, self.cluster):
            yield "its template names another cluster"
        bootstrap = lookup(self.root, (*TEMPLATE_SPEC, "bootstrap")) or {}
        if not bootstrap.get("configRef") and bootstrap.get("dataSecretName") is None:
            yield "its bootstrap has neither a configRef nor a dataSecretName"
        if not (before and any(naming_faults(before.root["spec"]))):  # older releases accept any name
            yield from naming_faults(self.root["spec"])
        yield from self._budget_faults()

    def hazards(self, before: Self) -> Iterator[str]:
        if any(
            (item["operator"], len(item.get("values", ()))) != ("In", 1)
            for item in self._selector.get("matchExpressions") or ()
        ):
            yield "Cluster API stops managing a group whose selector has any expression but In with one value"
        if before.count and not matches(self._selector, machine_labels(before.root)):
            yield (
                "its new selector does not match its machines, so Cluster API would abandon them and create as many "
                "again at once. Keep the old selector, or add a group with a new name and then remove this one"
            )

    def _budget_faults(self) -> Iterator[str]:
        given = rollout_strategy(self.root)
        budget = ({} if given["type"] == "OnDelete" else _DEFAULT_BUDGET) | given.get("rollingUpdate", {})
        limits = {name: budget.get(name) for name in _DEFAULT_BUDGET}
        if set(limits.values()) == {0}:
            yield "maxUnavailable and maxSurge cannot both be 0"
        for name, limit in limits.items():
            if isinstance(limit, str) and not limit.endswith("%"):
                yield f"its {name} is in quotes, but is no percentage"

    @property
    def _server(self) -> Map:
        return lookup(self.part(kinds.OPENSTACK_MACHINE_TEMPLATE), TEMPLATE_SPEC) or {}

    @property
    def _selector(self) -> Map:
        """As the webhook leaves it, which always writes the cluster's label."""
        given = self.root["spec"].get("selector") or {}
        return {**given, "matchLabels": {**(given.get("matchLabels") or {}), CLUSTER_LABEL: self.cluster}}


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
