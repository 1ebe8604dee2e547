"""What a cluster has of one release."""

from collections.abc import Sequence
from dataclasses import dataclass
from http import HTTPStatus

from nodemill.groups.model import Fleet, ReleaseSettings
from nodemill.kube.client import Api, Client
from nodemill.kube.transport import ApiError
from nodemill.objects import kinds
from nodemill.objects.kinds import Kind, Purpose, kind_of
from nodemill.objects.manifest import Manifest
from nodemill.objects.metadata import NAMESPACE_LABEL, RELEASE_LABEL, labels_of, node_group_of, release_of
from nodemill.objects.reference import Reference
from nodemill.rendering.objects import objects


@dataclass(frozen=True)
class Scope:
    """Which objects we manage. When `apply` runs VNodes itself, their objects are neither written nor read."""

    with_vnodes: bool

    @property
    def managed_kinds(self) -> list[Kind]:
        return kinds.rendered_for(*(purpose for purpose in Purpose if self.with_vnodes or purpose != Purpose.VNODES))

    def covers(self, manifest: Manifest) -> bool:
        kind, _, name = Reference.of(manifest)
        is_for_vnodes = kind.rendered_for == Purpose.VNODES or (
            kind.group == kinds.ADMISSION_API and name.startswith("vnodes-")
        )
        return self.with_vnodes or not is_for_vnodes

    def objects(self, fleet: Fleet) -> list[Manifest]:
        return list(filter(self.covers, objects(fleet)))


@dataclass(frozen=True)
class LiveObjects:
    release: ReleaseSettings
    found: dict[Reference, Manifest]  # ours, all that have a name which we render, and all of Cluster API's kinds

    @property
    def ours(self) -> dict[Reference, Manifest]:
        return {reference: live for reference, live in self.found.items() if is_ours(self.release, live)}

    @property
    def group_names(self) -> frozenset[str]:
        return frozenset(filter(None, map(node_group_of, self.ours.values())))


def is_ours(release: ReleaseSettings, live: Manifest) -> bool:
    namespace = labels_of(live).get(NAMESPACE_LABEL) or live["metadata"].get("namespace")
    return (namespace, release_of(live)) == (release.namespace, release.name)


def read_live_objects(
    client: Client, release: ReleaseSettings, rendered: Sequence[Manifest], scope: Scope
) -> LiveObjects:
    """Reads each kind in the version that we write, and also those of which an earlier run may have left some."""
    versions = {kind_of(manifest): manifest["apiVersion"] for manifest in rendered}
    references = list(map(Reference.of, rendered))
    found: dict[Reference, Manifest] = {}
    for kind in dict.fromkeys([*versions, *scope.managed_kinds]):
        of_kind = [reference for reference in references if reference.kind == kind]
        written_in = [reference.namespace or release.namespace for reference in of_kind]
        for namespace in dict.fromkeys([release.namespace, *written_in, *kind.also_in]):
            if api := client.find_api(kind, namespace, versions.get(kind, "")):
                names = [item.name for item in of_kind if (item.namespace or release.namespace) == namespace]
                found |= {Reference.of(live): live for live in _read(api, release, names) if scope.covers(live)}
    return LiveObjects(release, found)


def _read(api: Api, release: ReleaseSettings, names: list[str]) -> list[Manifest]:
    # One listing finds thousands of groups. Other kinds are listed by label, as a namespace may have many Secrets.
    is_read_whole = api.kind.group.endswith((kinds.CLUSTER_API, kinds.VNODE_API))
    try:
        listed = api.all(None if is_read_whole else {RELEASE_LABEL: release.name})
    except ApiError as error:
        if (
            error.status != HTTPStatus.FORBIDDEN
            or names
            or (api.kind == kinds.MACHINE_DEPLOYMENT and release.manages_machines)
        ):
            raise
        return []  # we have none to write, and this user cannot have written any
    seen = {live["metadata"]["name"] for live in listed}
    others = () if is_read_whole else (api.get(name) for name in names if name not in seen)
    return [*listed, *filter(None, others)]
