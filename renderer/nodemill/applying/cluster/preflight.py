"""The checks before a release is written to a cluster."""

from collections.abc import Iterator, Sequence
from http import HTTPStatus

from nodemill.applying.cluster.live_objects import LiveObjects, is_ours
from nodemill.common.errors import BackendError
from nodemill.common.trees import lookup
from nodemill.common.versions import skew
from nodemill.groups.model import Fleet, NodeGroup, ReleaseSettings
from nodemill.kube.client import Client
from nodemill.kube.transport import ApiError
from nodemill.objects import kinds
from nodemill.objects.kinds import TEMPLATE_SPEC
from nodemill.objects.manifest import Manifest
from nodemill.objects.metadata import is_deleted, release_of
from nodemill.objects.reference import Reference, references_in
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


def control_plane_version(client: Client, release: ReleaseSettings) -> str | None:
    """The version of its oldest machine, without `v`. None if it is unknown. A missing Cluster is an error."""
    clusters = client.api(kinds.CLUSTER, release.namespace)
    try:
        if (cluster := clusters.get(release.cluster)) is None:
            names = [item["metadata"]["name"] for item in clusters.all()]
            others = f"it has {', '.join(names[:_NAMES_SHOWN])}" if names else "it has none"
            fix = "set clusterName and -n to those of the cluster"
            raise BackendError(f"the namespace {release.namespace} has no Cluster {release.cluster} ({others}); {fix}")
        control_plane = _control_plane(client, cluster)
    except ApiError as error:
        if error.status != HTTPStatus.FORBIDDEN:
            raise
        return None
    versions = (
        lookup(control_plane, ("status", "version")),
        lookup(control_plane, ("spec", "version")),
        lookup(cluster, ("spec", "topology", "version")),
    )
    return next((str(version).removeprefix("v") for version in versions if version), None)


def _control_plane(client: Client, cluster: Manifest) -> Manifest | None:
    reference = references_in(cluster).get("controlPlane")
    api = reference and client.find_api(reference.kind, reference.namespace)
    return api.get(reference.name) if reference and api else None


def newer_workers(seen: LiveObjects, groups: Sequence[NodeGroup], control_plane: str) -> Iterator[str]:
    """Errors for groups that would move to a version newer than the control plane's."""
    for group in groups:
        live = seen.found.get(pool_reference(seen.release, group))
        if lookup(live, (*TEMPLATE_SPEC, "version")) != f"v{group.version}":
            yield from skew(group.name, group.version, control_plane)
