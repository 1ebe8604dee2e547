"""`apply`, `status`, `destroy` and Helm on a release that has the cluster itself, against the real controllers."""

import io
import json
import subprocess
import sys

import pytest
import yaml

from nodemill.applying.model import Intent
from nodemill.applying.releases import open_releases
from nodemill.common.errors import BackendError
from nodemill.kube.kubeconfig import Access
from nodemill.objects import kinds
from nodemill.rendering.fleet import resolve
from nodemill.values.layers import Values
from tests.cluster_api.edits import merged
from tests.cluster_api.fields.cases import VERSIONS
from tests.cluster_api.release import Release, web
from tests.labs.cluster_api.booting import boot_machines, prepare_control_plane
from tests.support.clusters import CLUSTER
from tests.support.engines import BASE, ROOT, run_nodemill
from tests.support.manual import Reader
from tests.support.samples import EVERY_CLUSTER_KEY, for_versions

pytestmark = [pytest.mark.server, pytest.mark.xdist_group("cluster-api")]

PARTS = ("Cluster", "OpenStackCluster", "KubeadmControlPlane")
CREDENTIALS = {"cloudCredentialsSecretName": "", "clouds": {"openstack": {"auth": {"password": "hunter2"}}}}
EXTERNAL_ETCD = {"endpoints": ["https://127.0.0.1:1"], "caFile": "/ca", "certFile": "/crt", "keyFile": "/key"}
BOOTABLE = {"machineCount": 1, "kubeadmConfigSpec": {"clusterConfiguration": {"etcd": {"external": EXTERNAL_ETCD}}}}
EXAMPLES = {
    "example": yaml.safe_load((ROOT / "values/cluster.yaml").read_text()),
    "starter": yaml.safe_load((ROOT / "renderer/nodemill/starter/templates/cluster.yaml").read_text()),
    **dict(zip(("every-key", "flatcar"), EVERY_CLUSTER_KEY, strict=False)),
}


def whole(**keys):
    return merged(web(), CLUSTER, CREDENTIALS, keys)


@pytest.fixture
def release(lab, monkeypatch):
    """With no Cluster yet."""
    monkeypatch.setenv("KUBECONFIG", str(lab.kubeconfig))
    return Release(lab.new_namespace())


@pytest.fixture
def run(arguments):
    return lambda command, values, *flags: run_nodemill(command, "prod", *arguments(values), *flags)


def staying(namespace):
    """The parts of the cluster, and its credentials."""
    found = [(kind, item["metadata"]) for kind in (*PARTS, "Secret") for item in namespace.all(kind)]
    return [
        kind for kind, own in found if "virt.dev/release" in own.get("labels", ()) and "deletionTimestamp" not in own
    ]


@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.parametrize("example", EXAMPLES)
def test_the_webhooks_accept_each_example_and_then_nothing_is_left_to_do(release, run, example, version):
    values = for_versions(EXAMPLES[example], version, "v1beta1")
    applied = run("apply", values, "--yes")
    assert applied.status == 0, applied.out + applied.err
    assert "No changes" in run("plan", values, "--live").out


