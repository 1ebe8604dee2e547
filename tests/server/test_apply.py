"""apply, plan --live, status, replace and destroy, for objects on a real API server."""

import json
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import nodemill as api
from nodemill.common.assets import CHART
from nodemill.objects.crds import crds
from tests.support.crds import stand_in_crd
from tests.support.engines import ROOT, run_program
from tests.support.release import ClusterRelease
from tests.support.samples import API_VERSIONS, EVERY_KEY, for_versions

pytestmark = pytest.mark.server

AUTOSCALED = {"autoscale": True, "machineCountMin": 1, "machineCountMax": 9}
OWN_CREDENTIALS = {"cloudCredentialsSecretName": "", "clouds": {"openstack": {"auth": {"password": "hunter2"}}}}
VNODES = {"driver": "libvirt", "staticIPs": ["10.0.0.1-10.0.0.9"]}


@pytest.mark.parametrize("versions", API_VERSIONS[::2] + API_VERSIONS[1:2], ids="-".join)
def test_a_second_apply_changes_no_object(release, versions):
    release.cluster.serve(*versions)
    release = ClusterRelease(release.cluster, versions[0])
    Path("values.yaml").write_text(json.dumps({**for_versions(EVERY_KEY[0], *versions), "clusterName": "prod"}))
    assert (release.run("apply", "--dry-run").status, release.versions()) == (0, {})
    first = release.apply()
    assert "hunter2" not in first.out + first.err
    release.cluster.assert_stored(
        release.namespace, api.render(api.load_values("values.yaml"), "nodes", release.namespace)
    )
    before = release.versions()
    assert ("No changes" in release.apply().out, release.versions()) == (True, before)


def test_killed_after_each_stage_a_rerun_converges(release):
    group_crd = [crd for crd in crds() if "vnodegroups" in crd["metadata"]["name"]]
    kinds = []
    for _ in range(30):
        if "PATCH customresourcedefinitions" not in kinds:  # each rerun installs it
            release.cluster.kubectl("delete", "--ignore-not-found", "-f", "-", stdin=group_crd)
        release = ClusterRelease(release.cluster)
        release.write({"web": {}, "metal": VNODES}, **OWN_CREDENTIALS)
        Path("kinds").write_text("\n".join(kinds))
        Path("calls").write_text("")
        arguments = release.arguments("apply", "--yes", "--via-cluster")
        killed = run_program(sys.executable, ROOT / "tests/rollout/spy.py", "calls", "kinds", *arguments)
        if killed.status == 0:
            break
        assert killed.status == -signal.SIGKILL, killed.err
        kinds += {call for call in Path("calls").read_text().splitlines() if not call.startswith("read")} - set(kinds)
        release.kubectl("delete", "leases", "--all")  # or each rerun would wait for the lock to expire
        release.apply("--via-cluster")
        assert "No changes" in release.run("plan", "--live", "--via-cluster").out
    else:
        pytest.fail(f"each run makes a new kind of write: {kinds}")
    order = [kind.split()[1] for kind in kinds]
    expected = ["customresourcedefinitions", "staticipallocations", "configmaps", "vnodes", "vnodegroups"]
    assert [kind for kind in order if kind in expected] == expected


def test_nothing_is_written_if_the_server_would_refuse_one_object(release):
    release.write({"web": {}, "bad": {"machineImageId": "no-uuid"}}, **OWN_CREDENTIALS)
    result = release.run("apply", "--yes")
    assert (result.status, release.versions()) == (3, {})
    assert "the OpenStackMachineTemplate prod-bad-" in result.err


