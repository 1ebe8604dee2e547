"""A release on the real API server, driven through the command line."""

import json
from pathlib import Path

from nodemill.common.merging import merge
from nodemill.objects.writer import to_yaml
from tests.support.engines import BASE, run_nodemill


class ClusterRelease:
    name = "nodes"

    def __init__(self, cluster, version="v1beta2"):
        self.cluster, self.namespace = cluster, cluster.new_namespace()
        self.create("Cluster", "prod", {"spec": {"paused": False}}, version)

    def kubectl(self, *arguments, **options):
        return self.cluster.kubectl("-n", self.namespace, *arguments, **options)

    def create(self, kind, name, body, version="v1beta2"):
        head = {"apiVersion": f"cluster.x-k8s.io/{version}", "kind": kind, "metadata": {"name": name}}
        self.kubectl("create", "-f", "-", stdin=[merge(head, body)])

    def get(self, resource):
        return self.cluster.get(resource, self.namespace)

    def write(self, groups, **top_level):
        values = merge({**BASE, "clusterName": "prod", "nodeGroups": groups}, top_level)
        Path("values.yaml").write_text(to_yaml(values))

    def arguments(self, command, *rest):
        return [command, self.name, *rest, "-n", self.namespace, "-f", "values.yaml"]

    def run(self, command, *rest):
        return run_nodemill(*self.arguments(command, *rest))

    def apply(self, *flags):
        result = self.run("apply", "--yes", *flags)
        assert result.status == 0, result.out + result.err
        return result

    def plan(self, *flags):
        result = self.run("plan", "--live", "--format", "json", *flags)
        assert result.out, result.err
        return json.loads(result.out)

    def actions(self, *flags):
        return {group["name"]: group["action"] for group in self.plan(*flags)["groups"]}

    def versions(
        self,
        resources="machinedeployments,machinehealthchecks,kubeadmconfigtemplates,openstackmachinetemplates,secrets",
    ):
        """Changes whenever an object does."""
        stored = self.cluster.get_all(resources, self.namespace)
        return {key: item["metadata"]["resourceVersion"] for key, item in stored.items()}

    def machine_spec(self, deployment):
        return self.get("machinedeployments")[deployment]["spec"]["template"]["spec"]

    def add_machine_set(self, deployment, name):
        """As Cluster API would, for the deployment's present templates."""
        spec = self.get("machinedeployments")[deployment]["spec"]
        self.create("MachineSet", name, {"spec": {key: spec[key] for key in ("clusterName", "selector", "template")}})

    def add_machine(self, deployment, machine_set, name):
        spec = self.machine_spec(deployment)
        labels = {"cluster.x-k8s.io/deployment-name": deployment, "cluster.x-k8s.io/set-name": machine_set}
        own = {
            "infrastructureRef": {"kind": "OpenStackMachine", "name": name},
            "bootstrap": {"configRef": {"name": name}},
        }
        self.create("Machine", name, {"metadata": {"labels": labels}, "spec": merge(spec, own)})

    def set_status(self, kind, name, status):
        self.kubectl("patch", kind, name, "--subresource=status", "--type=merge", "-p", json.dumps({"status": status}))
