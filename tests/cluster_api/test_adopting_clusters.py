"""A whole cluster moves from another Helm chart's release to ours, under the eyes of the real controllers."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml

from tests.cluster_api.fields.running import ControlPlaneMachines
from tests.support.crds import stand_in_crd
from tests.support.engines import ROOT, run_nodemill, write_layers

pytestmark = [pytest.mark.server, pytest.mark.xdist_group("cluster-api")]

STAND_IN = ROOT / "tests/data/old-cluster-chart"
ADDON_KINDS = ("HelmRelease", "Manifests")
FLUX_KINDS = {"source": "GitRepository", "kustomize": "Kustomization"}
UUID = "0f6c1d2e-3a4b-4c5d-8e9f-0a1b2c3d4e51"
FLUX_PIN = "0.11.2"
# All but the last go over that chart's tests/values_base.yaml.
PEER_VALUES = {
    "base": {},
    "full": "values_full.yaml",
    "ovn": "values_ovn.yaml",
    "flatcar": {"osDistro": "flatcar"},
    "oidc": {"oidc": {"issuerUrl": "https://login.example.org", "clientId": "a"}, "authWebhook": "k8s-keystone-auth"},
    "mirrors": {
        "registryMirrors": {"ghcr.io": [{"url": "https://mirror.example.org", "skipVerify": True}]},
        "registryAuth": {"ghcr.io": {"username": "a", "password": "b"}},
        "trustedCAs": {"corp": "certificate"},
        "additionalPackages": ["nfs-common"],
    },
    "volumes": {
        "controlPlane": {"machineRootVolume": {"diskSize": 40, "volumeType": "fast"}, "nodeLabels": {"a": "b"}},
        "etcd": {"blockDevice": {"size": 10}},
        "nodeGroups": [{"name": "web", "machineFlavor": "a", "machineCount": 1, "machineMetadata": {"a": "b"}}],
    },
    # What clusters/example of stackhpc/capi-helm-fluxcd-config sets for the chart at FLUX_PIN.
    "flux": {
        "cloudCredentialsSecretName": "prod-credentials",
        "kubernetesVersion": "1.30.0",
        "machineImageId": UUID,
        "clusterNetworking": {"externalNetworkId": UUID},
        "controlPlane": {"machineFlavor": "a", "machineCount": 3},
        "nodeGroups": [{"name": "md-0", "machineFlavor": "a", "machineCount": 3}],
        "addons": {
            "cni": {"type": "cilium"},
            "monitoring": {"enabled": True},
            **{name: {"enabled": False} for name in ("nodeFeatureDiscovery", "nvidiaGPUOperator")},
            "mellanoxNetworkOperator": {"enabled": False},
        },
    },
}


class HandOver:
    """The steps that `adopt --with-cluster --take-over` prints."""

    def __init__(self, lab, folder, old_helm, new_owner):
        self.lab, self.namespace, self.folder = lab, lab.new_namespace(), folder
        self._old_helm, self._new_owner, self._values = old_helm, new_owner, folder / "adopted.yaml"
        self._target = ["-n", self.namespace.name]

    def old_helm(self, *arguments):
        return self.lab.helm(self._old_helm, *arguments, *self._target).out

    def nodemill(self, command, *arguments, status=0):
        values = [] if command == "adopt" else ["-f", self._values]
        result = run_nodemill(command, "new", *values, *arguments, *self._target, "--kubeconfig", self.lab.kubeconfig)
        assert result.status == status, result.out + result.err
        return result

    def deploy(self, rolls=False):
        if self._new_owner == "apply":  # which waits for a control plane's rollout, and no machine boots here
            self.nodemill("apply", "--yes", "--timeout=1s", status=3 if rolls else 0)
        else:
            self.lab.helm(
                self._new_owner, "upgrade", "--install", "new", ROOT / "chart", "-f", self._values, *self._target
            )

    def edit(self, change):
        values = yaml.safe_load(self._values.read_text())
        change(values)
        self._values.write_text(json.dumps(values))

    def identities(self, resources):
        for deployment in self.namespace.all("MachineDeployment"):
            self.namespace.reconciled("MachineDeployment", deployment["metadata"]["name"])
        wanted = 2 + sum(item["spec"]["replicas"] for item in self.namespace.all("MachineDeployment"))
        self.namespace.wait_until(lambda: len(self.namespace.all("Machine")) >= wanted, "the workers have Machines")
        listed = json.loads(self.lab.kubectl("get", resources, "-ojson", *self._target))["items"]
        assert not [item["metadata"]["name"] for item in listed if "deletionTimestamp" in item["metadata"]]
        names = ((item["kind"], item["metadata"]["name"], item["metadata"]["uid"]) for item in listed)
        return {name for name in names if not name[1].startswith(("sh.helm.", "prod-lock"))}  # those come and go

    def run(self, leave_only_addons, addons):
        """Gives the control plane's machines, none of which is outdated."""
        machines = ControlPlaneMachines(self.namespace, "prod-control-plane", lambda: self.namespace.provision("prod"))
        resources = f"clusters.cluster.x-k8s.io,osc,kcp,md,ms,machines,osmt,kubeadmconfigtemplates,{addons}"
        before = self.identities(resources)
        secrets = self.identities("secrets")
        self._values.write_text(self.nodemill("adopt", "--live", "--with-cluster", "--take-over").out)
        leave_only_addons()
        self.deploy()
        assert machines.outcome() == {"replaced": {0}}
        assert self.identities(resources) == before
        assert self.identities("secrets") >= secrets
        assert "No changes" in self.nodemill("plan", "--live").out
        return machines

    def close(self):
        """Or the controllers would go on trying to reach its machines."""
        self.namespace.patch("Cluster", "prod", {"spec": {"paused": True}})


