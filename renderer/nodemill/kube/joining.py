"""What a machine needs for `kubeadm join`: the cluster's address and CA, and a token of its own."""

from base64 import b64decode

from nodemill.common.checksums import canonical_json
from nodemill.common.errors import BackendError, InputError, Problem
from nodemill.common.merging import compact
from nodemill.common.trees import Map, lookup
from nodemill.common.versions import version_numbers
from nodemill.kube.client import Client
from nodemill.kube.kubeconfig import Access
from nodemill.objects import kinds

_JOIN_PATH, _DISCOVERY_PATH = "/run/kubeadm/join.yaml", "/run/kubeadm/discovery.conf"


def access_in_secret(client: Client, namespace: str, name: str) -> Access:
    def read() -> bytes:
        data = lookup(client.api(kinds.SECRET, namespace).get(name), ("data",)) or {}
        if not (encoded := data.get("value") or data.get("kubeconfig")):
            message = f"the namespace {namespace} has no Secret {name} with the key value or kubeconfig"
            raise InputError(Problem(message, key="join.kubeconfigSecret"))
        return b64decode(encoded)

    return Access(f"the Secret {name}", read=read)


def server_version(client: Client) -> str:
    return str(client.transport.request("GET", "/version")["gitVersion"]).removeprefix("v")


def cluster_id(client: Client) -> str:
    """The UID of `cluster-info`, which every kubeadm cluster has and anyone may read. Empty if there is none."""
    return str(lookup(client.api(kinds.CONFIG_MAP, "kube-public").get("cluster-info"), ("metadata", "uid"), ""))


def cluster_info(client: Client) -> str:
    """A kubeconfig with the server's address as Nodes see it, its CA, and no credentials."""
    if not (
        kubeconfig := lookup(client.api(kinds.CONFIG_MAP, "kube-public").get("cluster-info"), ("data", "kubeconfig"))
    ):
        raise BackendError("the cluster to join has no ConfigMap kube-public/cluster-info, which kubeadm init makes")
    return str(kubeconfig)


def join_files(client: Client, node: str, version: str, given: Map, token: str) -> list[Map]:
    """For cloud-init to write."""
    contents = {_DISCOVERY_PATH: cluster_info(client)}
    contents[_JOIN_PATH] = canonical_json(_join_configuration(node, version, given, token))
    return [
        {"path": path, "content": text, "owner": "root:root", "permissions": "0600"} for path, text in contents.items()
    ]


def _join_configuration(node: str, version: str, given: Map, token: str) -> Map:
    """The Node takes the machine's name, as that is how we find it."""
    registration = {**given.get("nodeRegistration", {}), "name": node}
    is_v1beta4 = not version or version_numbers(version) >= [1, 31]
    if is_v1beta4:
        args = registration.get("kubeletExtraArgs", {})
        registration["kubeletExtraArgs"] = [{"name": name, "value": value} for name, value in args.items()]
    return {
        **given,
        "apiVersion": f"kubeadm.k8s.io/{'v1beta4' if is_v1beta4 else 'v1beta3'}",
        "kind": "JoinConfiguration",
        "nodeRegistration": compact(registration),
        "discovery": {"file": {"kubeConfigPath": _DISCOVERY_PATH}, "tlsBootstrapToken": token},
    }
