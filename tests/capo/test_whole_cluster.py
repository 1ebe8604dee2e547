"""CAPO's own controllers make a cluster from our objects on the OpenStack lab, as far as its first server, and delete it."""

import pytest
import yaml

from tests.capo.deployed import Deployed, user_data
from tests.labs.capo import running_capo
from tests.labs.cluster_api import skip_unless_possible
from tests.labs.openstack import connect
from tests.support.first_machine import ETCD_KEY

pytestmark = pytest.mark.capo

VALUES = """
cluster: {enabled: true}
kubernetesVersion: 1.34.3
machineImage: kube-{{ .Values.kubernetesVersion }}
machineMetadata: {owner: platform}
clusterNetworking:
  internalNetwork: {nodeCidr: 192.168.8.0/22, dnsNameservers: [192.0.2.53, 192.0.2.54]}
  controlPlaneNodesSecurityGroupRules:
    - {name: metrics, direction: ingress, etherType: IPv4, protocol: tcp, portRangeMin: 2381, portRangeMax: 2391, remoteManagedGroups: [worker]}
  workerNodesSecurityGroupRules:
    - {name: web, direction: ingress, etherType: IPv4, protocol: tcp, portRangeMin: 80, portRangeMax: 80, remoteIPPrefix: 192.0.2.0/24}
apiServer: {enableLoadBalancer: false}
etcd:
  encryption: {enabled: true}
  blockDevice: {size: 2}
authWebhook: k8s-keystone-auth
controlPlane:
  machineFlavor: medium
  machineMetadata: {role: control-plane}
  machineRootVolume: {diskSize: 3}
nodeGroups:
  web: {machineFlavor: small, machineCount: 1}
"""
ISOLATED = {
    "clusterNetworking": {"disableExternalNetwork": True},
    "apiServer": {"associateFloatingIP": False, "fixedIP": "192.168.8.5"},
}


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    skip_unless_possible()
    with running_capo(tmp_path_factory.mktemp("capo")) as started:
        yield started


@pytest.fixture(scope="module")
def admin(lab):
    admin = connect("admin")
    for name, cpus in (("small", 1), ("medium", 2)):
        admin.compute.create_flavor(name=name, vcpus=cpus, ram=128, disk=1)
    for name in ("kube-1.33.5", "kube-1.34.3"):
        fields = {"name": name, "disk_format": "raw", "container_format": "bare", "visibility": "public"}
        path = f"/images/{admin.image.post('/images', json=fields).json()['id']}/file"
        admin.image.put(path, data=b"image", headers={"Content-Type": "application/octet-stream"})
    return admin


@pytest.fixture(scope="module")
def external(admin):
    """One of two, so that CAPO cannot find it without our ID."""
    for name, cidr in (("other", "203.0.113.0/24"), ("public", "198.51.100.0/24")):
        network = admin.network.create_network(name=name, is_router_external=True)
        admin.network.create_subnet(network_id=network.id, cidr=cidr, ip_version=4)
    return network


@pytest.fixture(scope="module")
def deploy(lab, external):
    """With the external network, unless there are other values."""
    public = {"clusterNetworking": {"externalNetworkId": external.id}}
    return lambda more=public: Deployed(lab, VALUES, more)


@pytest.fixture(scope="module")
def cluster(deploy):
    return deploy()


@pytest.fixture(scope="module")
def made(cluster):
    return cluster.resources()


def endpoint_of(cluster):
    return cluster.namespace.get("Cluster", cluster.name)["spec"]["controlPlaneEndpoint"]


def test_the_network_has_our_range_and_name_servers(made):
    (network,), (subnet,), (port,) = made["networks"], made["subnets"], made["ports"]
    assert (subnet.cidr, subnet.dns_nameservers) == ("192.168.8.0/22", ["192.0.2.53", "192.0.2.54"])
    assert subnet.network_id == port.network_id == network.id
    assert port.device_id == made["servers"][0].id


