"""Values for the benchmarks, in the form that nodemill and the openstack-cluster chart both read."""

from ipaddress import IPv4Address

from nodemill.common.trees import Map

# The other chart needs a control plane. Its add-ons and default mirrors are off, so that both do the same work.
PEER_ONLY = {"controlPlane": {"machineFlavor": "m1.small"}, "addons": {"enabled": False}, "registryMirrors": None}


def cluster_api_values(groups: int) -> Map:
    return {
        "kubernetesVersion": "1.34.3",
        "machineImage": "ubuntu-kube-v{{ .Values.kubernetesVersion }}",
        "cloudCredentialsSecretName": "cloud",
        "nodeGroupDefaults": {"machineRootVolume": {"diskSize": 100}},
        "nodeGroups": [_group(index) for index in range(groups)],
    }


def _group(index: int) -> Map:
    """Every group has its own flavor and label, and every fourth is autoscaled."""
    group = {"name": f"group-{index}", "machineFlavor": f"m1.size-{index}", "nodeLabels": {"team": f"team-{index}"}}
    if index % 4 == 3:
        return {**group, "autoscale": True, "machineCountMin": 1, "machineCountMax": 10}
    return {**group, "machineCount": 1 + index % 5}


def vnode_values(groups: int, each: int, is_static: bool = True) -> Map:
    """libvirt groups. With static addresses, no two VNodes have the same spec."""
    first = IPv4Address("10.0.0.1")
    ranges = [f"{first + index * each}-{first + (index + 1) * each - 1}" for index in range(groups)]
    return {
        "machineImage": "ubuntu",
        "nodeGroupDefaults": {"driver": "libvirt", "machineCount": each},
        "nodeGroups": {
            f"group-{index}": {"staticIPs": [ranges[index]] if is_static else []} for index in range(groups)
        },
    }
