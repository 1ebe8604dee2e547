"""What survives pruning, uninstalling and rolling back, and what goes."""

import json

import pytest

from nodemill.common.assets import CHART
from nodemill.objects.metadata import KEPT
from tests.support.engines import run_nodemill

pytestmark = pytest.mark.server

HELMS = ["helm3", "helm4"]


def helm(release, version, command, *rest):
    chart = [CHART, "-f", "values.yaml"] if command in ("install", "upgrade") else []
    return release.cluster.try_helm(version, command, release.name, *chart, *rest, "-n", release.namespace)


def flavors(release):
    templates = release.get("openstackmachinetemplates").values()
    return sorted(template["spec"]["template"]["spec"]["flavor"] for template in templates)


def credentials(password):
    return {"cloudCredentialsSecretName": "", "clouds": {"openstack": {"auth": {"password": password}}}}


def test_templates_in_use_survive_a_prune_during_a_rollout(release):
    release.write({"web": {"machineFlavor": "old"}})
    release.apply()
    release.add_machine_set("prod-web", "old")
    release.write({"web": {"machineFlavor": "new"}})
    assert "only once no machine needs them" in release.apply("--prune").out
    release.apply("--prune")
    assert flavors(release) == ["new", "old"]
    # And a GitOps tool is told to leave them.
    assert all(
        KEPT.items() <= item["metadata"]["annotations"].items()
        for item in release.get("openstackmachinetemplates").values()
    )


@pytest.mark.parametrize("tool", ["apply", "prune-templates"])
def test_many_rollouts_later_only_our_unused_templates_go(release, tool):
    def prune(*flags):
        if tool == "apply":
            return release.apply("--prune")
        return run_nodemill(tool, release.name, "-n", release.namespace, "--yes", *flags)

    release.name = "other"
    for flavor in ("others-old", "others"):
        release.write({"batch": {"machineFlavor": flavor}})
        release.apply()
    release.name = "nodes"
    for flavor in ("a", "b", "c", "d"):
        release.write({"web": {"machineFlavor": flavor, "rebuild": flavor}})
        release.apply()
        if flavor == "b":
            release.add_machine_set("prod-web", "second")
            release.add_machine("prod-web", "second", "second-1")
    assert flavors(release) == ["a", "b", "c", "d", "others", "others-old"]
    if tool == "prune-templates":
        assert "0 templates to delete" in prune().out  # they are too young

    prune("--min-age", "0")
    assert (flavors(release), len(release.get("kubeadmconfigtemplates"))) == (["b", "d", "others", "others-old"], 3)
    release.kubectl("delete", "machineset", "second")
    prune("--min-age", "0")
    assert "b" in flavors(release)
    release.kubectl("delete", "machine", "second-1")
    prune("--min-age", "0")
    assert flavors(release) == ["d", "others", "others-old"]


@pytest.mark.parametrize("batch", [{}, {"batch": {"enabled": False}}], ids=["removed", "disabled"])
def test_a_removed_group_runs_on_until_it_is_pruned(release, batch):
    release.write({"web": {}, "batch": {"machineCount": 4, "machineFlavor": "batch"}})
    release.apply()
    before = release.versions()
    release.write({"web": {}, **batch})
    assert "leaves the group running, with 4 machines" in release.apply().out
    assert release.versions() == before
    assert (release.run("apply", "--yes", "--prune", "--max-disrupted", "3").status, release.versions()) == (1, before)
    release.apply("--prune")
    assert release.versions() == {key: version for key, version in before.items() if "batch" not in key[1]}


def test_the_credentials_outlive_the_machines_that_need_them(release):
    release.write({"web": {}}, **credentials("first"))
    release.apply()
    release.add_machine_set("prod-web", "old")
    release.write({"web": {}}, **credentials("rotated"))
    plan = release.plan()
    assert (plan["groups"][0]["action"], [item["action"] for item in plan["objects"]]) == ("none", ["update"])
    assert "rotated" not in json.dumps(plan) + release.apply().out

    release.write({"web": {}}, cloudCredentialsSecretName="")  # as in a pipeline that has no credentials
    release.apply("--prune")
    release.write({"web": {}}, cloudCredentialsSecretName="renamed")
    assert "Keep the Secret nodes-cloud-credentials" in release.apply("--prune").out
    assert list(release.get("secrets")) == ["nodes-cloud-credentials"]
    release.kubectl("delete", "machineset", "old")
    release.apply("--prune")
    assert release.get("secrets") == {}


@pytest.mark.parametrize("version", HELMS)
def test_rolling_back_to_a_kept_template(release, version):
    release.write({"web": {"machineFlavor": "old"}})
    assert helm(release, version, "install").status == 0
    old = release.machine_spec("prod-web")
    release.write({"web": {"machineFlavor": "new"}})
    assert helm(release, version, "upgrade").status == 0

    result = helm(release, version, "rollback", "1")
    if version == "helm3":
        assert "no OpenStackMachineTemplate with the name" in result.err
        release.write({"web": {"machineFlavor": "old"}})
        result = helm(release, version, "upgrade")
    assert (result.status, release.machine_spec("prod-web")) == (0, old), result.err
