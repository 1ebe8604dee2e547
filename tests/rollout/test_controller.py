"""The controller, and joining, on real libvirt guests and real OpenStack services."""

import base64
import json
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import yaml

from nodemill.objects import kinds
from tests.support.engines import run_program
from tests.support.markers import MARKER, assert_no_marker
from tools.binaries import binary
from tools.control_plane import wait_until

pytestmark = pytest.mark.server


def test_helm_rolls_machines_within_the_budget(site, controlled):
    controlled.name = site.release
    group = {**site.group, "machineCount": 2, "staticIPs": [f"{site.address(10)}-{site.address(19)}"]}
    controlled.kubectl("create", "secret", "generic", "login", f"--from-literal=key={MARKER}")
    source = {"secret": {"name": "login", "key": "key"}}
    group["kubeadmConfigSpec"] = {
        "files": [{"path": "/etc/login", "contentFrom": source}],
        "users": [{"name": "admin", "passwdFrom": source}],
    }

    def within_budget():
        assert 1 <= len(site.resources()["machines"]) <= 2
        assert controlled.all("VNodeGroup")[0]["status"]["readyReplicas"] >= 1

    controlled.write({"web": group}, drivers=site.drivers)
    controlled.helm()
    controlled.start_controller()
    controlled.wait_for("web")
    wait_until(lambda: not site.resources()["locks"], "the lock is given back")
    first = site.resources()
    assert [item["status"]["addresses"][0]["address"] for item in controlled.all("VNode")] == [
        site.address(10),
        site.address(11),
    ]

    controlled.write({"web": {**group, "machineImage": "tiny-2"}}, drivers=site.drivers)
    controlled.helm()
    controlled.wait_for("web", watching=within_budget)
    assert site.resources()["addresses"] == first["addresses"]
    assert set(site.resources()["machines"]).isdisjoint(first["machines"])

    controlled.write({"web": {**group, "machineImage": "tpyo"}}, drivers=site.drivers)
    controlled.helm()
    controlled.wait_for("web", "Refused", "tpyo", watching=within_budget)
    controlled.cluster.helm("helm4", "rollback", controlled.name, "1", "-n", controlled.namespace)
    controlled.wait_for("web", watching=within_budget)
    wait_until(lambda: site.resources() == first, "all is as it was")

    public = controlled.kubectl("get", "vnodes,vnodegroups,configmaps,events", "-o", "yaml") + controlled.http(
        "/metrics"
    )

    destroyed = controlled.run("destroy", "--yes")
    assert (destroyed.status, site.resources()["machines"]) == (0, [])
    assert_no_marker(public + destroyed.out + destroyed.err + Path("controller.log").read_text())


@pytest.mark.xdist_group("openstack")
@pytest.mark.parametrize("site", ["openstack"], indirect=True)
def test_a_machine_gets_a_token_and_is_ready_when_its_node_is(site, controlled):
    """No guest boots there, so the test plays the kubelet."""
    cluster, nodes = controlled.cluster, controlled.client.api(kinds.NODE)
    join = {"kubernetesVersion": "1.34.3", "join": {"enabled": True, "kubeconfig": str(cluster.kubeconfig)}}
    args = {"joinConfiguration": {"nodeRegistration": {"kubeletExtraArgs": {"max-pods": 9}}}}
    site.write({**join, "kubernetesVersion": "1.99.0"}, machineCount=1)
    assert "newer than the control plane's 1.34.3" in site.run("apply", "--yes").out
    site.write(join, machineCount=1, kubeadmConfigSpec=args, nodeLabels={"node-role.kubernetes.io/web": ""})
    with ThreadPoolExecutor() as pool:
        applying = pool.submit(
            run_program, sys.executable, "-m", "nodemill", *site.arguments("apply", "--yes", "--timeout", "3m")
        )
        wait_until(lambda: site.machines()[0]["detail"] == "it has not joined", "the server is up")
        name = site.machines()[0]["name"]
        user_data = yaml.safe_load(base64.b64decode(site.admin.compute.get_server(site.server(name).id).user_data))
        files = {file["path"]: file["content"] for file in user_data["write_files"]}
        Path("join.yaml").write_text(
            files["/run/kubeadm/join.yaml"].replace("/run/kubeadm/discovery.conf", "join.yaml")
        )
        validated = run_program(binary("kubeadm"), "config", "validate", "--config", "join.yaml")
        assert validated.status == 0, validated.err
        token = json.loads(files["/run/kubeadm/join.yaml"])["discovery"]["tlsBootstrapToken"]
        assert "system:bootstrappers:kubeadm:default-node-token" in cluster.kubectl("auth", "whoami", "--token", token)
        assert not applying.done()
        nodes.create({"metadata": {"name": name}, "status": {"conditions": [{"type": "Ready", "status": "True"}]}})
        result = applying.result()
    assert (result.status, token.partition(".")[2] in result.out + result.err) == (0, False), result.err
    assert "node-role.kubernetes.io/web" in nodes.get(name)["metadata"]["labels"]
    site.destroy()
    assert nodes.get(name) is None


@pytest.mark.xdist_group("openstack")
@pytest.mark.parametrize("site", ["openstack"], indirect=True)
def test_two_groups_do_not_count_on_the_same_quota(site, controlled):
    controlled.name = site.release
    quota = f"/os-quota-sets/{site.demo.current_project_id}"
    cores = site.demo.compute.get_limits().absolute.total_cores_used + 1
    site.admin.compute.put(quota, json={"quota_set": {"cores": cores}})
    try:
        controlled.write({name: {**site.group, "machineCount": 1} for name in "ab"}, drivers=site.drivers)
        controlled.helm()
        controlled.start_controller()
        wait_until(lambda: "more cores" in Path("controller.log").read_text(), "one group is refused")
    finally:
        site.admin.compute.delete(quota)
    for group in "ab":
        controlled.wait_for(group)
    # It was refused while the quota still had room for either one.
    first_word = next(line for line in controlled.stop_controllers().splitlines() if f"{site.release}-b" in line)
    assert "needs 2 more cores, surge included, and the quota leaves 1" in first_word
    assert len(site.resources()["machines"]) == 2