def test_the_autoscaler_keeps_its_count(release):
    def replicas():
        return release.get("machinedeployments")["prod-web"]["spec"].get("replicas")

    release.write({"web": {"machineCount": 4}})
    release.apply()
    release.write({"web": AUTOSCALED})
    assert release.actions() == {"web": "update"}
    release.apply()
    assert replicas() == 4

    release.kubectl("scale", "machinedeployment", "prod-web", "--replicas=6")
    assert release.actions() == {"web": "none"}
    release.write({"web": {**AUTOSCALED, "machineFlavor": "large"}})
    result = release.apply()
    assert ("replaces 6 machines" in result.out, "maximum" in result.out, replicas()) == (True, False, 6)

    release.write({"web": {"machineCount": 2, "machineFlavor": "large"}})
    assert release.plan()["totals"] == {"create": 0, "replace": 0, "delete": 4}
    release.apply()
    assert replicas() == 2


@pytest.mark.parametrize(
    ("patch", "field"),
    [
        ({"replicas": 5}, "spec.replicas"),
        ({"template": {"spec": {"failureDomain": "a"}}}, "spec.template.spec.failureDomain"),
    ],
)
def test_drift_is_shown_and_a_conflict_names_the_other_manager(release, patch, field):
    release.write({"web": {}})
    release.apply()
    release.kubectl(
        "patch",
        "machinedeployment",
        "prod-web",
        "--type=merge",
        "--field-manager=ops",
        "-p",
        json.dumps({"spec": patch}),
    )
    before = release.versions()
    assert f"Drift in the MachineDeployment prod-web: {field} (set by ops)." in release.plan()["warnings"]
    result = release.run("apply", "--yes")
    assert (result.status, f"{field} by ops" in result.err, release.versions()) == (3, True, before)
    release.apply("--force-conflicts")
    assert release.actions() == {"web": "none"}


def test_what_the_values_take_out_goes(release):
    release.write({"web": {"failureDomain": "a", "paused": True}})
    release.apply()
    release.write({"web": {"healthCheck": {"enabled": False}}})
    release.apply()
    assert ("failureDomain" in release.machine_spec("prod-web"), release.get("machinehealthchecks")) == (False, {})
    assert release.actions() == {"web": "none"}


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"clusterName": "porod"}, "has no Cluster porod (it has prod); set clusterName"),
        (
            {"apiVersions": {"openstack": "v1beta2"}},
            "as v1beta1, not as infrastructure.cluster.x-k8s.io/v1beta2; set apiVersions.openstack",
        ),
    ],
)
def test_what_is_missing_is_named_with_its_fix(release, values, message):
    release.write({"web": {}}, **values)
    result = release.run("apply", "--yes")
    assert (result.status, message in result.err, release.versions()) == (3, True, {}), result.err


def test_a_cluster_without_cluster_api(release):
    release.write({"web": {}})
    release.cluster.serve_nothing()
    assert "install Cluster API" in release.run("plan", "--live").err


def test_workers_may_not_be_newer_than_the_control_plane(release):
    release.cluster.install_crds([stand_in_crd("controlplane.example.org", "OtherControlPlane")])
    plane = {
        "apiVersion": "controlplane.example.org/v1",
        "spec": {"version": "v1.34.3"},
        "status": {"version": "v1.33.9"},
    }
    release.create("OtherControlPlane", "plane", plane)
    reference = {"apiGroup": "controlplane.example.org", "kind": "OtherControlPlane", "name": "plane"}
    release.kubectl(
        "patch", "cluster", "prod", "--type=merge", "-p", json.dumps({"spec": {"controlPlaneRef": reference}})
    )
    release.write({"web": {}})
    for result in (release.run("plan", "--live"), release.run("apply", "--yes")):
        assert (result.status, "web would run 1.34.3, newer than the control plane's 1.33.9" in result.out) == (1, True)
    assert release.versions() == {}
    release.write({"web": {}}, kubernetesVersion="1.33.9")
    assert "creates no machine of 1.33.9 beside a control plane of 1.34.3" in release.run("apply", "--yes").out
    assert release.versions() == {}
    release.kubectl("patch", "othercontrolplanes", "plane", "--type=merge", "-p", '{"status": {"version": "v1.34.3"}}')
    release.write({"web": {}})
    release.apply()


