"""Requests to the lab's API server. kubectl takes too long to start for thousands of them."""

import json

import urllib3

_VERSIONS = {
    "ConfigMap Event Namespace Node Pod Secret": "v1",
    "Cluster Machine MachineDeployment MachineHealthCheck MachineSet": "cluster.x-k8s.io/v1beta2",
    "KubeadmConfig KubeadmConfigTemplate": "bootstrap.cluster.x-k8s.io/v1beta2",
    "KubeadmControlPlane": "controlplane.cluster.x-k8s.io/v1beta2",
    "OpenStackCluster OpenStackMachine OpenStackMachineTemplate": "infrastructure.cluster.x-k8s.io/v1beta1",
}
VERSION_OF = {kind: version for kinds, version in _VERSIONS.items() for kind in kinds.split()}


class RefusedError(Exception):
    """A CRD's schema or a webhook refused an object."""


class Api:
    def __init__(self, kubeconfig):
        config = json.loads(kubeconfig.read_text())
        cluster, user = config["clusters"][0]["cluster"], config["users"][0]["user"]
        self._headers = {"Authorization": f"Bearer {user['token']}"}
        # On a busy machine a webhook may time out. Every request here is safe to repeat.
        retries = urllib3.Retry(8, allowed_methods=None, status_forcelist=(429, 500, 503, 504), backoff_factor=0.5)
        self._pool = urllib3.connection_from_url(
            cluster["server"], ca_certs=cluster["certificate-authority"], maxsize=64, retries=retries, timeout=120
        )

    def request(self, method, path, body=None, content_type="application/json"):
        headers = {**self._headers, "Content-Type": content_type}
        text = None if body is None else json.dumps(body, ensure_ascii=False).encode()
        response = self._pool.request(method, path, body=text, headers=headers)
        if response.status in (400, 403, 422):
            raise RefusedError(response.json()["message"])
        assert response.status < 300, f"{method} {path}: {response.data.decode()}"
        return response.json()

    def close(self):
        self._pool.close()


def path_of(kind, namespace="", api_version=""):
    version = api_version or VERSION_OF[kind]
    within = f"/namespaces/{namespace}" if namespace else ""
    return f"/{'apis' if '/' in version else 'api'}/{version}{within}/{kind.lower()}s"
