"""The controller on simulated Nodes, with the real API server, controller manager, scheduler and kwok."""

import json
import sys
from pathlib import Path

import pytest

import nodemill as api
from nodemill.common.trees import lookup
from nodemill.objects.crds import crds
from tests.support.cluster import running_cluster
from tests.support.controller import KWOK, is_available
from tests.support.engines import run_program
from tools.control_plane import free_ports, wait_until

pytestmark = [pytest.mark.server, pytest.mark.xdist_group("controller")]

STATIC = {**KWOK, "staticIPs": ["10.0.0.1-10.0.0.9"]}


def within_budget(release, fewest, most):
    def check():
        nodes = release.nodes().values()
        assert sum(map(is_available, nodes)) >= fewest
        assert len(nodes) <= most

    return check


def writes(release):
    """By everything but the Lease, which is renewed with a read and a write in turn."""
    return release.versions("vnodes,vnodegroups,staticipallocations,events")


def test_a_groups_life_under_helm(controlled):
    group = {
        **STATIC,
        "capacity": {"cpu": 16},
        "nodeLabels": {"team": "data", "node-role.kubernetes.io/gpu": ""},
        "nodeTaints": [{"key": "gpu", "effect": "NoSchedule"}],
    }
    controlled.run_groups({"web": group})
    controlled.kubectl("wait", "vnodegroups,vnodes", "--all", "--for=condition=Ready", "--timeout=30s")
    vnode = controlled.all("VNode")[0]
    node = controlled.nodes()[vnode["metadata"]["name"]]
    assert {"team": "data", "node-role.kubernetes.io/gpu": ""}.items() <= node["metadata"]["labels"].items()
    assert (node["status"]["allocatable"]["cpu"], node["spec"]["taints"][0]["key"]) == ("16", "gpu")
    assert {key: vnode["status"][key] for key in ("phase", "addresses", "launchTime", "k8sNodeName")} == {
        "phase": "Running",
        "addresses": [{"type": "InternalIP", "address": "10.0.0.1"}],
        "launchTime": node["metadata"]["creationTimestamp"],
        "k8sNodeName": vnode["metadata"]["name"],
    }
    assert vnode["status"]["nodeInfo"]["kubeletVersion"] == "v1.34.3"
    assert vnode["status"]["nodeInfo"]["systemUUID"] == node["status"]["nodeInfo"]["systemUUID"] != ""
    assert (controlled.http("/healthz"), controlled.http("/readyz")) == ("ok\n", "ok\n")
    # A pass writes the statuses first, and its metrics and Events last.
    wait_until(lambda: sum(": ready at" in event["message"] for event in controlled.all("Event")) == 3, "Events come")
    ready = f'nodemill_machines{{group="{controlled.name}-web",state="ready"}} 3'
    wait_until(lambda: ready in controlled.http("/metrics"), "the metrics agree")
    assert f'nodemill_machines{{group="{controlled.name}-web",state="failed"}} 0' in controlled.http("/metrics")

    first = controlled.uids()
    controlled.write({"web": {**group, "nodeLabels": {"team": "data"}}})
    controlled.helm()
    controlled.wait_for("web")
    assert (controlled.uids(), "node-role" in str(controlled.nodes())) == (first, False)

    def rolls_in_sight():
        within_budget(controlled, 2, 3)()
        for _ in range(20):
            assert f'nodemill_stalled{{group="{controlled.name}-web"}} 0' in controlled.http("/metrics")

    controlled.write({"web": {**group, "machineImage": "new"}})
    controlled.helm()
    controlled.wait_for("web", watching=rolls_in_sight)
    assert controlled.uids().keys().isdisjoint(first)
    wait_until(lambda: set(controlled.get("vnodes")) == set(controlled.nodes()), "the old VNodes are gone")
    assert {
        item["current"] and item["state"]
        for item in json.loads(controlled.run("status", "--format", "json").out)["machines"]
    } == {"ready"}

    def passes():
        return float(controlled.http("/metrics").partition("\nnodemill_reconcile_seconds_count ")[2].split()[0])

    before, idle_from = writes(controlled), passes()
    controlled.kubectl("create", "configmap", "wake-up")
    wait_until(lambda: passes() > idle_from, "the controller has looked again")
    assert {key: version for key, version in writes(controlled).items() if key[0] != "Event" or key in before} == before

    assert controlled.run("destroy", "--yes").status == 0
    assert (controlled.nodes(), controlled.versions("vnodes,vnodegroups,staticipallocations,deployments,roles")) == (
        {},
        {},
    )


