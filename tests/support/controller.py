"""A release whose VNodes the controller runs, as a process with what its Deployment would give it."""

import os
import subprocess
import sys
import urllib.request
from pathlib import Path

from nodemill.common.assets import CHART
from nodemill.common.merging import merge
from nodemill.common.trees import lookup
from nodemill.kube.client import Client
from nodemill.kube.kubeconfig import Access
from nodemill.objects import kinds
from nodemill.objects.writer import to_yaml
from tests.support.release import ClusterRelease
from tools.control_plane import free_ports, wait_until

KWOK = {"driver": "kwok", "machineCount": 3}
# kwok plays the kubelet for the tests' pods too.
POD_STAGES = [
    {
        "apiVersion": "kwok.x-k8s.io/v1alpha1",
        "kind": "Stage",
        "metadata": {"name": "pod-runs"},
        "spec": {
            "resourceRef": {"apiGroup": "v1", "kind": "Pod"},
            "selector": {"matchExpressions": [{"key": ".status.phase", "operator": "In", "values": ["Pending"]}]},
            "steps": [
                {
                    "patch": {
                        "subresource": "status",
                        "root": "status",
                        "template": "{phase: Running, conditions: [{type: Ready, status: 'True'}]}",
                    }
                }
            ],
        },
    }
]


class ControlledRelease(ClusterRelease):
    def __init__(self, cluster):
        self.cluster, self.namespace = cluster, cluster.new_namespace()
        self.name = self.namespace.replace("test-", "r")  # Nodes have no namespace
        self.client = Client(Access(str(cluster.kubeconfig)))
        (self.port,) = free_ports(1)
        self.processes = []

    def write(self, groups, **top_level):
        controller = {"enabled": True, "image": "nodemill", "port": self.port}
        values = {"kubernetesVersion": "1.34.3", "controller": controller, "nodeGroups": groups}
        Path("values.yaml").write_text(to_yaml(merge(values, top_level)))

    def helm(self, version="helm4"):
        def attempt():
            result = self.cluster.try_helm(
                version, "upgrade", "--install", self.name, CHART, "-n", self.namespace, "-f", "values.yaml"
            )
            assert result.status == 0 or "paramKind" in result.err, result.err
            return result.status == 0

        wait_until(attempt, "the address policy is ready")

    def start_controller(self, *more, program=lambda kubeconfig: [sys.executable, "-m", "nodemill"]):
        (deployment,) = self.all("Deployment")
        pod = deployment["spec"]["template"]["spec"]
        arguments = [argument.replace("$(POD_IP)", "127.0.0.1") for argument in pod["containers"][0]["args"]]
        kubeconfig = self.cluster.kubeconfig_for(self.namespace, pod["serviceAccountName"])
        environment = {**os.environ, "KUBECONFIG": str(kubeconfig)}
        with open("controller.log", "a") as log:
            self.processes.append(
                subprocess.Popen([*program(kubeconfig), *arguments, *more], env=environment, stderr=log)
            )
        return self.processes[-1]

    def run_groups(self, groups, **top_level):
        """Installs them with Helm, and waits until the controller has settled them."""
        self.write(groups, **top_level)
        self.helm()
        self.start_controller()
        for group in groups:
            self.wait_for(group)

    def stop_controllers(self, was_never_forbidden=True):
        """Gives their log."""
        for process in self.processes:
            process.terminate()
        statuses = [process.wait() for process in self.processes]
        log = Path("controller.log").read_text() if self.processes else ""
        print(log)
        assert "Traceback" not in log
        assert "is forbidden: User" not in log or not was_never_forbidden  # its rights are enough
        assert 1 not in statuses
        self.processes.clear()
        return log

    def http(self, path):
        with urllib.request.urlopen(f"http://127.0.0.1:{self.port}{path}", timeout=10) as response:
            return response.read().decode()

    def all(self, kind):
        return self.client.all(kinds.find(kind), self.namespace)

    def nodes(self):
        return {
            node["metadata"]["name"]: node
            for node in self.client.all(kinds.NODE, "", {"virt.dev/namespace": self.namespace})
        }

    def uids(self):
        return {name: node["metadata"]["uid"] for name, node in self.nodes().items()}

    def condition(self, name, kind="VNodeGroup"):
        """Its Ready condition, once that is about the present spec."""
        live = self.client.api(kinds.find(kind), self.namespace).get(name)
        found = lookup(live, ("status", "conditions", 0), {})
        return found if live and found.get("observedGeneration") in (None, live["metadata"]["generation"]) else {}

    def wait_for(self, group, reason="Settled", message="", watching=lambda: None):
        def has_come():
            watching()
            found = self.condition(f"{self.name}-{group}")
            return found.get("reason") == reason and message in found.get("message", "")

        wait_until(has_come, f"{group} is {reason} {message}", 240)

    def run_pod(self, name, node):
        """With a budget that allows no disruption."""
        pod = {"nodeName": node, "containers": [{"name": "a", "image": "a"}]}
        wait_until(lambda: self.all("ServiceAccount"), "pods can be made")
        self.client.api(kinds.POD, self.namespace).create(
            {"metadata": {"name": name, "labels": {"app": name}}, "spec": pod}
        )
        self.kubectl("create", "pdb", name, f"--selector=app={name}", "--min-available=1")
        self.kubectl("wait", "pdb", name, "--for=jsonpath={.status.currentHealthy}=1", "--timeout=60s")

    def create_all(self, *objects):
        self.cluster.apply(objects, "-n", self.namespace, "--server-side")


def is_available(node):
    conditions = {item["type"]: item["status"] for item in node["status"].get("conditions", ())}
    return conditions.get("Ready") == "True" and not node["spec"].get("unschedulable")
