"""Cluster API's KubeadmControlPlane. It holds its bootstrap inline, and compares that with each machine's."""

import json
import re
from collections.abc import Iterator
from typing import Self

from nodemill.common.trees import KeyPath, Map, lookup, without
from nodemill.common.versions import minors_between, version_numbers
from nodemill.objects import kinds
from nodemill.objects.clusterapi import renewal_days
from nodemill.objects.kubeadm import CLUSTER, HEALTH_TIMEOUT, INIT, JOIN, as_join, comparable, stored
from nodemill.objects.metadata import annotations_of, api_version_of
from nodemill.plan.budget import Strategy
from nodemill.plan.differences import Change, differences
from nodemill.plan.model import Effect
from nodemill.plan.pools.control_plane import ControlPlane
from nodemill.plan.spec_rules import certificate_faults, kubeadm_faults, naming_faults

_CONFIG = "kubeadmConfigSpec"
# What PrepareKubeadmConfigsForDiff leaves out.
_NOT_COMPARED: tuple[KeyPath, ...] = (
    (CLUSTER, "controlPlaneEndpoint"),
    (CLUSTER, "dns"),
    (JOIN, "discovery"),
    *((section, "timeouts", HEALTH_TIMEOUT) for section in (INIT, JOIN)),
)
_LOCAL_MODE = (CLUSTER, "featureGates", "ControlPlaneKubeletLocalMode")  # the controller turns it on from 1.31 to 1.35
_SKIP_DNS = "controlplane.cluster.x-k8s.io/skip-coredns"
_OUR_RESOURCES = re.compile(r'"kind":"EncryptionConfiguration".*"resources":(\["[^]]*\])')


class KubeadmControlPlane(ControlPlane):
    kind = kinds.KUBEADM_CONTROL_PLANE
    compared = (_CONFIG,)

    @property
    def configuration(self) -> Map:
        return {_CONFIG: self._compared()}

    @property
    def strategy(self) -> Strategy:
        """Cluster API reads a `maxSurge` in quotes as a number, and a percentage as 0."""
        surge = str(super().strategy.max_surge)
        return Strategy(0, int(surge) if surge.removeprefix("-").isdecimal() else 0)

    def changes(self, before: Self) -> list[Change]:
        spared = (_CONFIG, INIT) if self._first_passes_as_joined(before) else None
        return [
            found.as_change(Effect.IN_PLACE if found.path[:2] == spared else self.effect_of(found))
            for found in differences(before.triggers, {**self.triggers, _CONFIG: self._compared(before)})
        ]

    def count_replaced(self, before: Self) -> int:
        return 1 if self._rolls_only_for(INIT, before) else super().count_replaced(before)

    def notes(self, before: Self) -> Iterator[str]:
        if self._rolls_only_for(INIT, before):
            yield f"Only the machine that started the cluster has an {INIT}. If it is gone already, none is replaced."
        if self._rolls_only_for(JOIN, before):
            yield f"The machine that started the cluster has no {JOIN}. If it is still there, it may stay."
        if {effect for _, effect in self.changes(before)} == {Effect.IN_PLACE} and self._first_passes_as_joined(before):
            yield (
                f"No machine gets the new {INIT}, as the one that started the cluster matches the {JOIN}. "
                "Cluster API 1.11 and earlier replace that machine."
            )
        if (days := renewal_days(self.spec) or 0) > (renewal_days(before.spec) or 0):
            yield f"Any machine whose certificates expire within {days} days is replaced at once."
        if not all(map(before._encrypts, self._encrypted)):
            yield "Until the last old machine is gone, its API server cannot read what the new ones have encrypted."

    def refusals(self, before: Self | None) -> Iterator[str]:
        yield from self.skipped_minor(before)
        if self.count < 1:
            yield "it needs at least one machine"
        elif self.count % 2 == 0 and not self._has_external_etcd:
            yield f"with stacked etcd it needs an odd number of machines, and not {self.count}"
        if self.strategy.max_surge not in ((1,) if self.count < 3 else (0, 1)):
            yield "its maxSurge must be 1, or else 0 with at least 3 machines"
        # Older releases lack some of these rules, so what is there already has evidently passed.
        passed = before._faults() if before else []
        yield from (fault for fault in self._faults(before) if fault not in passed)
        if before:
            yield from self._refused_steps(before)

    def hazards(self, before: Self) -> Iterator[str]:
        if lost := [resource for resource in before._encrypted if not self._encrypts(resource)]:
            yield (
                f"its API servers could not read what they have encrypted ({', '.join(lost)}). To decrypt that, first "
                "give them a configuration of your own that writes with identity and still reads with etcd's key"
            )

    @property
    def _encrypted(self) -> list[str]:
        """The resources that it encrypts with our key. A configuration that we have not written may cover any."""
        files = lookup(self.spec, (_CONFIG, "files")) or ()
        if not any(lookup(file, ("contentFrom", "secret", "name")) == f"{self.cluster}-etcd-key" for file in files):
            return []
        listed = (_OUR_RESOURCES.search(file.get("content") or "") for file in files)
        return next((list(json.loads(found[1])) for found in listed if found), ["*.*"])

    def _encrypts(self, resource: str) -> bool:
        group = resource.partition(".")[2]
        return not {resource, f"*.{group}", "*.*"}.isdisjoint(self._encrypted)

    def _faults(self, before: Self | None = None) -> list[str]:
        config = self._stored(before)
        return [*naming_faults(self.spec), *kubeadm_faults(config), *certificate_faults(self.spec, config)]

    def _refused_steps(self, before: Self) -> Iterator[str]:
        old, new = before._stored(), self._stored(before)
        if before._has_external_etcd != self._has_external_etcd:
            yield "it cannot change between stacked and external etcd"
        for section in (CLUSTER, INIT, JOIN):
            if section in old and section not in new:
                yield f"its {section} cannot be removed or left empty"
        was, now = (lookup(config, (CLUSTER, "dns", "imageTag")) for config in (old, new))
        if was and now and version_numbers(now) < version_numbers(was) and _SKIP_DNS not in annotations_of(self.root):
            yield f"CoreDNS cannot go back from {was} to {now}"

    def _stored(self, before: Self | None = None) -> Map:
        return stored(self.spec.get(_CONFIG), api_version_of(self.root), before._stored() if before else None)

    def _compared(self, before: Self | None = None) -> Map:
        config = self._stored(before)
        is_default = lookup(config, _LOCAL_MODE) and 0 <= minors_between("1.31", self.version) < 5
        for path in (*_NOT_COMPARED, *([_LOCAL_MODE] if is_default else [])):
            config = without(config, path)
        return comparable(config)

    def _first_passes_as_joined(self, before: Self) -> bool:
        """The controller compares the first machine with the init configuration only if it does not match the join."""
        join = without(self._compared(before).get(JOIN, {}), ("caCertPath",))
        return bool(as_join(before._compared().get(INIT, {})) == join)

    @property
    def _has_external_etcd(self) -> bool:
        return bool(lookup(self.spec, (_CONFIG, CLUSTER, "etcd", "external")))

    def _rolls_only_for(self, section: str, before: Self) -> bool:
        fields = [cause.field for cause, effect in self.changes(before) if effect == Effect.ROLLOUT]
        return bool(fields) and all(field.startswith(f"{_CONFIG}.{section}") for field in fields)