@pytest.mark.parametrize(
    "order", ["VNodeGroup VNode StaticIPAllocation ConfigMap", "ConfigMap VNode VNodeGroup StaticIPAllocation"]
)
def test_the_order_of_arrival_does_not_matter(controlled, order):
    controlled.run_groups({"web": {**STATIC, "machineCount": 2}})
    old = controlled.uids()
    controlled.write({"web": {**STATIC, "rebuild": "1"}})
    rendered = api.render(api.load_values("values.yaml"), controlled.name, controlled.namespace)
    *early, last = order.split()
    for kind in early:
        objects = [item for item in rendered if item["kind"] == kind]
        # Without its allocation, the policy lets the third slot's VNode in too.
        controlled.cluster.apply(objects, "--server-side", "--force-conflicts")
    controlled.wait_for("web", "Waiting", last)
    assert controlled.uids() == old
    controlled.cluster.apply([item for item in rendered if item["kind"] == last], "--server-side", "--force-conflicts")
    controlled.wait_for("web", watching=within_budget(controlled, 2, 3))
    assert set(controlled.nodes()) == {item["metadata"]["name"] for item in rendered if item["kind"] == "VNode"}


def test_a_budget_holds_up_a_drain_and_a_rollback_takes_the_cordon_back(controlled):
    controlled.run_groups({"web": {**KWOK, "machineCount": 1}})
    old = controlled.uids()
    controlled.run_pod("database", *old)
    controlled.write({"web": {**KWOK, "machineCount": 1, "rebuild": "1"}})
    controlled.helm()
    controlled.wait_for("web", "RollingOut", f"{controlled.namespace}/database cannot be evicted")
    assert (controlled.uids(), any(map(is_available, controlled.nodes().values()))) == (old, False)

    controlled.write({"web": {**KWOK, "machineCount": 1}})
    controlled.helm("helm3")
    controlled.wait_for("web")
    assert (controlled.uids(), all(map(is_available, controlled.nodes().values()))) == (old, True)
    assert "deletionTimestamp" not in controlled.all("Pod")[0]["metadata"]

    controlled.write({"web": {**KWOK, "machineCount": 1, "rebuild": "1", "nodeDrainTimeout": "3s"}})
    controlled.helm("helm3")
    controlled.wait_for("web")
    assert controlled.uids().keys().isdisjoint(old)


def test_a_workload_blocks_a_removal(controlled):
    controlled.run_groups({"web": KWOK, "kept": KWOK}, drivers={"kwok": {}})
    old = controlled.uids()
    controlled.run_pod("database", max(old))
    controlled.kubectl("delete", "pdb", "database")
    controlled.kubectl("delete", "vnodegroup", f"{controlled.name}-kept")
    controlled.write({}, drivers={"kwok": {}})
    result = controlled.run("apply", "--yes", "--prune", "--wait", "--group", "web")
    assert (result.status, f"while its Nodes run {controlled.namespace}/database" in result.err) == (3, True), (
        result.err
    )
    assert controlled.uids() == old

    controlled.stop_controllers()
    controlled.write({}, drivers={"kwok": {}}, uninstallStrategy="RemoveWorkloads")
    controlled.helm()
    controlled.start_controller()
    wait_until(lambda: not controlled.all("VNodeGroup"), "the group is gone")
    assert controlled.uids() == {name: uid for name, uid in old.items() if "kept" in name}
    controlled.kubectl("delete", "vnode", min(old))
    assert len(controlled.uids()) == 2


