"""The checks before a release is written to a cluster."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from nodemill.applying.cluster.control_plane import OwnControlPlane
from nodemill.applying.cluster.live_objects import LiveObjects, is_ours
from nodemill.applying.cluster.rights import unless_forbidden
from nodemill.applying.cluster.skew import ControlPlaneVersions, skew_errors
from nodemill.common.errors import BackendError
from nodemill.groups.model import CONTROL_PLANE, Fleet, NodeGroup
from nodemill.kube.client import Client
from nodemill.objects import kinds
from nodemill.objects.kinds import kind_of
from nodemill.objects.manifest import Manifest
from nodemill.objects.metadata import is_deleted, release_of
from nodemill.objects.reference import Reference, references_in, secrets_in
from nodemill.plan.model import Action, GroupPlan
from nodemill.rendering.objects import pinned_references, pool_reference

_NAMES_SHOWN = 5


def ownership_problems(seen: LiveObjects, rendered: Sequence[Manifest]) -> Iterator[str]:
    for reference in map(Reference.of, rendered):
        if (live := seen.found.get(reference)) is None:
            continue
        subject = f"The {reference}"
        if is_ours(seen.release, live):
            if is_deleted(live) and reference.kind != kinds.VNODE:
                yield f"{subject} is being deleted; apply again when it is gone."
        elif owner := release_of(live):
            is_whole = reference.kind.rendered_for == kinds.Purpose.CLUSTER
            fix = "adopt it with --with-cluster" if is_whole else "rename the group, or adopt it with --group"
            yield f"{subject} belongs to the release {owner}; {fix}."
        else:
            whole = " --with-cluster" if seen.release.has_cluster else ""
            yield f"{subject} exists and is not this release's; see nodemill adopt{whole} --live --take-over."


def missing_pins(seen: LiveObjects, fleet: Fleet) -> Iterator[str]:
    for template, group in pinned_references(fleet).items():
        if template not in seen.found:
            yield f"The pinned {template} does not exist; remove it from pinnedNames of {group.name}."


def missing_secrets(
    client: Client, fleet: Fleet, rendered: Sequence[Manifest], plans: Sequence[GroupPlan]
) -> Iterator[str]:
    """Only a warning, as another tool may be about to make them."""
    growing = (
        plan for plan in plans if plan.driver == "clusterapi" and (plan.machines.create or plan.machines.replace)
    )
    needed = {name for plan in growing for item in plan.after for name in secrets_in(item.get("spec"))}
    own = {item["metadata"]["name"] for item in rendered if kind_of(item) == kinds.SECRET}
    with unless_forbidden():
        for name in sorted(needed - own):
            if client.api(kinds.SECRET, fleet.release.namespace).get(name) is None:
                yield f"The namespace {fleet.release.namespace} has no Secret {name}, and new machines wait for it."


def read_cluster(client: Client, seen: LiveObjects, fleet: Fleet) -> Manifest | None:
    """The Cluster of the fleet's groups, if we may read it. A missing one is an error, unless we are to create it."""
    release = seen.release
    cluster = seen.found.get(Reference(kinds.CLUSTER, release.namespace, release.cluster))
    if not _in_the_cluster(fleet):
        return None
    if cluster or any(group.is_control_plane for group in fleet.groups):
        return cluster
    clusters = client.api(kinds.CLUSTER, release.namespace)
    with unless_forbidden():
        if cluster := clusters.get(release.cluster):
            return cluster
        names = [item["metadata"]["name"] for item in clusters.all()]
        others = f"it has {', '.join(names[:_NAMES_SHOWN])}" if names else "it has none"
        fix = "set clusterName and -n to those of the cluster"
        raise BackendError(f"the namespace {release.namespace} has no Cluster {release.cluster} ({others}); {fix}")
    return None


@dataclass(frozen=True)
class VersionCheck:
    errors: Sequence[str] = ()
    warnings: Sequence[str] = ()
    blocked: Mapping[str, str] = field(default_factory=dict)  # why a deleted machine would get no successor, by group
    control_plane_goes_first: bool = False


def check_versions(
    client: Client, seen: LiveObjects, fleet: Fleet, plans: Sequence[GroupPlan], cluster: Manifest | None
) -> VersionCheck:
    if not (groups := _in_the_cluster(fleet)):
        return VersionCheck()
    planned = {plan.name: plan for plan in plans if plan.action != Action.DELETE}
    own = OwnControlPlane.of(seen, groups[0], planned[CONTROL_PLANE]) if groups[0].is_control_plane else None
    running = _running_versions(client, cluster)
    if not (versions := own.versions if own else running):
        unchecked = f"The control plane of {fleet.release.cluster} shows no version, so the workers' is not checked."
        return VersionCheck(warnings=[unchecked])
    errors = list(own.errors() if own else ())
    blocked: dict[str, str] = {}
    for group in (group for group in groups if not group.is_control_plane):
        live, machines = seen.found.get(pool_reference(seen.release, group)), planned[group.name].machines
        errors += skew_errors(group, live, bool(machines.create or machines.replace), versions)
        for error in skew_errors(group, live, True, running or versions):
            blocked[group.name] = error
    return VersionCheck(errors, (), blocked, bool(own and own.goes_first))


def _in_the_cluster(fleet: Fleet) -> list[NodeGroup]:
    return [group for group in fleet.groups if not group.has_vnodes]


def _running_versions(client: Client, cluster: Manifest | None) -> ControlPlaneVersions | None:
    reference = references_in(cluster).get("controlPlane") if cluster else None
    with unless_forbidden():
        api = reference and client.find_api(reference.kind, reference.namespace)
        return ControlPlaneVersions.of(cluster, api.get(reference.name) if reference and api else None)
    return None
