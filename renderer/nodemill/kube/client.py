"""A cluster's objects as plain maps, by kind."""

from collections.abc import Iterator
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any, cast
from urllib.parse import quote

from nodemill.common.errors import BackendError
from nodemill.common.trees import Map
from nodemill.kube.kubeconfig import Access
from nodemill.kube.transport import ApiError, Transport
from nodemill.objects import kinds
from nodemill.objects.kinds import Kind, kind_of
from nodemill.objects.manifest import Manifest

MANAGER = "nodemill"
PAGE_SIZE = 500

_CLUSTER_API = "install Cluster API with its OpenStack provider, or pass the management cluster's --context"
_OUR_CRDS = "run nodemill crds | kubectl apply --server-side -f -"
# What to do in a cluster that lacks an API group.
_HOW_TO_INSTALL = {
    kinds.ADMISSION_API: "use Kubernetes 1.30 or later",
    kinds.CLUSTER_API: _CLUSTER_API,
    kinds.BOOTSTRAP_API: _CLUSTER_API,
    kinds.CONTROL_PLANE_API: _CLUSTER_API,
    kinds.INFRASTRUCTURE_API: _CLUSTER_API,
    kinds.VNODE_API: _OUR_CRDS,
    kinds.GPU_JOB.group: _OUR_CRDS,
    kinds.HYPERCONVERGED.group: "install the HyperConverged Cluster Operator, or set side to management",
    kinds.KWOK_STAGE.group: "install kwok, or set drivers.kwok.stages to false",
}
_VERSION_KEYS = {
    kinds.CLUSTER_API: "apiVersions.clusterAPI",
    kinds.BOOTSTRAP_API: "apiVersions.clusterAPI",
    kinds.INFRASTRUCTURE_API: "apiVersions.openstack",
}


@dataclass(frozen=True)
class Api:
    """The objects of one kind, in one namespace or in all."""

    transport: Transport
    api_version: str
    kind: Kind
    path: str

    def get(self, name: str) -> Manifest | None:
        return cast(Manifest | None, _unless_absent(self.transport, "GET", self._path_of(name)))

    def all(self, labels: dict[str, str] | None = None, fields: str = "") -> list[Manifest]:
        return self.listing(labels, fields)[0]

    def listing(self, labels: dict[str, str] | None = None, fields: str = "") -> tuple[list[Manifest], str]:
        """The objects, and the version from which to watch them."""
        items: list[Manifest] = []
        query: Map = {"labelSelector": _selector(labels), "fieldSelector": fields, "limit": PAGE_SIZE, "continue": ""}
        while True:
            try:
                page = self.transport.request("GET", self.path, **query)
            except ApiError as error:
                if error.status != HTTPStatus.GONE or not query["continue"]:
                    raise
                items, query["continue"] = [], ""  # the snapshot that we were paging through has expired
                continue
            items += map(self._typed, page["items"] or ())
            query["continue"] = page["metadata"].get("continue")
            if not query["continue"]:
                return items, page["metadata"]["resourceVersion"]

    def watch(self, version: str, labels: dict[str, str] | None = None) -> Iterator[Map]:
        query = {"labelSelector": _selector(labels), "resourceVersion": version, "allowWatchBookmarks": "true"}
        return self.transport.stream(self.path, **query)

    def apply(self, manifest: Manifest, force: bool = False, dry_run: bool = False, manager: str = MANAGER) -> Manifest:
        stored = self.transport.request(
            "PATCH",
            self._path_of(manifest["metadata"]["name"]),
            manifest,
            "application/apply-patch+yaml",
            fieldManager=manager,
            fieldValidation="Strict",
            force=force and "true",
            dryRun=dry_run and "All",
        )
        return cast(Manifest, stored)

    def create(self, manifest: Manifest) -> Manifest:
        return cast(Manifest, self.transport.request("POST", self.path, self._typed(manifest), fieldManager=MANAGER))

    def patch(
        self, name: str, changes: Map, subresource: str = "", manager: str = MANAGER, dry_run: bool = False
    ) -> Manifest | None:
        """A merge patch, which a resourceVersion in it makes conditional. None if the object is gone."""
        path = f"{self._path_of(name)}/{subresource}".removesuffix("/")
        options = {"fieldManager": manager, **({"dryRun": "All", "fieldValidation": "Strict"} if dry_run else {})}
        stored = _unless_absent(self.transport, "PATCH", path, changes, "application/merge-patch+json", **options)
        return cast(Manifest | None, stored)

    def delete(self, live: Manifest) -> None:
        """Deletes this very object, and not one that has taken its name since."""
        options = {"preconditions": {"uid": live["metadata"]["uid"]}, "propagationPolicy": "Background"}
        try:
            self.transport.request("DELETE", self._path_of(live["metadata"]["name"]), options)
        except ApiError as error:
            if error.status not in (HTTPStatus.NOT_FOUND, HTTPStatus.CONFLICT):
                raise

    def delete_named(self, name: str) -> None:
        """For an object that we may not read."""
        _unless_absent(self.transport, "DELETE", self._path_of(name))

    def _typed(self, manifest: Manifest) -> Manifest:
        return {"apiVersion": self.api_version, "kind": self.kind.name, **manifest}

    def _path_of(self, name: str) -> str:
        return f"{self.path}/{quote(name, safe='')}"


