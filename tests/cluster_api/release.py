"""Deploys rendered groups to the lab, and reads from their MachineSets what Cluster API makes of a change."""

import copy
from dataclasses import dataclass

from tests.cluster_api.edits import merged
from tests.labs.cluster_api.namespace import manifest_of
from tests.support.engines import BASE, group_of, one_group

_MAX_SIZE = "cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size"


def web(**keys):
    return merged(BASE, one_group(**keys))


@dataclass(frozen=True)
class GroupState:
    """What the controllers want for one MachineDeployment."""

    group: str
    replicas: int
    machine_sets: dict[str, int]  # the replicas of each, by name

    @property
    def machines(self):
        return sum(self.machine_sets.values())


class Release:
    def __init__(self, namespace):
        self.namespace = namespace
        self._clusters, self._objects, self._revision = set(), [], 0

    def add_cluster(self, name, creates_machines=False):
        """Machines are costly, and MachineSets create none while their control plane is missing."""
        if name not in self._clusters:
            self.namespace.add_cluster(name, control_plane=None if creates_machines else "absent")
            self._clusters.add(name)

    def add_foreign_template(self, kind, name):
        """As the tool that made an adopted group left it."""
        spec = {"flavor": "old", "image": {"filter": {"name": "old"}}} if "OpenStack" in kind else {"verbosity": 1}
        self.namespace.apply(manifest_of(kind, name, spec={"template": {"spec": spec}}))

    def deploy(self, objects):
        """And deletes the groups that are not among them. Raises RefusedError."""
        self._revision += 1
        deployments = [copy.deepcopy(item) for item in objects if item["kind"] == "MachineDeployment"]
        for deployment in deployments:
            self.add_cluster(deployment["spec"]["clusterName"])
        for item in objects:
            if item["kind"] != "MachineDeployment" and item not in self._objects:
                self.namespace.apply(item)
        for deployment in deployments:
            # A new generation makes the controller look, and say so, even if only other objects have changed.
            deployment["spec"]["template"]["metadata"].setdefault("annotations", {})["revision"] = str(self._revision)
            self.namespace.apply(deployment)
        self._objects, gone = objects, _deployment_names(self._objects) - _deployment_names(objects)
        for name in gone:
            self.namespace.delete("MachineDeployment", name)
        if gone:
            self.namespace.wait_until(lambda: not gone & self._machine_sets().keys(), "their MachineSets are deleted")

    def resume_and_fill(self):
        """A plan tells what a paused group does once resumed, and counts an autoscaled group at its maximum."""
        for live in self._staying("MachineDeployment"):
            spec = {"paused": False} if live["spec"].get("paused") else {}
            if (maximum := int(live["metadata"].get("annotations", {}).get(_MAX_SIZE, 0))) > live["spec"]["replicas"]:
                spec["replicas"] = maximum
            if spec:
                self.namespace.patch("MachineDeployment", _name(live), {"spec": spec})

    def state(self):
        """By MachineDeployment, after the controller has acted on all that was written."""
        deployments = [
            self.namespace.reconciled("MachineDeployment", _name(live)) for live in self._staying("MachineDeployment")
        ]
        machine_sets = self._machine_sets()
        return {
            _name(live): GroupState(group_of(live), live["spec"]["replicas"], machine_sets.get(_name(live), {}))
            for live in deployments
        }

    def wait_for_machines(self, count):
        self.namespace.wait_until(lambda: len(self._staying("Machine")) == count, f"there are {count} Machines")

    def _staying(self, kind):
        return [live for live in self.namespace.all(kind) if "deletionTimestamp" not in live["metadata"]]

    def _machine_sets(self):
        """By owner."""
        found = {}
        for live in self._staying("MachineSet"):
            (owner,) = live["metadata"]["ownerReferences"]
            found.setdefault(owner["name"], {})[_name(live)] = live["spec"]["replicas"]
        return found


def _name(manifest):
    return manifest["metadata"]["name"]


def _deployment_names(objects):
    return {_name(item) for item in objects if item["kind"] == "MachineDeployment"}
