"""A control plane or a MachineDeployment in the lab, and what its controller decides about its machines."""

import base64

from nodemill.objects.clusterapi import CONTROL_PLANE_LABEL
from tests.cluster_api.fields.cases import CONTROL_PLANE, DEPLOYMENT, edited
from tests.labs.cluster_api.namespace import manifest_of

_IN_CLUSTER = {"cluster.x-k8s.io/cluster-name": "prod"}
_SECRETS = ("ca", "etcd", "proxy", "sa", "apiserver-etcd-client", "kubeconfig")
_FIRST, _JOINED = "first", "joined"


class ControlPlaneMachines:
    """The machine that the controller starts a cluster with, and one that stands for all that join later."""

    def __init__(self, namespace, name, start_cluster):
        self._namespace, self._name = namespace, name
        self._add_secrets()
        start_cluster()
        (first,) = namespace.wait_until(self._machines, "there is a first Machine")
        self._roles = {first["metadata"]["name"]: _FIRST, _JOINED: _JOINED}
        self._add_joined(first)
        assert not self._outdated()

    def outcome(self):
        """How many machines are replaced, both while the first is still there and once it is gone."""
        outdated, count = self._outdated(), self._namespace.get(CONTROL_PLANE, self._name)["spec"]["replicas"]
        joined = _JOINED in outdated
        return {"replaced": frozenset({(_FIRST in outdated) + joined * (count - 1), joined * count})}

    def _machines(self):
        return [item for item in self._namespace.all("Machine") if CONTROL_PLANE_LABEL in item["metadata"]["labels"]]

    def _add_secrets(self):
        """No machine boots, so nothing reads them, and real keys take long to make."""
        data = dict.fromkeys(("tls.crt", "tls.key", "value"), base64.b64encode(b"unused").decode())
        for purpose in _SECRETS:
            self._namespace.apply(_labelled("Secret", f"prod-{purpose}", data=data))

    def _add_joined(self, first):
        """The controller adds a second machine only to a healthy cluster."""
        namespace, name = self._namespace, first["metadata"]["name"]
        config, server = (namespace.get(kind, name) for kind in ("KubeadmConfig", "OpenStackMachine"))
        join = namespace.get(CONTROL_PLANE, self._name)["spec"]["kubeadmConfigSpec"].get("joinConfiguration", {})
        config["spec"].pop("initConfiguration", None)
        config["spec"]["joinConfiguration"] = {"controlPlane": {}, **join}
        machine = edited(first, {"bootstrap.configRef.name": _JOINED, "infrastructureRef.name": _JOINED})
        machine["spec"]["bootstrap"].pop("dataSecretName", None)
        for model, copied in ((config, ()), (server, ("annotations",)), (machine, ("ownerReferences",))):
            manifest = _labelled(model["kind"], _JOINED, spec=model["spec"])
            manifest["metadata"] |= {field: model["metadata"][field] for field in ("labels", *copied)}
            namespace.apply(manifest)

        # The controller takes a machine for up to date while it cannot see these. It writes to them once it can.
        def is_seen():
            parts = (namespace.get(model["kind"], _JOINED) for model in (config, server))
            return all("capi-kubeadmcontrolplane" in str(part["metadata"]["managedFields"]) for part in parts)

        namespace.wait_until(is_seen, "the controller has seen the joined machine")

    def _outdated(self):
        def if_judged():
            live = self._namespace.get(CONTROL_PLANE, self._name)
            # Only the step that judges the machines sets this one, so a pass that ended early does not count.
            judged = _condition(live, "ControlPlaneComponentsHealthy")
            if judged.get("observedGeneration") != live["metadata"]["generation"]:
                return None
            machines = {item["metadata"]["name"]: item for item in self._machines()}
            assert machines.keys() == self._roles.keys()
            outdated = {
                name for name, item in machines.items() if _condition(item, "UpToDate").get("status") == "False"
            }
            # The Machines' own conditions may lag behind the summary of them.
            summary = _condition(live, "MachinesUpToDate")["message"]
            return outdated == {name for name in machines if name in summary} and [outdated]

        (outdated,) = self._namespace.wait_until(if_judged, "the control plane has judged its machines")
        return {self._roles[name] for name in outdated}


class RunningControlPlane(ControlPlaneMachines):
    def __init__(self, namespace, root, cases):
        namespace.apply(root)
        name = root["metadata"]["name"]
        super().__init__(namespace, name, lambda: namespace.add_cluster("prod", control_plane=name))


class RunningDeployment:
    def __init__(self, namespace, root, cases):
        self._namespace = namespace
        # Machines are costly, and only a selector can lose them. None is created while the control plane is missing.
        self._has_machines = any(case.after[-1]["spec"]["selector"] != root["spec"]["selector"] for case in cases)
        namespace.add_cluster("prod", control_plane=None if self._has_machines else "absent")
        namespace.apply(root)
        self._count = namespace.reconciled(DEPLOYMENT, "pool")["spec"]["replicas"]
        assert self.outcome() == {"replaced": {0}, "abandons": False}

    def outcome(self):
        count = self._namespace.reconciled(DEPLOYMENT, "pool")["spec"]["replicas"]
        first, *others = self._namespace.all("MachineSet")
        if others:
            return {"replaced": frozenset({min(count, self._count)})}
        if self._has_machines:
            self._namespace.reconciled("MachineSet", first["metadata"]["name"])
        machines = [item for item in self._namespace.all("Machine") if "deletionTimestamp" not in item["metadata"]]
        return {"replaced": frozenset({0}), "abandons": len(machines) > max(count, self._count)}


RUNNING = {CONTROL_PLANE: RunningControlPlane, DEPLOYMENT: RunningDeployment}


def _labelled(kind, name, **body):
    return {**manifest_of(kind, name, **body), "metadata": {"name": name, "labels": _IN_CLUSTER}}


def _condition(live, name):
    return next((item for item in live.get("status", {}).get("conditions", ()) if item["type"] == name), {})
