"""What a cluster has of one release."""

from collections.abc import Sequence
from dataclasses import dataclass
from http import HTTPStatus

from nodemill.builders.kubeadm import build as kubeadm
from nodemill.builders.openstack import build as openstack
from nodemill.common.trees import Map
from nodemill.groups.model import Fleet, ReleaseSettings
from nodemill.kube.client import Api, Client
from nodemill.kube.transport import ApiError
from nodemill.objects.metadata import NAMESPACE_LABEL, RELEASE_LABEL, labels_of, node_group_of, release_of
from nodemill.objects.reference import Identity
from nodemill.rendering.objects import objects

CLUSTER_API_KINDS = (openstack.KIND, kubeadm.KIND, "MachineDeployment", "MachineHealthCheck")

_VNODE_KINDS = ("StaticIPAllocation", "ConfigMap", "VNode", "VNodeGroup", "Stage")
_SUPPORTING_KINDS = (
    *("ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding", "HyperConverged"),
    *("ServiceAccount", "Role", "RoleBinding", "ClusterRole", "ClusterRoleBinding", "Service", "Deployment"),
)
# Where else we write a kind. An empty name stands for every namespace.
_ELSEWHERE = {"Role": ["kube-system"], "RoleBinding": ["kube-system"], "HyperConverged": [""]}


@dataclass(frozen=True)
class Scope:
    """Where VNodes run straight from the values, all that goes with them is neither written nor looked at."""

    with_vnodes: bool

    @property
    def kinds(self) -> tuple[str, ...]:
        return ("Secret", *CLUSTER_API_KINDS, *_SUPPORTING_KINDS, *(_VNODE_KINDS if self.with_vnodes else ()))

    def covers(self, manifest: Map) -> bool:
        is_for_vnodes = manifest["kind"] in _VNODE_KINDS or (
            manifest["kind"].startswith("ValidatingAdmissionPolicy")
            and manifest["metadata"]["name"].startswith("vnodes-")
        )
        return self.with_vnodes or not is_for_vnodes

    def objects(self, fleet: Fleet) -> list[Map]:
        return list(filter(self.covers, objects(fleet)))


@dataclass(frozen=True)
class LiveObjects:
    release: ReleaseSettings
    found: dict[Identity, Map]  # ours, all that have a name which we render, and all of Cluster API's kinds

    @property
    def ours(self) -> dict[Identity, Map]:
        return {identity: live for identity, live in self.found.items() if is_ours(self.release, live)}

    @property
    def group_names(self) -> frozenset[str]:
        return frozenset(filter(None, map(node_group_of, self.ours.values())))


def is_ours(release: ReleaseSettings, live: Map) -> bool:
    namespace = labels_of(live).get(NAMESPACE_LABEL) or live["metadata"].get("namespace")
    return (namespace, release_of(live)) == (release.namespace, release.name)


def read_live_objects(client: Client, release: ReleaseSettings, rendered: Sequence[Map], scope: Scope) -> LiveObjects:
    """Reads each kind in the version that we write, and also those of which an earlier run may have left some."""
    versions = {manifest["kind"]: manifest["apiVersion"] for manifest in rendered}
    identities = list(map(Identity.of, rendered))
    found: dict[Identity, Map] = {}
    for kind in dict.fromkeys([*versions, *scope.kinds]):
        of_kind = [identity for identity in identities if identity.kind == kind]
        written_in = [identity.namespace or release.namespace for identity in of_kind]
        for namespace in dict.fromkeys([release.namespace, *written_in, *_ELSEWHERE.get(kind, ())]):
            if api := client.find_api(kind, namespace, versions.get(kind, "")):
                names = [item.name for item in of_kind if (item.namespace or release.namespace) == namespace]
                found |= {Identity.of(live): live for live in _read(api, release, names) if scope.covers(live)}
    return LiveObjects(release, found)


def _read(api: Api, release: ReleaseSettings, names: list[str]) -> list[Map]:
    # There may be thousands of ours of these kinds. Of the others, the namespace may have many that are not.
    is_read_whole = api.kind in (*CLUSTER_API_KINDS, "StaticIPAllocation", "VNode", "VNodeGroup")
    try:
        listed = api.all(None if is_read_whole else {RELEASE_LABEL: release.name})
    except ApiError as error:
        if (
            error.status != HTTPStatus.FORBIDDEN
            or names
            or (api.kind == "MachineDeployment" and release.manages_machines)
        ):
            raise
        return []  # we have none to write, and this user cannot have written any
    seen = {live["metadata"]["name"] for live in listed}
    others = () if is_read_whole else (api.get(name) for name in names if name not in seen)
    return [*listed, *filter(None, others)]