class Client:
    def __init__(self, access: Access) -> None:
        self.transport = Transport(access)
        self._discovered: dict[str, Map] = {}

    def api(self, kind: Kind, namespace: str = "", api_version: str = "") -> Api:
        """In the cluster's preferred version, unless one is given."""
        if api := self.find_api(kind, namespace, api_version):
            return api
        group = kind.group
        served = [version.rpartition("/")[2] for version in self._versions(group) if self._resource(version, kind)]
        if not served:
            fix = _HOW_TO_INSTALL.get(group, "install it")
            raise BackendError(f"the cluster has no CRD for {kind} of {group}; {fix}")
        fix = f"set {_VERSION_KEYS[group]}" if group in _VERSION_KEYS else "upgrade it"
        raise BackendError(f"the cluster serves {kind} as {' and '.join(served)}, not as {api_version}; {fix}")

    def api_of(self, manifest: Manifest) -> Api:
        return self.api(kind_of(manifest), manifest["metadata"].get("namespace", ""), manifest["apiVersion"])

    def find_api(self, kind: Kind, namespace: str = "", api_version: str = "") -> Api | None:
        for version in [api_version] if api_version else self._versions(kind.group):
            if resource := self._resource(version, kind):
                within = f"/namespaces/{quote(namespace, safe='')}" if namespace and resource["namespaced"] else ""
                return Api(self.transport, version, kind, f"{_root(version)}{within}/{resource['name']}")
        return None

    def all(self, kind: Kind, namespace: str, labels: dict[str, str] | None = None) -> list[Manifest]:
        """A cluster that lacks the kind has none of it."""
        api = self.find_api(kind, namespace)
        return api.all(labels) if api else []

    def rediscover(self) -> None:
        self._discovered = {}

    def _versions(self, group: str) -> list[str]:
        if not group:
            return ["v1"]
        return [entry["groupVersion"] for entry in self._discover(f"/apis/{group}").get("versions", ())]

    def _resource(self, api_version: str, kind: Kind) -> Map | None:
        resources = self._discover(_root(api_version)).get("resources", ())
        return next((entry for entry in resources if entry["kind"] == kind.name and "/" not in entry["name"]), None)

    def _discover(self, path: str) -> Map:
        if (answer := self._discovered.get(path)) is None:
            answer = self._discovered[path] = _unless_absent(self.transport, "GET", path) or {}
        return answer


def _root(api_version: str) -> str:
    return f"/apis/{api_version}" if "/" in api_version else f"/api/{api_version}"


def _selector(labels: dict[str, str] | None) -> str:
    return ",".join(f"{label}={value}" for label, value in (labels or {}).items())


def _unless_absent(
    transport: Transport,
    method: str,
    path: str,
    body: object = None,
    content_type: str = "application/json",
    **options: Any,
) -> Map | None:
    try:
        return transport.request(method, path, body, content_type, **options)
    except ApiError as error:
        if error.status == HTTPStatus.NOT_FOUND:
            return None
        raise