def test_a_cluster_comes_up_is_upgraded_in_order_and_is_destroyed(lab, release, run, arguments):
    namespace, seen = release.namespace, set()

    def running(*command, values):
        """Notes, all along, the versions that the control plane's machines have beside the one that workers get."""

        def has_ended():
            boot_machines(namespace)
            wanted = [item["spec"]["template"]["spec"]["version"] for item in namespace.all("MachineDeployment")]
            machines = (item for item in namespace.all("Machine") if "control-plane" in item["metadata"]["name"])
            seen.update((machine["spec"]["version"], version) for machine in machines for version in wanted)
            return process.poll() is not None

        line = [sys.executable, "-m", "nodemill", *command, "prod", *arguments(values)]
        with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
            namespace.wait_until(has_ended, f"{command[0]} ends")
            said = process.stdout.read()
        assert process.returncode == 0, said
        return said

    def states(values):
        listed = json.loads(run("status", values, "--format=json").out)["machines"]
        return [(item["group"], item["state"], item["current"]) for item in listed if item["state"] != "deleting"]

    old, new, newest = (whole(controlPlane=BOOTABLE, kubernetesVersion=f"1.{minor}.0") for minor in (33, 34, 35))
    prepare_control_plane(lab, namespace, "prod")
    assert run("apply", old, "--yes").status == 0
    namespace.provision("prod")
    running("apply", "--yes", "--wait", values=old)
    assert states(old) == [("control-plane", "ready", True), ("web", "ready", True)]
    assert states(new) == [("control-plane", "ready", False), ("web", "ready", False)]
    assert "No changes" in run("plan", old, "--live").out

    # No new machine boots meanwhile, so this upgrade stops halfway.
    halted = run("apply", new, "--yes", "--timeout=3s")
    assert (halted.status, "the workers left as they were" in halted.out) == (3, True)
    paused = {"metadata": {"annotations": {"cluster.x-k8s.io/paused": ""}}}
    with open_releases([resolve(Values(merged(BASE, new)), "prod", namespace.name)], Intent(), Access()) as releases:
        releases.propose()
        namespace.patch("KubeadmControlPlane", "prod-control-plane", paused)
        with pytest.raises(BackendError, match="newer than the control plane"):
            list(releases.carry_out(print))
    lab.kubectl("annotate", "kcp", "--all", "cluster.x-k8s.io/paused-", "-n", namespace.name)
    skipping = run("apply", newest, "--yes")
    assert (skipping.status, "still has a machine of 1.33.0" in skipping.out) == (1, True)
    said = running("apply", "--yes", "--wait", values=new)
    assert said.index("prod-control-plane: 1 of 1 machines are up to date, and 1 of 1") < said.index("prod-web")
    assert ("v1.33.0", "v1.34.0") not in seen
    assert states(new) == [("control-plane", "ready", True), ("web", "ready", True)]

    (name,) = (item["metadata"]["name"] for item in namespace.all("Machine") if "-control-" in item["metadata"]["name"])
    refused = run_nodemill("replace", "prod", name, "--yes", *arguments(new))
    assert (refused.status, "change controlPlane.rebuild" in refused.err) == (2, True)

    # CAPO holds a machine in this way until its server is gone.
    namespace.patch("OpenStackMachine", name, {"metadata": {"finalizers": ["example.org/server"]}})
    assert run("destroy", new, "--confirm=prod", "--timeout=5s").status == 3
    assert "Secret" in staying(namespace)
    namespace.patch("OpenStackMachine", name, {"metadata": {"finalizers": None}})
    running("destroy", "--confirm=prod", values=new)
    assert [*namespace.all("Machine"), *namespace.all("OpenStackMachineTemplate"), *staying(namespace)] == []


def test_a_skipped_minor_is_refused_before_the_first_write(release, run):
    assert run("apply", whole(), "--yes").status == 0
    before = release.namespace.all("KubeadmConfigTemplate")
    result = run("apply", whole(kubernetesVersion="1.36.0", nodeGroupDefaults={"rebuild": "new"}), "--yes")
    assert (result.status, "skips a minor version" in result.out) == (3, True)
    assert len(release.namespace.all("KubeadmConfigTemplate")) == len(before)


@pytest.mark.parametrize("helm", ["helm3", "helm4"])
def test_helm_never_removes_a_cluster(lab, release, deploy, helm):
    for remove in (
        lambda: deploy(helm, {**web(), "clusterName": "prod"}),
        lambda: lab.helm(helm, "uninstall", "prod", "-n", release.namespace.name),
    ):
        deploy(helm, whole())
        remove()
        assert staying(release.namespace) == [*PARTS, "Secret"]