def test_deleting_a_protected_groups_objects_spares_workloads(controlled):
    controlled.run_groups({"web": {**KWOK, "deletionProtection": False}})
    old, group = controlled.uids(), f"{controlled.name}-web"
    controlled.run_pod("database", max(old))
    controlled.kubectl("delete", "vnodegroup", group, "--wait=false")
    controlled.wait_for("web", "Refused", "database")
    controlled.kubectl("patch", "vnodegroup", group, "--type=merge", "-p", '{"spec":{"deletionProtection":true}}')
    wait_until(lambda: not controlled.all("VNodeGroup"), "the group is let go")

    controlled.kubectl("delete", "vnode", max(old), "--wait=false")
    wait_until(lambda: "database" in controlled.condition(max(old), "VNode").get("message", ""), "it is refused")
    assert controlled.uids() == old


def test_no_successor_comes_while_a_machine_is_out_of_sight(controlled):
    controlled.run_groups({"web": KWOK})
    old = controlled.uids()
    stray = controlled.get("vnodes")[min(old)]
    metadata = {key: stray["metadata"][key] for key in ("labels", "finalizers")} | {"name": f"{controlled.name}-far"}
    controlled.stop_controllers()
    far = {**stray, "metadata": metadata, "spec": {"driver": "libvirt", "host": "far"}}
    controlled.create_all({key: value for key, value in far.items() if key != "status"})
    status = json.dumps({"status": {"launchTime": "2020-01-01T00:00:00Z"}})
    controlled.kubectl("patch", "vnode", metadata["name"], "--subresource=status", "--type=merge", "-p", status)
    controlled.write({"web": {**KWOK, "machineImage": "other"}})
    controlled.helm()
    controlled.start_controller()
    controlled.wait_for("web", "Refused", f"the machine of {metadata['name']} may still run")
    assert controlled.uids() == old

    controlled.kubectl("patch", "vnode", metadata["name"], "--type=merge", "-p", '{"metadata":{"finalizers":null}}')
    controlled.wait_for("web")
    assert controlled.uids().keys().isdisjoint(old)


def test_an_unhealthy_or_deleted_machine_is_made_again(controlled):
    check = {"maxUnhealthy": 1, "unhealthyConditions": [{"type": "Burning", "status": "True", "timeout": "1s"}]}
    surging = {"rollingUpdate": {"maxUnavailable": 0, "maxSurge": 1}}
    controlled.run_groups({"web": {**KWOK, "healthCheck": {"spec": check}, "rolloutStrategy": surging}})
    old = controlled.uids()
    first, second, third = sorted(old)

    def set_burning(name, status):
        condition = {"type": "Burning", "status": status, "lastTransitionTime": "2020-01-01T00:00:00Z"}
        controlled.kubectl(
            "patch", "node", name, "--subresource=status", "-p", json.dumps({"status": {"conditions": [condition]}})
        )

    controlled.stop_controllers()
    set_burning(first, "True")
    set_burning(second, "True")
    controlled.start_controller()
    wait_until(lambda: "Burning" in str(controlled.get("vnodes")[second]["status"]), "the controller has seen both")
    assert controlled.uids() == old
    set_burning(second, "False")
    wait_until(lambda: controlled.uids().get(first) not in (None, old[first]), "the unhealthy one is replaced")

    assert controlled.run("replace", third, "--yes").status == 0
    wait_until(lambda: controlled.uids().get(third) not in (None, old[third]), "the deleted one is back")
    controlled.wait_for("web")
    assert (controlled.uids()[second], set(controlled.get("vnodes"))) == (old[second], set(old))
    controlled.helm()  # which takes the controller's VNode for its own