@pytest.fixture
def hand_over(lab, tmp_path, old_helm, new_owner):
    hand_over = HandOver(lab, tmp_path, old_helm, new_owner)
    yield hand_over
    hand_over.close()


@pytest.mark.parametrize(("old_helm", "new_owner"), [("helm3", "helm4"), ("helm4", "helm3"), ("helm4", "apply")])
def test_handing_over_and_then_taking_things_out(hand_over):
    hand_over.old_helm("install", "prod", STAND_IN)
    machines = hand_over.run(lambda: hand_over.old_helm("upgrade", "prod", STAND_IN, "--set=addonsOnly=true"), "cm")

    def take_out(values):
        components = values["controlPlane"]["kubeadmConfigSpec"]["clusterConfiguration"]
        del components["scheduler"], components["apiServer"]["extraArgs"]["profiling"], values["apiServer"]

    hand_over.edit(take_out)
    assert json.loads(hand_over.nodemill("plan", "--live", "--format=json").out)["totals"]["replace"] == 3
    hand_over.deploy(rolls=True)
    assert machines.outcome() == {"replaced": {3}}
    assert "No changes" in hand_over.nodemill("plan", "--live").out
    assert hand_over.namespace.get("OpenStackCluster", "prod")["spec"]["tags"] == ["old"]


@pytest.fixture
def peer(lab, tmp_path, name):
    """A copy of the chart with its add-ons inside, whose kinds the lab then serves."""
    charts, archive = Path(os.environ["PEER_CHART"]).parent, tmp_path / "charts.tar"
    subprocess.run(["git", "archive", "-o", archive, FLUX_PIN if name == "flux" else "HEAD"], cwd=charts, check=True)
    shutil.unpack_archive(archive, tmp_path, filter="data")
    chart = tmp_path / "openstack-cluster"
    shutil.copytree(tmp_path / "cluster-addons", chart / "charts/cluster-addons")
    crds = [stand_in_crd("addons.stackhpc.com", kind, "v1alpha1") for kind in ADDON_KINDS]
    crds += [stand_in_crd(f"{api}.toolkit.fluxcd.io", kind) for api, kind in FLUX_KINDS.items()]
    lab.kubectl("apply", "-f", "-", stdin=crds)
    lab.kubectl("wait", "--for=condition=Established", "crd", "--all")
    return chart


@pytest.mark.peer
@pytest.mark.parametrize(("old_helm", "new_owner"), [("helm3", "helm3"), ("helm4", "helm4")])
@pytest.mark.parametrize("name", PEER_VALUES)
def test_handing_over_from_the_openstack_cluster_chart(hand_over, peer, name):
    own = PEER_VALUES[name]
    layers = [own] if name == "flux" else ["values_base.yaml", own]
    layers = [(peer / "tests" / layer).read_text() if isinstance(layer, str) else layer for layer in layers]
    hand_over.old_helm("install", "prod", peer, *write_layers(hand_over.folder, layers))

    def leave_only_addons():
        addons = json.loads(hand_over.old_helm("get", "values", "prod", "--all", "-ojson"))["addons"]
        hand_over.old_helm("upgrade", "prod", peer / "charts/cluster-addons", *write_layers(hand_over.folder, [addons]))

    def addons():
        listed = hand_over.lab.kubectl("get", resources, "-ojson", "-n", hand_over.namespace.name)
        return {item["metadata"]["uid"]: item["spec"] for item in json.loads(listed)["items"]}

    resources = ",".join(f"{kind.lower()}s" for kind in ADDON_KINDS)
    before = addons()
    hand_over.run(leave_only_addons, resources)
    assert addons() == before != {}
