"""A whole cluster from nodemill's values, and what CAPO has made of it in the cloud."""

import tempfile
from base64 import b64decode

import yaml

import nodemill
from tests.labs.cluster_api.namespace import manifest_of
from tests.labs.openstack import connect
from tests.labs.openstack.config import login
from tests.support.engines import write_layers
from tests.support.first_machine import ETCD_KEY

_POLICY = "helm.sh/resource-policy"
_CREDENTIALS = {"clouds": {"openstack": {"region_name": "RegionOne", "auth": login("demo")}}}


class Deployed:
    def __init__(self, lab, *layers):
        """Returns once the first server is ready. It never boots, so Cluster API asks for no second."""
        namespace = lab.new_namespace()
        self.namespace, self.name, self._lab, self._cloud = namespace, namespace.name, lab, connect("demo")
        with tempfile.TemporaryDirectory() as folder:
            values = nodemill.load_values(*write_layers(folder, [*layers, _CREDENTIALS])[1::2])
        self.objects = nodemill.render(values, self.name, namespace.name)
        namespace.apply(manifest_of("Secret", f"{self.name}-etcd-key", stringData={"key": ETCD_KEY}))
        for item in self.objects:
            namespace.apply(item)
        namespace.wait_until(
            lambda: any(item.get("status", {}).get("ready") for item in namespace.all("OpenStackMachine")),
            "the first server is ready",
        )

    def rendered(self, kind):
        (found,) = (item for item in self.objects if item["kind"] == kind)
        return found

    def resources(self):
        """By type. CAPO puts the cluster's name in the name or the description of each."""
        network, compute = self._cloud.network, self._cloud.compute
        listed = {
            "servers": compute.servers(),
            "volumes": self._cloud.block_storage.volumes(),
            "ports": network.ports(),
            "networks": network.networks(),
            "subnets": network.subnets(),
            "routers": network.routers(),
            "security groups": network.security_groups(),
            "floating IPs": network.ips(),
        }
        ours = {
            kind: [item for item in items if self.name in f"{item.name} {item.description}"]
            for kind, items in listed.items()
        }
        return {kind: items for kind, items in ours.items() if items}

    def uninstall(self):
        """As Helm does, which leaves what is marked as kept."""
        gone = [item for item in self.objects if item["metadata"].get("annotations", {}).get(_POLICY) != "keep"]
        self._lab.kubectl("delete", "-f", "-", stdin=gone)

    def delete_cluster(self):
        self.namespace.delete("Cluster", self.name)
        self.namespace.wait_until(lambda: not self.namespace.all("Cluster"), "the Cluster is gone")


def user_data(admin, server):
    """Nova shows it to administrators only."""
    return yaml.safe_load(b64decode(admin.compute.get_server(server.id).user_data))
