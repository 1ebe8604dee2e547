"""The checks before a release is written to a cluster."""

from collections.abc import Iterator, Sequence

from nodemill.applying.cluster.live_objects import LiveObjects, is_ours
from nodemill.applying.cluster.rights import unless_forbidden
from nodemill.applying.cluster.skew import ControlPlaneVersions, skew_errors
from nodemill.common.errors import BackendError
from nodemill.groups.model import Fleet, ReleaseSettings
from nodemill.kube.client import Client
from nodemill.objects import kinds
from nodemill.objects.manifest import Manifest
from nodemill.objects.metadata import is_deleted, release_of
from nodemill.objects.reference import Reference, references_in
from nodemill.plan.model import GroupPlan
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
            yield f"{subject} belongs to the release {owner}; rename the group, or adopt it with --group."
        else:
            yield f"{subject} exists and is not this release's; see nodemill adopt --live --take-over."


def missing_pins(seen: LiveObjects, fleet: Fleet) -> Iterator[str]:
    for template, group in pinned_references(fleet).items():
        if template not in seen.found:
            yield f"The pinned {template} does not exist; remove it from pinnedNames of {group.name}."


def read_cluster(client: Client, release: ReleaseSettings) -> Manifest | None:
    """None if we may not read it. A missing Cluster is an error."""
    clusters = client.api(kinds.CLUSTER, release.namespace)
    with unless_forbidden():
        if cluster := clusters.get(release.cluster):
            return cluster
        names = [item["metadata"]["name"] for item in clusters.all()]
        others = f"it has {', '.join(names[:_NAMES_SHOWN])}" if names else "it has none"
        fix = "set clusterName and -n to those of the cluster"
        raise BackendError(f"the namespace {release.namespace} has no Cluster {release.cluster} ({others}); {fix}")
    return None


def control_plane_versions(client: Client, cluster: Manifest | None) -> ControlPlaneVersions | None:
    reference = references_in(cluster).get("controlPlane") if cluster else None
    with unless_forbidden():
        api = reference and client.find_api(reference.kind, reference.namespace)
        return ControlPlaneVersions.of(cluster, api.get(reference.name) if reference and api else None)
    return None


def version_problems(
    seen: LiveObjects, fleet: Fleet, plans: Sequence[GroupPlan], control_plane: ControlPlaneVersions
) -> Iterator[str]:
    growing = {plan.name for plan in plans if plan.machines.create or plan.machines.replace}
    for group in (group for group in fleet.groups if not group.has_vnodes):
        live = seen.found.get(pool_reference(seen.release, group))
        yield from skew_errors(group, live, group.name in growing, control_plane)


def blocked_groups(seen: LiveObjects, fleet: Fleet, control_plane: ControlPlaneVersions) -> dict[str, str]:
    """By name, each group in which a deleted machine would get no successor, with the reason."""
    return {
        group.name: error
        for group in fleet.groups
        if not group.has_vnodes
        for error in skew_errors(group, seen.found.get(pool_reference(seen.release, group)), True, control_plane)
    }
