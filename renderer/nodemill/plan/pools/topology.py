"""The control plane and the workers of a Cluster's `topology`, which Cluster API makes from a ClusterClass."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any, Self

from nodemill.common.trees import Map, lookup
from nodemill.common.versions import minors_between, version_numbers
from nodemill.objects import kinds
from nodemill.objects.clusterapi import rollout_after, rollout_strategy
from nodemill.objects.kinds import kind_of
from nodemill.objects.manifest import Manifest, Metadata
from nodemill.objects.metadata import annotations_of
from nodemill.objects.reference import Reference
from nodemill.plan.budget import Strategy
from nodemill.plan.differences import Difference
from nodemill.plan.model import Effect
from nodemill.plan.pools.pool import ROLLOUT_AFTER, Pool

_CONTROL_PLANE, _MACHINE_POOLS = "controlPlane", "machinePools"
_CLASS_SELECTORS = {"machineDeployments": "machineDeploymentClass", _MACHINE_POOLS: "machinePoolClass"}
_UNCHECKED_VERSION = "unsafe.topology.cluster.x-k8s.io/disable-update-version-check"
_HOLDS = ("topology.cluster.x-k8s.io/defer-upgrade", "topology.cluster.x-k8s.io/hold-upgrade-sequence")


@dataclass
class TopologyMember(Pool):
    """Its root is a stand-in for the Cluster: the member's entry as its spec, with all that reaches that entry."""

    kind = kinds.CLUSTER

    section: str = _CONTROL_PLANE
    checks_version: bool = False
    allows_skips: bool = False

    @classmethod
    def gather(cls, roots: list[Manifest], objects: Mapping[Reference, Manifest]) -> Iterator[Self]:
        for cluster in filter(has_topology, roots):
            topology, blueprint = cluster["spec"]["topology"], objects.get(class_of(cluster))
            members = [(_CONTROL_PLANE, topology.get(_CONTROL_PLANE) or {})]
            members += [(key, item) for key in _CLASS_SELECTORS for item in lookup(topology, ("workers", key)) or ()]
            for section, entry in members:
                yield cls(
                    _stand_in(cluster, entry, _share_of_class(blueprint, section, entry.get("class", ""), objects)),
                    section=section,
                    checks_version=section == _CONTROL_PLANE and _UNCHECKED_VERSION not in annotations_of(cluster),
                    allows_skips=any(lookup(blueprint, ("spec", key)) for key in ("kubernetesVersions", "upgrade")),
                )

    @property
    def triggers(self) -> Mapping[str, object]:
        spec = self.root["spec"]
        fields = ("clusterClass", "class", "failureDomain", "failureDomains", "variables", "definition")
        holds = [name for name in _HOLDS if name in annotations_of(self.root)]
        usual = {"version": self.version, ROLLOUT_AFTER: rollout_after(spec), "holds": holds or None}
        return usual | {name: spec.get(name) for name in fields}

    def effect_of(self, difference: Difference) -> Effect:
        if difference.path[0] == "holds":  # an upgrade may have been waiting for it to go
            return Effect.IN_PLACE if difference.after else Effect.UNKNOWN
        is_open = difference.path[0] in ("variables", "definition") or self.section == _MACHINE_POOLS
        return Effect.UNKNOWN if is_open else super().effect_of(difference)

    def refusals(self, before: Self | None) -> Iterator[str]:
        if not (before and self.checks_version):
            return
        if version_numbers(self.version or "") < version_numbers(before.version or ""):
            yield f"its version cannot go down, from {before.version} to {self.version}"
        elif minors_between(before.version, self.version) > 1 and not self.allows_skips:
            yield f"it skips a minor version, from {before.version} to {self.version}"

    @property
    def strategy(self) -> Strategy:
        given = rollout_strategy(self.root)
        budget = given.get("rollingUpdate", {})
        return Strategy(budget.get("maxUnavailable", 0), budget.get("maxSurge", 1), given["type"] == "OnDelete")

    @property
    def is_control_plane(self) -> bool:
        return self.section == _CONTROL_PLANE

    @property
    def version(self) -> str | None:
        return (self.root["spec"]["version"] or "").removeprefix("v") or None


def has_topology(manifest: Manifest) -> bool:
    return kind_of(manifest) == kinds.CLUSTER and bool(lookup(manifest, ("spec", "topology")))


def class_of(cluster: Manifest) -> Reference:
    topology = cluster["spec"]["topology"]
    given = topology.get("classRef") or {"name": topology.get("class"), "namespace": topology.get("classNamespace")}
    return Reference(kinds.CLUSTER_CLASS, given.get("namespace") or Reference.of(cluster).namespace, given["name"])


def _stand_in(cluster: Manifest, entry: Map, definition: Map | None) -> Manifest:
    topology, (_, namespace, name) = cluster["spec"]["topology"], Reference.of(cluster)
    given = [*(topology.get("variables") or ()), *(lookup(entry, ("variables", "overrides")) or ())]
    variables = {item["name"]: item.get("value") for item in given if _may_use(definition, item["name"])}
    shared = {"clusterName": name, "clusterClass": class_of(cluster).name, "version": topology.get("version")}
    metadata: Metadata = entry.get("metadata") or {}
    return {
        "apiVersion": cluster["apiVersion"],
        "kind": cluster["kind"],
        "metadata": {**metadata, "name": f"{name}-{entry.get('name', 'control-plane')}", "namespace": namespace},
        "spec": {**entry, **shared, "variables": variables, "definition": definition},
    }


def _may_use(definition: Map | None, variable: str) -> bool:
    patches = definition["patches"] if definition else None
    return patches is None or any(patch.get("external") or variable in str(patch) for patch in patches)


def _share_of_class(
    blueprint: Manifest | None, section: str, name: str, objects: Mapping[Reference, Manifest]
) -> Map | None:
    """The parts of a ClusterClass that can reach one member. None if the class is not among the objects."""
    if blueprint is None:
        return None
    spec, namespace = blueprint["spec"], Reference.of(blueprint).namespace
    workers = (item for item in lookup(spec, ("workers", section)) or () if item["class"] == name)
    own = spec.get(_CONTROL_PLANE) if section == _CONTROL_PLANE else next(workers, None)
    templates = [objects.get(Reference(kind_of(link), namespace, link["name"])) for link in _links_in(own)]
    patches = [share for patch in spec.get("patches") or () if (share := _share_of_patch(patch, section, name))]
    specs = {template["kind"]: template.get("spec") for template in templates if template}
    share = {"class": own, "templates": specs, "patches": patches}
    # A variable's default counts wherever a Cluster does not set it.
    return share | {"variables": [item for item in spec.get("variables") or () if _may_use(share, item["name"])]}


def _links_in(tree: Any) -> Iterator[Map]:
    for key, value in tree.items() if isinstance(tree, dict) else ():
        yield from [value] if key in ("ref", "templateRef") else _links_in(value)


def _share_of_patch(patch: Map, section: str, name: str) -> Map | None:
    def reaches(definition: Map) -> bool:
        matched = lookup(definition, ("selector", "matchResources")) or {}
        if section == _CONTROL_PLANE:
            return bool(matched.get(_CONTROL_PLANE))
        return any(fnmatchcase(name, names) for names in lookup(matched, (_CLASS_SELECTORS[section], "names")) or ())

    definitions = list(filter(reaches, patch.get("definitions") or ()))
    return {**patch, "definitions": definitions} if definitions or patch.get("external") else None
