"""One test case's namespace in the lab."""

from tests.labs.cluster_api.api import VERSION_OF, path_of
from tools.control_plane import wait_until

_APPLY = "application/apply-patch+yaml"
_CONTROL_PLANE = "node-role.kubernetes.io/control-plane"
_ENDPOINT = {"controlPlaneEndpoint": {"host": "127.0.0.1", "port": 1}}  # nothing listens there


def manifest_of(kind, name, **body):
    return {"apiVersion": VERSION_OF[kind], "kind": kind, "metadata": {"name": name}, **body}


def _reference(kind, name):
    return {"apiGroup": VERSION_OF[kind].partition("/")[0], "kind": kind, "name": name}


class Namespace:
    def __init__(self, api, name):
        self._api, self.name = api, name
        api.request("PATCH", f"{path_of('Namespace')}/{name}?fieldManager=lab", manifest_of("Namespace", name), _APPLY)

    def put_node(self, name, provider_id, is_ready, is_control_plane=False):
        """Nodes have no namespace, so it goes into the name."""
        name = f"{self.name}-{name}"
        path = f"{path_of('Node')}/{name}"
        conditions = [{"type": "Ready", "status": str(is_ready)}]
        conditions += [{"type": f"{kind}Pressure", "status": "False"} for kind in ("Memory", "Disk", "PID")]
        node = manifest_of("Node", name, spec={"providerID": provider_id})
        if is_control_plane:
            node["metadata"]["labels"] = {_CONTROL_PLANE: ""}
            node["spec"]["taints"] = [{"key": _CONTROL_PLANE, "effect": "NoSchedule"}]
        self._api.request("PATCH", f"{path}?fieldManager=lab", node, _APPLY)
        self._api.request(
            "PATCH", f"{path}/status", {"status": {"conditions": conditions}}, "application/merge-patch+json"
        )

    def neighbour(self, name):
        return Namespace(self._api, name)

    def apply(self, manifest):
        """Server-side and by force, as Flux does. Raises RefusedError."""
        path = f"{path_of(manifest['kind'], self.name, manifest['apiVersion'])}/{manifest['metadata']['name']}"
        return self._api.request(
            "PATCH", f"{path}?fieldManager=lab&force=true&fieldValidation=Strict", manifest, _APPLY
        )

    def patch(self, kind, name, changes, subresource=""):
        path = f"{path_of(kind, self.name)}/{name}/{subresource}".removesuffix("/")
        return self._api.request("PATCH", f"{path}?fieldManager=lab-patch", changes, "application/merge-patch+json")

    def delete(self, kind, name):
        self._api.request("DELETE", f"{path_of(kind, self.name)}/{name}")

    def get(self, kind, name):
        return self._api.request("GET", f"{path_of(kind, self.name)}/{name}")

    def all(self, kind):
        return self._api.request("GET", path_of(kind, self.name))["items"]

    def wait_until(self, condition, what):
        # A controller looks at an object at most once a second.
        return wait_until(condition, f"{what} in {self.name}", seconds=300, pause=1)

    def reconciled(self, kind, name):
        """The object, once its controller has acted on its present spec without an error."""

        def if_observed():
            live = self.get(kind, name)
            return live.get("status", {}).get("observedGeneration") == live["metadata"]["generation"] and live

        return self.wait_until(if_observed, f"the {kind} {name} is reconciled")

    def add_cluster(self, name, control_plane=None):
        """A Cluster whose infrastructure is ready.

        `control_plane` names its KubeadmControlPlane. Until that is up, the preflight checks let no MachineSet create
        a Machine.
        """
        identity = {"name": "cloud", "cloudName": "openstack"}
        self.apply(manifest_of("OpenStackCluster", name, spec={"identityRef": identity, **_ENDPOINT}))
        spec = {"infrastructureRef": _reference("OpenStackCluster", name)}
        if control_plane:
            spec["controlPlaneRef"] = _reference("KubeadmControlPlane", control_plane)
        self.apply(manifest_of("Cluster", name, spec=spec))
        self.provision(name)

    def provision(self, name):
        """Does to a cluster what CAPO would."""
        self.patch("OpenStackCluster", name, {"spec": _ENDPOINT})
        ready = {"ready": True, "initialization": {"provisioned": True}}
        self.patch("OpenStackCluster", name, {"status": ready}, "status")

        def is_provisioned():
            return (
                self.get("Cluster", name).get("status", {}).get("initialization", {}).get("infrastructureProvisioned")
            )

        self.wait_until(is_provisioned, f"the Cluster {name} is provisioned")


class DeploymentsOnlyNamespace(Namespace):
    def add_cluster(self, name, control_plane=None):
        """A MachineDeployment needs it only to exist."""
        self.apply(manifest_of("Cluster", name, spec={"infrastructureRef": _reference("OpenStackCluster", name)}))
