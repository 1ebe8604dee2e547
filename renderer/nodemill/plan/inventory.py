"""A set of objects, whichever tool made them, sorted into node groups and the rest."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace

from nodemill.builders.kubeadm import build as kubeadm
from nodemill.builders.openstack import build as openstack
from nodemill.common.trees import Map, lookup
from nodemill.objects.clusterapi import (
    BOOTSTRAP_TEMPLATE_NAME,
    MACHINE_TEMPLATE_NAME,
    MAX_SIZE,
    MIN_SIZE,
    selects,
)
from nodemill.objects.metadata import (
    GROUP_LABEL,
    NODE_GROUP,
    annotations_of,
    labels_of,
    node_group_of,
    prefix_of,
    release_of,
)
from nodemill.objects.reference import Identity
from nodemill.objects.vnodes import CLOUD_INIT_NAME

ROOT_KINDS = ("MachineDeployment", "VNodeGroup")


@dataclass
class GroupObjects:
    """A MachineDeployment or a VNodeGroup, and the objects that go with it."""

    root: Map
    parts: list[Map] = field(default_factory=list)
    running: int | None = None  # how many machines it has in a cluster

    @property
    def objects(self) -> tuple[Map, ...]:
        return (*self.parts, self.root)

    @property
    def has_vnodes(self) -> bool:
        return bool(self.root["kind"] == "VNodeGroup")

    @property
    def driver(self) -> str:
        return str(lookup(self.root, ("spec", "template", "driver"), "clusterapi"))

    @property
    def prefix(self) -> str | None:
        return prefix_of(self.root)

    @property
    def cluster(self) -> str:
        return str(lookup(self.root, ("spec", "clusterName")) or labels_of(self.root).get(f"{self.prefix}/cluster", ""))

    @property
    def name(self) -> str:
        return node_group_of(self.root) or str(self.root["metadata"]["name"]).removeprefix(f"{self.cluster}-")

    @property
    def is_autoscaled(self) -> bool:
        return MAX_SIZE in annotations_of(self.root)

    @property
    def count(self) -> int:
        """Its machines. Offline, the safe guess for an autoscaled group is its maximum."""
        if self.is_autoscaled:
            return int(annotations_of(self.root)[MAX_SIZE]) if self.running is None else self.running
        return int(lookup(self.root, ("spec", "replicas"), 1))

    @property
    def least_count(self) -> int:
        return int(annotations_of(self.root).get(MIN_SIZE, self.count)) if self.running is None else self.count

    @property
    def members(self) -> list[Map]:
        return list(lookup(self.root, ("spec", "members"), ()))

    def part(self, kind: str) -> Map:
        """Its object of that kind; empty if the set lacks it."""
        return next((manifest for manifest in self.parts if manifest["kind"] == kind), {})

    def other_labels(self, labels: dict[str, str]) -> dict[str, str]:
        """A Node's labels, but for the one that names this group, which no key sets."""
        return dict(item for item in labels.items() if item != (f"{self.prefix}{NODE_GROUP}", self.name))

    def without(self, kinds: Collection[str]) -> "GroupObjects":
        return replace(self, parts=[manifest for manifest in self.parts if manifest["kind"] not in kinds])


@dataclass
class Inventory:
    groups: dict[Identity, GroupObjects]
    others: dict[Identity, Map]


def take_inventory(manifests: Iterable[Map]) -> Inventory:
    every = {Identity.of(manifest): manifest for manifest in manifests}
    otherwise_named_checks = [
        manifest
        for identity, manifest in every.items()
        if identity.kind == "MachineHealthCheck" and identity._replace(kind="MachineDeployment") not in every
    ]
    groups = {}
    grouped = set()
    for identity, root in every.items():
        if identity.kind in ROOT_KINDS:
            wanted = [Identity(identity.namespace, *part) for part in references(root)]
            parts = [every[part] for part in wanted if part in every]
            if identity.kind == "MachineDeployment" and wanted[-1] not in every:
                related = (check for check in otherwise_named_checks if release_of(check) == release_of(root))
                parts += [check for check in related if selects(check, root)][:1]
            groups[identity] = GroupObjects(root, parts)
            grouped.update([identity, *map(Identity.of, parts)])
    others = {
        identity: manifest
        for identity, manifest in every.items()
        if identity not in grouped and not _is_superseded(manifest)
    }
    return Inventory(groups, others)


def references(root: Map) -> list[tuple[str, str]]:
    name = root["metadata"]["name"]
    if root["kind"] == "MachineDeployment":
        return [
            (openstack.KIND, lookup(root, MACHINE_TEMPLATE_NAME)),
            (kubeadm.KIND, lookup(root, BOOTSTRAP_TEMPLATE_NAME)),
            ("MachineHealthCheck", name),
        ]
    vnodes = [("VNode", member["name"]) for member in lookup(root, ("spec", "members"), ())]
    return [("StaticIPAllocation", name), ("ConfigMap", lookup(root, CLOUD_INIT_NAME)), *vnodes]


def _is_superseded(manifest: Map) -> bool:
    """An old template or VNode, as a dump of a cluster has them. It is no change that they are not rendered."""
    return manifest["kind"] in (openstack.KIND, kubeadm.KIND) or GROUP_LABEL in labels_of(manifest)