def test_only_destroy_with_its_name_removes_a_cluster(release, run, monkeypatch):
    namespace, workers_only = release.namespace, web()
    assert run("apply", whole(), "--yes").status == 0
    pruned = run("apply", workers_only, "--yes", "--prune")
    assert (pruned.status, "Only nodemill destroy removes it" in pruned.out) == (0, True)
    for values in (whole(), workers_only):
        for flags, status, cause in (
            (["--yes"], 2, "pass --confirm prod"),
            (["--confirm=staging"], 2, "pass --confirm prod"),
            (["--yes", "--group=control-plane"], 1, "goes only with its cluster"),
        ):
            result = run("destroy", values, *flags)
            assert (result.status, cause in result.out + result.err) == (status, True)
    assert run("destroy", whole(), "--yes", "--group=web").status == 0
    assert staying(namespace) == [*PARTS, "Secret"]

    def typing(text):
        keyboard = io.StringIO(text)
        keyboard.isatty = lambda: True
        monkeypatch.setattr(sys, "stdin", keyboard)
        return run("destroy", workers_only, "--yes").status

    assert (typing("y\n"), staying(namespace)) == (1, [*PARTS, "Secret"])
    assert (typing("prod\n"), staying(namespace)) == (0, [])


def test_destroy_takes_no_group_of_another_release_with_it(release, run, arguments):
    assert run("apply", whole(), "--yes").status == 0
    other = {**web(), "clusterName": "prod", "nodeGroups": {"theirs": {}}}
    assert run_nodemill("apply", "other", "--yes", *arguments(other)).status == 0
    result = run("destroy", whole(), "--confirm=prod")
    assert (result.status, "remove them first: MachineDeployment prod-theirs" in result.out) == (1, True)
    assert staying(release.namespace) == [*PARTS, "Secret"]


def test_destroy_stops_if_it_may_not_see_the_cluster(lab, release, run):
    namespace = release.namespace.name
    assert run("apply", whole(), "--yes").status == 0
    lab.kubectl("create", "serviceaccount", "some", "-n", namespace)
    visible = [f"{kind.name.lower()}s" for kind in kinds.ALL if kind != kinds.CLUSTER]
    rules = [{"apiGroups": ["*"], "resources": visible, "verbs": ["*"]}]
    role = {"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "Role", "metadata": {"name": "some"}, "rules": rules}
    lab.kubectl("create", "-f", "-", "-n", namespace, stdin=[role])
    lab.kubectl("create", "rolebinding", "some", "--role=some", f"--serviceaccount={namespace}:some", "-n", namespace)
    result = run("destroy", whole(), "--confirm=prod", "--kubeconfig", lab.kubeconfig_for(namespace, "some"))
    assert result.status == 3
    assert 'cannot list resource "clusters"' in result.err
    assert staying(release.namespace) == [*PARTS, "Secret"]


def test_the_autoscaler_is_switched_off_at_once(lab, release, run):
    for is_enabled in (True, False):
        assert run("apply", whole(autoscaler={"enabled": is_enabled}), "--yes").status == 0
        assert ("prod-autoscaler" in lab.kubectl("get", "deploy,sa,role", "-n", release.namespace.name)) == is_enabled


def test_a_paused_cluster_stays_paused_and_holds_an_upgrade_of_the_workers(lab, release, run):
    namespace = release.namespace
    assert run("apply", whole(), "--yes").status == 0
    namespace.wait_until(lambda: namespace.get("KubeadmControlPlane", "prod-control-plane").get("status"), "it is seen")
    namespace.patch("Cluster", "prod", {"spec": {"paused": True}})
    lab.kubectl("wait", "--for=condition=Paused", "kcp/prod-control-plane", "-n", namespace.name, "--timeout=240s")
    namespace.patch("KubeadmControlPlane", "prod-control-plane", {"status": {"version": "v1.34.3"}}, "status")
    assert "No changes" in run("plan", whole(), "--live").out
    assert "newer than the control plane's 1.34.3" in run("apply", whole(kubernetesVersion="1.35.0"), "--yes").out
    assert "resume it first" in run("destroy", whole(), "--confirm=prod").out


def test_the_guide_shows_the_real_plan(lab, nodemill, tmp_path_factory):
    lab.kubectl("create", "namespace", "clusters")
    programs = tmp_path_factory.mktemp("programs")
    Reader("docs/getting-started/whole-cluster.md", programs, KUBECONFIG=str(lab.kubeconfig)).follow()
