"""Machines that become Ready without a server. This plays the cloud and the kubelet, and the lab is its own workload cluster."""

import base64

from tests.labs.cluster_api.namespace import manifest_of

_LONG_AGO = "2020-01-01T00:00:00Z"


def start_workload_cluster(lab, namespace, name):
    """For a Cluster that has no control plane."""
    secret = manifest_of("Secret", f"{name}-kubeconfig")
    secret["metadata"]["labels"] = {"cluster.x-k8s.io/cluster-name": name}
    config = lab.kubectl("config", "view", "--flatten", "--raw")
    namespace.apply({**secret, "data": {"value": base64.b64encode(config.encode()).decode()}})
    initialized = {
        "type": "ControlPlaneInitialized",
        "status": "True",
        "reason": "Lab",
        "message": "",
        "lastTransitionTime": _LONG_AGO,
    }

    def is_initialized():
        conditions = namespace.get("Cluster", name)["status"].get("conditions", [])
        if ("ControlPlaneInitialized", "True") in ((item["type"], item["status"]) for item in conditions):
            return True
        others = [item for item in conditions if item["type"] != initialized["type"]]
        status = {"initialization": {"controlPlaneInitialized": True}, "conditions": [*others, initialized]}
        namespace.patch("Cluster", name, {"status": status}, "status")
        return False

    namespace.wait_until(is_initialized, "the control plane counts as initialized")


def boot_machines(namespace):
    """Those that have not booted yet."""
    machines = {item["metadata"]["name"] for item in namespace.all("Machine")}
    for server in namespace.all("OpenStackMachine"):
        if (name := server["metadata"]["name"]) in machines and "providerID" not in server["spec"]:
            set_node(namespace, name, is_ready=True)
            data = {"dataSecretName": "unused", "initialization": {"dataSecretCreated": True}}
            namespace.patch("KubeadmConfig", name, {"status": data}, "status")
            ready = {"ready": True, "initialization": {"provisioned": True}}
            namespace.patch("OpenStackMachine", name, {"status": ready}, "status")
            namespace.patch("OpenStackMachine", name, {"spec": {"providerID": _provider_id(namespace, name)}})


def set_node(namespace, machine, is_ready):
    namespace.put_node(machine, _provider_id(namespace, machine), is_ready)


def _provider_id(namespace, machine):
    return f"openstack:///{namespace.name}-{machine}"