def test_a_name_that_another_owns_is_refused(release):
    release.write({"web": {}})
    release.apply()
    before = release.versions()
    release.name = "other"
    result = release.run("apply", "--yes", "--force-conflicts")
    assert (result.status, "belongs to the release nodes" in result.out) == (1, True)
    assert (release.run("destroy", "--yes").status, release.versions()) == (0, before)


def test_wait_follows_the_rollout(release):
    release.write({"web": {"machineCount": 2}, "held": {"paused": True}})
    result = release.run("apply", "--yes", "--wait", "--timeout", "1s")
    assert (result.status, "prod-web has halted: after 1 s, its controller has not yet seen" in result.err) == (3, True)

    halfway = {"observedGeneration": 1, "replicas": 2, "upToDateReplicas": 1, "availableReplicas": 2}
    release.set_status("machinedeployment", "prod-web", halfway)
    command = [sys.executable, "-m", "nodemill", *release.arguments("apply", "--yes", "--wait")]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as waiting:
        assert any("1 of 2 machines are up to date" in line for line in waiting.stderr)
        release.set_status("machinedeployment", "prod-web", {"upToDateReplicas": 2})
        assert ("2 of 2 machines are up to date" in waiting.stderr.read(), waiting.wait()) == (True, 0)


def test_status_and_replace(release):
    release.write({"web": {"machineCount": 3}})
    release.apply()
    release.add_machine_set("prod-web", "old")
    release.add_machine("prod-web", "old", "old-1")
    release.set_status(
        "machine", "old-1", {"phase": "Running", "addresses": [{"type": "InternalIP", "address": "10.0.0.1"}]}
    )
    release.write({"web": {"machineCount": 3, "machineFlavor": "large"}})
    assert "apply first" in release.run("replace", "old-1", "--yes").err
    release.apply()
    release.add_machine_set("prod-web", "new")
    release.add_machine("prod-web", "new", "new-1")
    machines = json.loads(release.run("status", "--format", "json").out)["machines"]
    assert [(item["name"], item["state"], item["current"], item["address"]) for item in machines] == [
        ("new-1", "starting", True, ""),
        ("old-1", "ready", False, "10.0.0.1"),
        ("", "missing", False, ""),
    ]
    assert (release.run("replace", "old-1", "--yes").status, list(release.get("machines"))) == (0, ["new-1"])


def test_one_group_and_destroy(release):
    release.write({"web": {}, "batch": {}}, **OWN_CREDENTIALS)
    release.apply("--group", "web")
    assert list(release.get("machinedeployments")) == ["prod-web"]
    release.apply()
    release.apply("--group", "batch", "--prune")
    assert "no group wbe" in release.run("destroy", "--group", "wbe", "--yes").err
    assert release.run("destroy", "--group", "web", "--yes").status == 0
    assert {name.split("-")[1] for _, name in release.versions()} == {"batch", "cloud"}
    assert (release.run("destroy", "--yes").status, release.versions()) == (0, {})


def test_planning_a_release_that_helm_deploys(release):
    release.write({"web": {}, "batch": AUTOSCALED}, **OWN_CREDENTIALS)
    release.cluster.helm("helm4", "install", release.name, CHART, "-n", release.namespace, "-f", "values.yaml")
    assert "No changes" in release.run("plan", "--live").out
    release.write(
        {"web": {"machineFlavor": "large"}, "batch": {**AUTOSCALED, "deletionProtection": False}}, **OWN_CREDENTIALS
    )
    assert (release.actions(), "Drift" in str(release.plan())) == ({"web": "replace", "batch": "update"}, False)


def test_the_python_api(release):
    release.write({"web": {"machineCount": 2}})
    values = api.load_values("values.yaml")
    assert (api.apply(values, "nodes", release.namespace, dry_run=True).totals.create, release.versions()) == (2, {})
    api.apply(values, "nodes", release.namespace)
    with pytest.raises(api.BackendError, match="the limit is 1"):
        api.apply(api.load_values("values.yaml", set="machineImage=new"), "nodes", release.namespace, max_disrupted=1)
    assert release.actions() == {"web": "none"}
