"""What speaks against writing a release to a cluster."""

from collections.abc import Iterator, Sequence
from http import HTTPStatus

from nodemill.applying.cluster.live_objects import LiveObjects, is_ours
from nodemill.builders.kubeadm import build as kubeadm
from nodemill.builders.openstack import build as openstack
from nodemill.common.errors import BackendError
from nodemill.common.trees import Map, lookup
from nodemill.common.versions import skew
from nodemill.groups.model import NodeGroup, ReleaseSettings
from nodemill.kube.client import Client
from nodemill.kube.transport import ApiError
from nodemill.objects.clusterapi import MACHINE
from nodemill.objects.metadata import is_deleted, release_of
from nodemill.objects.reference import Identity

_NAMES_SHOWN = 5


def ownership_problems(seen: LiveObjects, rendered: Sequence[Map]) -> Iterator[str]:
    for identity in map(Identity.of, rendered):
        if (live := seen.found.get(identity)) is None:
            continue
        subject = f"The {identity.kind} {identity.name}"
        if is_ours(seen.release, live):
            if is_deleted(live) and identity.kind != "VNode":
                yield f"{subject} is being deleted; apply again when it is gone."
        elif owner := release_of(live):
            yield f"{subject} belongs to the release {owner}; rename the group, or adopt it with --group."
        else:
            yield f"{subject} exists and is not this release's; see nodemill adopt --live --take-over."


def missing_pins(seen: LiveObjects, groups: Sequence[NodeGroup]) -> Iterator[str]:
    for group in groups:
        for kind, template in ((openstack.KIND, group.machine), (kubeadm.KIND, group.bootstrap)):
            if template.is_pinned and Identity(seen.release.namespace, kind, template.name) not in seen.found:
                yield f"The pinned {kind} {template.name} does not exist; remove it from pinnedNames of {group.name}."


def control_plane_version(client: Client, release: ReleaseSettings) -> str | None:
    """That of its oldest machine, without `v`; None if it does not say. A missing Cluster is an error."""
    clusters = client.api("Cluster", release.namespace)
    try:
        if (cluster := clusters.get(release.cluster)) is None:
            names = [item["metadata"]["name"] for item in clusters.all()]
            others = f"it has {', '.join(names[:_NAMES_SHOWN])}" if names else "it has none"
            fix = "set clusterName and -n to those of the cluster"
            raise BackendError(f"the namespace {release.namespace} has no Cluster {release.cluster} ({others}); {fix}")
        control_plane = _referred(client, release, lookup(cluster, ("spec", "controlPlaneRef")) or {})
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


def _referred(client: Client, release: ReleaseSettings, reference: Map) -> Map | None:
    group = reference.get("apiGroup") or reference.get("apiVersion", "").rpartition("/")[0]
    api = client.find_api(reference["kind"], release.namespace, f"{group}/") if group else None
    return api.get(reference["name"]) if api else None


def newer_workers(seen: LiveObjects, groups: Sequence[NodeGroup], control_plane: str) -> Iterator[str]:
    """A group that runs its version already is not held up."""
    for group in groups:
        live = seen.found.get(Identity(seen.release.namespace, "MachineDeployment", group.object_name))
        if lookup(live, (*MACHINE, "version")) != f"v{group.version}":
            yield from skew(group.name, group.version, control_plane)
