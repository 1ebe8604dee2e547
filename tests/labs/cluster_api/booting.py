"""Machines that become Ready without a server. This plays the cloud and the kubelet, and the lab is its own workload cluster."""

import base64

from tests.labs.cluster_api.namespace import manifest_of

_LONG_AGO = "2020-01-01T00:00:00Z"


def start_workload_cluster(lab, namespace, name):
    """For a Cluster that has no control plane."""
    _add_kubeconfig(lab, namespace, name)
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


def prepare_control_plane(lab, namespace, name):
    """So that a KubeadmControlPlane can become ready. It needs an external etcd, which its controller never asks."""
    _add_kubeconfig(lab, namespace, name)
    certificates = lab.kubeconfig.parent / "certs"
    pair = {f"tls.{suffix}": (certificates / f"tls.{suffix}").read_text() for suffix in ("crt", "key")}
    _add_secret(namespace, name, "etcd", {"tls.crt": pair["tls.crt"]})
    for purpose in ("apiserver-etcd-client", "ca", "proxy", "sa"):
        _add_secret(namespace, name, purpose, pair)
    settings = {"ClusterConfiguration": "apiVersion: kubeadm.k8s.io/v1beta4\nkind: ClusterConfiguration\n"}
    namespace.neighbour("kube-system").apply(manifest_of("ConfigMap", "kubeadm-config", data=settings))


def _add_kubeconfig(lab, namespace, cluster):
    _add_secret(namespace, cluster, "kubeconfig", {"value": lab.kubectl("config", "view", "--flatten", "--raw")})


def _add_secret(namespace, cluster, purpose, files):
    secret = manifest_of("Secret", f"{cluster}-{purpose}")
    secret["metadata"]["labels"] = {"cluster.x-k8s.io/cluster-name": cluster}
    namespace.apply({**secret, "data": {key: base64.b64encode(text.encode()).decode() for key, text in files.items()}})


def _start_components(namespace, machine):
    """The static Pods by which a control plane judges its machine."""
    node, system = f"{namespace.name}-{machine}", namespace.neighbour("kube-system")
    for component in ("kube-apiserver", "kube-controller-manager", "kube-scheduler"):
        pod = manifest_of(
            "Pod", f"{component}-{node}", spec={"nodeName": node, "containers": [{"name": "a", "image": "a"}]}
        )
        pod["metadata"]["annotations"] = {"kubernetes.io/config.mirror": "static"}
        pod["metadata"]["labels"] = {"tier": "control-plane", "component": component}
        system.apply(pod)
        status = {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}
        system.patch("Pod", pod["metadata"]["name"], {"status": status}, "status")
    # Or the controller would ask the machine's API server for it.
    expiry = {"machine.cluster.x-k8s.io/certificates-expiry": "2999-01-01T00:00:00Z"}
    namespace.patch("KubeadmConfig", machine, {"metadata": {"annotations": expiry}})


def boot_machines(namespace):
    """Those that have not booted yet."""
    machines = {item["metadata"]["name"]: item["metadata"]["labels"] for item in namespace.all("Machine")}
    for server in namespace.all("OpenStackMachine"):
        if (name := server["metadata"]["name"]) in machines and "providerID" not in server["spec"]:
            is_control_plane = "cluster.x-k8s.io/control-plane" in machines[name]
            if is_control_plane:
                _start_components(namespace, name)
            namespace.put_node(name, _provider_id(namespace, name), is_ready=True, is_control_plane=is_control_plane)
            data = {"dataSecretName": "unused", "initialization": {"dataSecretCreated": True}}
            namespace.patch("KubeadmConfig", name, {"status": data}, "status")
            ready = {"ready": True, "initialization": {"provisioned": True}}
            namespace.patch("OpenStackMachine", name, {"status": ready}, "status")
            namespace.patch("OpenStackMachine", name, {"spec": {"providerID": _provider_id(namespace, name)}})


def set_node(namespace, machine, is_ready):
    namespace.put_node(machine, _provider_id(namespace, machine), is_ready)


def _provider_id(namespace, machine):
    return f"openstack:///{namespace.name}-{machine}"