def test_of_two_hand_written_vnodes_with_one_address_one_runs(controlled):
    def vnode(name, **spec):
        return {
            "apiVersion": "virt.dev/v1alpha1",
            "kind": "VNode",
            "metadata": {"name": f"{controlled.name}-{name}"},
            "spec": spec,
        }

    def phases():
        return sorted(lookup(item, ("status", "phase"), "") for item in controlled.all("VNode"))

    controlled.write({}, controller={"defaultDriver": "kwok", "defaultImage": "plain"})
    controlled.helm()
    odd = [vnode("elsewhere", driver="libvirt"), vnode("path", devices={"disks": [{"name": "../../etc/passwd"}]})]
    controlled.create_all(
        vnode("a", staticIP="2001:db8::1", memory={"guest": "1.5G"}), vnode("b", staticIP="2001:DB8:0::1"), *odd
    )
    controlled.start_controller()
    wait_until(lambda: phases() == ["Pending", "Pending", "Pending", "Running"], "one runs")
    ((winner, node),) = controlled.nodes().items()
    assert (node["status"]["nodeInfo"]["osImage"], node["status"]["capacity"]["memory"]) == ("plain", "1431Mi")
    messages = [
        controlled.condition(f"{controlled.name}-{name}", "VNode")["message"] for name in ("b", "elsewhere", "path")
    ]
    for message, expected in zip(
        messages, (f"is taken by {winner}", "does not run the driver libvirt", "disks need distinct names"), strict=True
    ):
        assert expected in message

    controlled.kubectl("delete", "vnode", winner)
    wait_until(lambda: list(controlled.nodes()) == [f"{controlled.name}-b"], "the other one runs")


def test_killing_the_leader_and_the_api_server_loses_and_duplicates_nothing(controlled):
    paced = {**STATIC, "machineCount": 6, "rolloutStrategy": {"pauseBetweenBatches": "1s"}}
    controlled.run_groups({"web": paced})
    old, leader = controlled.uids(), controlled.processes[0]
    controlled.start_controller(f"--port={free_ports(1)[0]}")
    controlled.write({"web": {**paced, "rebuild": "1"}})
    controlled.helm()
    check, made = within_budget(controlled, 5, 6), {}

    def new_nodes():
        check()
        for name, uid in controlled.uids().items():
            assert name in old or made.setdefault(name, uid) == uid
        return len(made)

    wait_until(new_nodes, "the rollout has begun")
    leader.kill()
    at_the_kill = new_nodes()
    wait_until(lambda: new_nodes() > at_the_kill + 1, "the other one has taken over")
    assert len(made) < 6
    controlled.cluster.control_plane.kill("kube-apiserver")
    controlled.cluster.control_plane.start_api_server()
    controlled.wait_for("web", watching=new_nodes)
    assert (controlled.uids(), len(made)) == (made, 6)
    controlled.stop_controllers(was_never_forbidden=False)  # an API server that is starting has yet to read the roles


def test_outdated_crds_stop_it(nodemill, tmp_path):
    outdated = json.loads(json.dumps(crds()))
    (version,) = next(crd["spec"]["versions"] for crd in outdated if crd["spec"]["names"]["kind"] == "VNodeGroup")
    del version["schema"]["openAPIV3Schema"]["properties"]["spec"]["properties"]["paused"]
    Path("values.yaml").write_text("nodeGroups: {}\n")
    with running_cluster(tmp_path) as cluster:
        cluster.install_crds(outdated)
        result = run_program(
            sys.executable,
            "-m",
            "nodemill",
            "controller",
            "lab",
            "-f",
            "values.yaml",
            "--port=0",
            "--kubeconfig",
            cluster.kubeconfig,
        )
    assert (result.status, "they lack VNodeGroup.spec.paused; run nodemill crds" in result.err) == (3, True), result.err
