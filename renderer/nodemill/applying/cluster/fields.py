"""Where a live object differs from what we render, and who manages each of its fields."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import reduce
from typing import Any, cast

from nodemill.common.assets import TABLES
from nodemill.common.merging import merge
from nodemill.common.trees import KeyPath, Map, format_key, lookup, nested
from nodemill.groups.labels import route_of
from nodemill.kube.client import MANAGER
from nodemill.objects import kinds
from nodemill.objects.clusterapi import MACHINE_LABELS, MAX_SIZE, MIN_SIZE, is_autoscaled
from nodemill.objects.kinds import TEMPLATE_SPEC, Kind, Purpose, kind_of
from nodemill.objects.kubeadm import comparable
from nodemill.objects.manifest import Manifest
from nodemill.objects.metadata import KEPT, NO_HEALTH_CHECK, PINNED_ANNOTATION, api_version_of
from nodemill.objects.policy import BUDGET, REVISION
from nodemill.objects.reference import Reference
from nodemill.plan.pools import POOL_TYPES
from nodemill.values.layers import overlay
from nodemill.values.schema import copied_keys

REPLICAS = ("spec", "replicas")

_DEPLOYERS = ("argocd-controller", "helm", "helm-controller", "kustomize-controller")
_KUBEADM = ("spec", "kubeadmConfigSpec")
# What each kind has only if the values ask for it. CAPO fills in the controlPlaneEndpoint, so that always stays.
_OPTIONAL: dict[Kind, list[KeyPath]] = {
    kinds.MACHINE_DEPLOYMENT: [
        (*TEMPLATE_SPEC, "failureDomain"),
        ("spec", "remediation", "maxInFlight"),
        ("spec", "strategy", "remediation"),
        *(path for paths in copied_keys(kinds.MACHINE_DEPLOYMENT.name).values() for path in paths),
    ],
    kinds.KUBEADM_CONTROL_PLANE: [("spec", "rolloutBefore"), ("spec", "rollout", "before")],
    kinds.OPENSTACK_CLUSTER: [
        ("spec", *field.split("."))
        for field in (
            *("externalNetwork", "disableExternalNetwork", "network", "subnets", "managedSubnets"),
            *("controlPlaneAvailabilityZones", "controlPlaneOmitAvailabilityZone", "managedSecurityGroups"),
            *(f"managedSecurityGroups.{nodes}NodesSecurityGroupRules" for nodes in ("controlPlane", "worker")),
            *("apiServerLoadBalancer", "apiServerLoadBalancer.allowedCIDRs", "apiServerLoadBalancer.provider"),
            *("apiServer.managedLoadBalancer.allowedCIDRs", "apiServerFloatingIP", "apiServerFixedIP"),
        )
    ],
}
_OF_THE_AUTOSCALER = (MIN_SIZE, MAX_SIZE, *TABLES["capacityAnnotations"].values())
_OPTIONAL_ANNOTATIONS = (*KEPT, *_OF_THE_AUTOSCALER, PINNED_ANNOTATION, REVISION, BUDGET)


@dataclass(frozen=True)
class Change:
    """An object to write."""

    rendered: Manifest
    live: Manifest | None = None
    paths: tuple[KeyPath, ...] = ()  # where the two differ

    @property
    def reference(self) -> Reference:
        return Reference.of(self.rendered)

    @property
    def held_by_others(self) -> dict[KeyPath, list[str]]:
        """The differing fields that others manage, with their names."""
        managed = managers(self.live)
        found = {
            path: [
                name for name, fields in managed if _covers(fields, path) and not self.may_take(format_key(path), name)
            ]
            for path in self.paths
        }
        return {path: names for path, names in found.items() if names}

    @property
    def drift(self) -> dict[KeyPath, list[str]]:
        """Fields that were changed by hand. If Helm, Argo CD or Flux manages one, the values changed instead."""
        return {path: names for path, names in self.held_by_others.items() if set(names).isdisjoint(_DEPLOYERS)}

    def may_take(self, key: str, manager: str) -> bool:
        """Whether we may overwrite a field. Setting a count takes `replicas` back from the autoscaler."""
        was_autoscaled = self.live is not None and is_autoscaled(self.live)
        return manager.startswith(MANAGER) or (was_autoscaled and key == format_key(REPLICAS))

    @property
    def patch(self) -> Map | None:
        """All differences as one merge patch, if server-side apply would not make them.

        That removes a field, or an entry of a list, only where we are its one manager.
        """
        shared = [fields for name, fields in managers(self.live) if name != MANAGER]
        ours = applied_paths(self.live)
        if not any(
            isinstance(lookup(self.rendered, path), list | None)
            and lookup(self.live, path) is not None
            and (not any(own[: len(path)] == path for own in ours) or any(_covers(fields, path) for fields in shared))
            for path in self.paths
        ):
            return None
        return self._differing(self.rendered)

    @property
    def before(self) -> Manifest:
        """The live object without the fields that others have added, and that stay."""
        return cast(Manifest, merge(dict(self.rendered), self._differing(self.live), null_removes=True))

    def _differing(self, side: Manifest | None) -> Map:
        innermost_first = sorted(self.paths, key=len, reverse=True)
        return reduce(overlay, (nested(path, lookup(side, path)) for path in innermost_first), {})


def change_of(rendered: Manifest, live: Manifest | None) -> Change | None:
    """None if applying would change nothing. It takes no request, so read access is enough for a plan."""
    if live is None:
        return Change(rendered)
    dropped = [path for path in applied_paths(live) if path != REPLICAS]
    dropped += [path for path in _optional_paths(live) if lookup(live, path) is not False]
    if kind_of(live) == kinds.KUBEADM_CONTROL_PLANE:
        dropped += _extra_paths(lookup(rendered, _KUBEADM), lookup(live, _KUBEADM), _KUBEADM)
    is_built_in = "." not in (group := kind_of(rendered).group) or group.endswith(".k8s.io")
    paths = [
        *(path for path in _differences(rendered, live, (), is_built_in) if not _is_converted(rendered, live, path)),
        *(path for path in dropped if lookup(rendered, path) is None and lookup(live, path) not in (None, {})),
    ]
    if kind_of(live) == kinds.KUBEADM_CONTROL_PLANE and _kubeadm_config(rendered) == _kubeadm_config(live):
        paths = [path for path in paths if path[: len(_KUBEADM)] != _KUBEADM]
    return Change(rendered, live, tuple(dict.fromkeys(paths))) if paths else None


def _kubeadm_config(control_plane: Manifest) -> Map:
    """Without the defaults that a server adds or drops."""
    return comparable(lookup(control_plane, _KUBEADM), api_version_of(control_plane))


def _extra_paths(rendered: Any, live: Any, path: KeyPath) -> Iterator[KeyPath]:
    """The outermost fields that only the live side has. A map that is left empty would be refused."""
    if rendered is None:
        yield path
    elif isinstance(rendered, dict) and isinstance(live, dict):
        for key, value in live.items():
            yield from _extra_paths(rendered.get(key), value, (*path, key))


def _is_converted(rendered: Manifest, live: Manifest, path: KeyPath) -> bool:
    """A server that stores a newer API version gives references in that version, and drops what it has no place for."""
    ours, theirs = lookup(rendered, path), lookup(live, path)
    if format_key(path).endswith("Ref.apiVersion"):
        return str(ours).partition("/")[0] == str(theirs).partition("/")[0] and ours < theirs
    return path == (*TEMPLATE_SPEC, "useExperimentalRetryJoin") and theirs is None


def _optional_paths(live: Manifest) -> Iterator[KeyPath]:
    """Fields that have to go when the values leave them out, whoever set them."""
    if kind_of(live) in POOL_TYPES:
        yield from (("metadata", "annotations", key) for key in _OPTIONAL_ANNOTATIONS)
    yield from _OPTIONAL.get(kind_of(live), ())
    for labels in (MACHINE_LABELS, ("spec", "machineTemplate", "metadata", "labels")):
        if kind_of(live).rendered_for in (Purpose.CLUSTER_API, Purpose.CLUSTER):
            ours = (key for key in lookup(live, labels, ()) if route_of(key) == "synced" or key == NO_HEALTH_CHECK)
            yield from ((*labels, key) for key in ours)
    if kind_of(live) in (kinds.MACHINE_HEALTH_CHECK, kinds.VNODE_GROUP):
        yield from (path for path in _fields_in(live["spec"], ("spec",)) if path[-1] != "namespace")


def _fields_in(tree: Map, path: KeyPath) -> Iterator[KeyPath]:
    for key, value in tree.items():
        yield from _fields_in(value, (*path, key)) if isinstance(value, dict) else [(*path, key)]


def _differences(rendered: Any, live: Any, path: KeyPath, has_defaults_in_lists: bool) -> Iterator[KeyPath]:
    """What the server has added to a map is no difference. A list counts as one field."""
    if isinstance(rendered, dict) and isinstance(live, dict):
        for key, value in rendered.items():
            yield from _differences(value, live.get(key), (*path, key), has_defaults_in_lists)
    elif has_defaults_in_lists and isinstance(rendered, list) and isinstance(live, list) and len(rendered) == len(live):
        if any(True for pair in zip(rendered, live, strict=True) for _ in _differences(*pair, path, True)):
            yield path
    elif rendered != live and (rendered or live is not None or not isinstance(rendered, list)):
        yield path


def managers(live: Manifest | None) -> list[tuple[str, Map]]:
    return [(entry["manager"], entry.get("fieldsV1", {})) for entry in lookup(live, ("metadata", "managedFields"), ())]


def applied_paths(live: Manifest | None) -> list[KeyPath]:
    """The fields of our last apply."""
    entries = lookup(live, ("metadata", "managedFields"), ())
    ours = (entry for entry in entries if (entry["manager"], entry["operation"]) == (MANAGER, "Apply"))
    return [path for entry in ours for path in _leaves(entry.get("fieldsV1", {}), ())]


def dropped_paths(live: Manifest, kept: Manifest) -> list[KeyPath]:
    """The fields of a spec that `kept` lacks, although a manager of its other fields has set them."""
    stored, spec = live.get("spec", {}), kept.get("spec", {})
    shared = list(_fields_in(spec, ("spec",)))
    authors = [fields for _, fields in managers(live) if any(_covers(fields, path) for path in shared)]
    lacking = _differences(stored, spec, ("spec",), has_defaults_in_lists=False)
    return [path for path in lacking if any(_covers(fields, path) for fields in authors)]


def _leaves(fields: Map, path: KeyPath) -> Iterator[KeyPath]:
    inner = [key for key in fields if key.startswith("f:")]
    for key in inner:
        yield from _leaves(fields[key], (*path, key.removeprefix("f:")))
    if path and not inner:
        yield path


def _covers(fields: Map, path: KeyPath) -> bool:
    for depth, step in enumerate(path):
        if f"f:{step}" not in fields:
            return depth > 0 and not fields  # an atomic map is managed as a whole
        fields = fields[f"f:{step}"]
    return True


def disowned(fields: Map, manifest: Mapping[str, Any]) -> Map:
    """A manager's set of fields, without those that the manifest has."""
    remaining = {}
    for key, inner in fields.items():
        value = manifest.get(key.removeprefix("f:")) if key.startswith("f:") else None
        if value is None:
            remaining[key] = inner
        elif isinstance(value, dict) and (rest := disowned(inner, value)).keys() - {"."}:
            remaining[key] = rest
    return remaining
