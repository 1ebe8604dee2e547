"""`apply`, `status` and Helm against the real controllers."""

import json
import subprocess
import sys

import pytest

from tests.cluster_api.fields import cases
from tests.cluster_api.outcomes import render
from tests.cluster_api.release import web
from tests.labs.cluster_api.booting import boot_machines, set_node
from tests.support.engines import ROOT, run_nodemill
from tests.support.samples import EVERY_KEY, for_versions

pytestmark = [pytest.mark.server, pytest.mark.xdist_group("cluster-api")]

AUTOSCALED = {"autoscale": True, "machineCountMin": 2, "machineCountMax": 4}


@pytest.mark.parametrize("version", cases.VERSIONS)
@pytest.mark.parametrize("machines", ["bootable"])
def test_apply_waits_for_the_whole_rollout_and_status_sees_a_failed_node(release, arguments, version):
    namespace = release.namespace

    def rolled_out(flavor):
        given = arguments({**web(machineFlavor=flavor), "apiVersions": {"clusterAPI": version}})
        command = [sys.executable, "-m", "nodemill", "apply", "prod", "--yes", "--wait", "--timeout=240s", *given]
        with subprocess.Popen(command) as applying:
            namespace.wait_until(lambda: boot_machines(namespace) or applying.poll() is not None, "apply ends")
        assert applying.returncode == 0
        return given

    def states(given):
        listed = json.loads(run_nodemill("status", "prod", "--format=json", *given).out)["machines"]
        return [(item["state"], item["current"]) for item in listed if item["state"] != "deleting"]

    rolled_out("small")
    given = rolled_out("large")
    assert states(given) == [("ready", True)]
    assert run_nodemill("apply", "prod", "--wait", *given).status == 0, "waiting alone needs no consent"

    (server,) = (item for item in namespace.all("OpenStackMachine") if item["spec"]["flavor"] == "large")
    set_node(namespace, server["metadata"]["name"], is_ready=False)
    namespace.wait_until(lambda: states(given) == [("starting", True)], "the machine is no longer ready")


@pytest.mark.parametrize("machines", ["bootable"])
def test_a_health_check_that_is_switched_off_but_not_pruned_has_no_machines(release):
    def wait_for_targets(count):
        def targets():
            return release.namespace.get("MachineHealthCheck", "prod-web").get("status", {}).get("expectedMachines")

        release.namespace.wait_until(lambda: targets() == count, f"the health check has {count} machines")

    release.deploy(render(web(), release.namespace.name))
    wait_for_targets(1)
    release.deploy(render(web(healthCheck={"enabled": False}), release.namespace.name))
    wait_for_targets(0)


@pytest.mark.parametrize(("version", "is_blocked"), [("1.32.9", True), ("1.33.5", False)])
def test_apply_refuses_a_change_for_which_the_preflight_check_allows_no_machine(
    release, arguments, version, is_blocked
):
    namespace, plane = release.namespace, cases.control_plane(cases.NEW)
    plane["metadata"] = {"name": "absent", "annotations": {"cluster.x-k8s.io/paused": ""}}
    namespace.apply(plane)
    status = {"version": plane["spec"]["version"], "initialization": {"controlPlaneInitialized": True}}
    namespace.patch("KubeadmControlPlane", "absent", {"status": status}, "status")

    values = {**web(), "kubernetesVersion": version}
    result = run_nodemill("apply", "prod", "--yes", *arguments(values))
    assert (result.status, "needs new machines" in result.out) == (int(is_blocked), is_blocked)

    release.deploy(render(values, namespace.name))

    def outcome():
        return (
            "made"
            if namespace.all("Machine")
            else "KubeadmVersionSkew" in str(namespace.all("MachineSet")) and "blocked"
        )

    assert namespace.wait_until(outcome, "the preflight checks have run") == ("blocked" if is_blocked else "made")


@pytest.mark.parametrize("version", cases.VERSIONS)
def test_after_an_apply_of_every_key_nothing_is_left_to_do(release, arguments, version):
    release.add_cluster("full")
    given = arguments(for_versions(EVERY_KEY[0], version, "v1beta1"))
    assert run_nodemill("apply", "prod", "--yes", *given).status == 0
    assert "No changes" in run_nodemill("plan", "prod", "--live", *given).out


def test_a_kept_group_that_returns_changed_under_helm_3(lab, release, deploy, live_plan):
    before = deploy("helm3", web())
    deploy("helm3", {**web(), "nodeGroups": {}})
    larger = web(machineCount=2)
    assert any("helm get manifest RELEASE | kubectl apply -f -" in note for note in live_plan(larger)["notes"])
    assert deploy("helm3", larger) == before
    lab.kubectl(
        "apply", "-f", "-", stdin=lab.helm("helm3", "get", "manifest", "prod", "-n", release.namespace.name).out
    )
    assert release.state()["prod-web"].machines == 2


def test_going_back_to_an_earlier_revision_under_helm_3(lab, release, deploy, tmp_path):
    in_namespace = ["-n", release.namespace.name]
    (first,) = deploy("helm3", web()).machine_sets
    deploy("helm3", web(machineFlavor="large"))
    with pytest.raises(AssertionError, match=r"no OpenStackMachineTemplate with the name \S+ found"):
        lab.helm("helm3", "rollback", "prod", "1", *in_namespace)
    (tmp_path / "old.yaml").write_text(
        lab.helm("helm3", "get", "values", "prod", "--revision=1", "-oyaml", *in_namespace).out
    )
    lab.helm("helm3", "upgrade", "prod", ROOT / "chart", "-f", tmp_path / "old.yaml", *in_namespace)
    machines = (
        release.namespace.get(*key)["spec"]["template"]["spec"]
        for key in (("MachineSet", first), ("MachineDeployment", "prod-web"))
    )
    assert next(machines) == next(machines)


def test_an_autoscaled_group_becomes_fixed_under_helm_4(release, deploy, live_plan):
    deploy("helm4", web(**AUTOSCALED))
    release.resume_and_fill()
    fixed = web(machineCount=3)
    assert any("--force-conflicts" in note for note in live_plan(fixed)["notes"])
    with pytest.raises(AssertionError, match="conflict"):
        deploy("helm4", fixed)
    assert deploy("helm4", fixed, "--force-conflicts").machines == 3


@pytest.mark.parametrize(("helm", "flags"), [("helm3", []), ("helm4", ["--force-conflicts"])])
def test_helm_takes_over_from_apply_and_replaces_nothing(deploy, helm, flags):
    before = deploy("apply", web())
    assert deploy(helm, web(), "--take-ownership") == before
    assert deploy(helm, web(machineCount=2), *flags).machines == 2


def test_apply_warns_of_a_secret_that_new_machines_would_wait_for(lab, release, arguments):
    def warnings():
        given = arguments({**web(), "cloudCredentialsSecretName": "late"})
        plan = json.loads(run_nodemill("plan", "prod", "--live", "--format=json", *given).out)
        return [warning for warning in plan["warnings"] if "Secret" in warning]

    assert warnings() == [f"The namespace {release.namespace.name} has no Secret late, and new machines wait for it."]
    lab.kubectl("create", "secret", "generic", "late", "-n", release.namespace.name)
    assert warnings() == []


def test_destroy_says_when_it_finds_nothing(release, arguments):
    result = run_nodemill("destroy", "prdo", "--yes", *arguments({**web(), "clusterName": "prod"}))
    assert (result.status, "Nothing was found of a release prdo" in result.out) == (0, True)