def test_the_endpoint_is_a_floating_ip_on_the_first_server(cluster, made, external):
    (router,), (address,), (port,) = made["routers"], made["floating IPs"], made["ports"]
    assert router.external_gateway_info["network_id"] == address.floating_network_id == external.id
    assert address.port_id == port.id
    assert endpoint_of(cluster) == {"host": address.floating_ip_address, "port": 6443}


def test_the_security_groups_have_our_rules(made):
    control_plane, worker = sorted(made["security groups"], key=lambda group: group.name)

    def rules(group):
        fields = ("direction", "protocol", "port_range_min", "port_range_max", "remote_group_id", "remote_ip_prefix")
        return {tuple(rule[field] for field in fields) for rule in group.security_group_rules}

    assert ("ingress", "tcp", 2381, 2391, worker.id, None) in rules(control_plane) - rules(worker)
    assert ("ingress", "tcp", 80, 80, None, "192.0.2.0/24") in rules(worker) - rules(control_plane)
    assert ("ingress", None, None, None, control_plane.id, None) in rules(worker)  # allowAllInClusterTraffic
    assert made["ports"][0].security_group_ids == [control_plane.id]


def test_the_first_server_has_our_flavor_image_metadata_and_disks(made):
    (server,), (etcd, root) = made["servers"], sorted(made["volumes"], key=lambda volume: volume.name)
    assert (server.status, server.flavor.original_name) == ("ACTIVE", "medium")
    assert server.metadata == {"owner": "platform", "role": "control-plane"}
    assert (root.volume_image_metadata["image_name"], root.size, etcd.size) == ("kube-1.34.3", 3, 2)
    attachments = connect("demo").compute.volume_attachments(server)
    assert {item.volume_id: item.tag for item in attachments} == {root.id: None, etcd.id: "etcd"}


def test_its_user_data_has_our_files_commands_and_flags(cluster, made, admin):
    spec = cluster.rendered("KubeadmControlPlane")["spec"]["kubeadmConfigSpec"]
    data = user_data(admin, made["servers"][0])
    files = {file["path"]: file["content"] for file in data["write_files"]}

    assert {file["path"]: file.get("content", f"{ETCD_KEY}\n") for file in spec["files"]}.items() <= files.items()
    (init,) = (command for command in data["runcmd"] if command.startswith("kubeadm init"))
    assert data["runcmd"] == [*spec["preKubeadmCommands"], init, *spec["postKubeadmCommands"]]
    assert (data["fs_setup"], data["mounts"]) == (spec["diskSetup"]["filesystems"], spec["mounts"])
    # As our command does.
    joined = files["/run/kubeadm/kubeadm.yaml"] + files["/run/kubeadm/kube-proxy-configuration.yaml"]
    documents = {document["kind"]: document for document in yaml.safe_load_all(joined)}
    assert list(documents) == ["ClusterConfiguration", "InitConfiguration", "KubeProxyConfiguration"]
    assert documents["ClusterConfiguration"]["apiServer"] == spec["clusterConfiguration"]["apiServer"]


def test_after_an_uninstall_deleting_the_cluster_leaves_nothing_in_the_cloud(deploy):
    cluster = deploy()
    # CAPO deletes the floating IP only if Nova has heard of it.
    cluster.namespace.wait_until(
        lambda: endpoint_of(cluster)["host"] in str(cluster.resources()["servers"][0].addresses),
        "Nova lists the floating IP",
    )
    cluster.uninstall()
    assert cluster.resources().keys() >= {"servers", "volumes", "networks", "routers", "floating IPs"}
    cluster.delete_cluster()
    assert cluster.resources() == {}
    secret = cluster.rendered("Secret")
    assert cluster.namespace.get("Secret", secret["metadata"]["name"])["data"] == secret["data"]


def test_without_an_external_network_the_endpoint_is_our_fixed_ip(deploy):
    cluster = deploy(ISOLATED)
    assert endpoint_of(cluster) == {"host": "192.168.8.5", "port": 6443}
    assert cluster.resources().keys() == {"servers", "volumes", "ports", "networks", "subnets", "security groups"}
    cluster.delete_cluster()
    assert cluster.resources() == {}
