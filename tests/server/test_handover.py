"""Groups move from another Helm chart's release to ours, and no machine is replaced."""

import json
import os
from pathlib import Path

import pytest

from nodemill.common.assets import CHART
from tests.support.crds import stand_in_crd
from tests.support.engines import ROOT, run_nodemill
from tests.support.release import ClusterRelease

pytestmark = pytest.mark.server

OLD_VALUES = {
    "nodeGroups": [{"name": name, "machineFlavor": "small", "machineCount": 2} for name in ("web", "batch")],
    "nodeGroupDefaults": {"failureDomain": "zone-1"},
    "kubernetesVersion": "1.34.3",
    "machineImage": "ubuntu",
    "cloudCredentialsSecretName": "prod-cloud",
    "controlPlane": {"machineFlavor": "small"},
    "addons": {"enabled": False},
}


@pytest.fixture(params=["stand-in", pytest.param("peer", marks=pytest.mark.peer)])
def old_chart(request, release):
    release.cluster.serve("v1beta1")
    if request.param == "stand-in":
        return ROOT / "tests/data/old-chart"
    kinds = {
        "controlplane.cluster.x-k8s.io": "KubeadmControlPlane",
        "infrastructure.cluster.x-k8s.io": "OpenStackCluster",
    }
    release.cluster.install_crds([stand_in_crd(group, kind, "v1beta1") for group, kind in kinds.items()])
    return Path(os.environ["PEER_CHART"])


@pytest.mark.parametrize("new_owner", ["apply", "helm3", "helm4"])
@pytest.mark.parametrize("old_helm", ["helm3", "helm4"])
def test_handing_over(release, old_chart, old_helm, new_owner):
    cluster = release.cluster
    release = ClusterRelease(cluster, "v1beta1")
    in_namespace = ["-n", release.namespace]
    if old_chart.name != "old-chart":
        release.kubectl("delete", "cluster", "prod")  # that chart brings its own

    def deploy(*overrides):
        sets = [argument for override in overrides for argument in ("--set-json", override)]
        if new_owner == "apply":
            release.apply(*sets)
        else:
            cluster.helm(
                new_owner, "upgrade", "--install", release.name, CHART, "-f", "values.yaml", *sets, *in_namespace
            )

    def identities():
        found, stored = {}, release.versions()
        for name, item in release.get("machinedeployments").items():
            machine = item["spec"]["template"]["spec"]
            templates = machine["infrastructureRef"]["name"], machine["bootstrap"]["configRef"]["name"]
            assert ("OpenStackMachineTemplate", templates[0]) in stored
            assert ("KubeadmConfigTemplate", templates[1]) in stored
            found[name] = item["metadata"]["uid"], *templates, machine.get("failureDomain"), item["spec"]["selector"]
        return found

    Path("old.yaml").write_text(json.dumps(OLD_VALUES))
    cluster.helm(old_helm, "install", "prod", old_chart, "-f", "old.yaml", *in_namespace)
    before, checks, versions = identities(), set(release.get("machinehealthchecks")), release.versions()
    looked = run_nodemill("adopt", release.name, "--live", *in_namespace)
    Path("values.yaml").write_text(looked.out)
    assert "--take-over" in release.run("apply", "--yes").out
    assert "another name" in run_nodemill("adopt", "prod", "--live", "--take-over", *in_namespace).err
    assert release.versions() == versions

    for _ in range(2):
        taken = run_nodemill("adopt", release.name, "--live", "--take-over", *in_namespace)
        assert (taken.out, "Helm release prod: upgrade it with nodeGroups: []" in taken.err) == (looked.out, True)
    cluster.helm(old_helm, "upgrade", "prod", old_chart, "-f", "old.yaml", "--set-json", "nodeGroups=[]", *in_namespace)
    assert identities() == before
    assert release.plan()["totals"] == {"create": 0, "replace": 0, "delete": 0}
    deploy()
    assert (identities(), set(release.get("machinehealthchecks"))) == (before, checks)
    assert release.actions() == {"web": "none", "batch": "none"}

    change = 'nodeGroups.web.machineFlavor="large"'
    assert release.actions("--set-json", change) == {"web": "replace", "batch": "none"}
    deploy(change, 'nodeGroups.web.failureDomain=""', "nodeGroups.web.machineCount=3")
    after = identities()
    assert after["prod-batch"] == before["prod-batch"]
    unchanged = [was == now for was, now in zip(before["prod-web"], after["prod-web"], strict=True)]
    assert unchanged == [True, False, True, False, True]

    assert run_nodemill("prune-templates", release.name, "--yes", "--min-age", "0", *in_namespace).status == 0
    deploy("nodeGroups.batch.deletionProtection=false")
    assert identities() == before
    assert "helm.sh/resource-policy" not in release.get("machinedeployments")["prod-batch"]["metadata"]["annotations"]
