"""Servers that join a real API server. No guest boots on that cloud, so the test plays the kubelet."""

import base64
import json
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import yaml

from nodemill.objects import kinds
from tests.support.engines import run_program
from tools.binaries import binary
from tools.control_plane import wait_until

pytestmark = [
    pytest.mark.server,
    pytest.mark.xdist_group("openstack"),
    pytest.mark.parametrize("site", ["openstack"], indirect=True),
]

JOINING = {"kubernetesVersion": "1.34.3", "join": {"enabled": True}}


def add_ready_node(release, name):
    status = {"conditions": [{"type": "Ready", "status": "True"}]}
    release.client.api(kinds.NODE).create({"metadata": {"name": name}, "status": status})


def tokens_of(site, release):
    secrets = release.client.api(kinds.SECRET, "kube-system").all()
    return [item for item in secrets if f" {site.release}-".encode() in base64.b64decode(item["data"]["description"])]


def test_a_machine_has_a_token_until_its_node_is_ready(site, controlled):
    cluster, nodes = controlled.cluster, controlled.client.api(kinds.NODE)
    join = {**JOINING, "join": {"enabled": True, "kubeconfig": str(cluster.kubeconfig)}}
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
        assert (applying.done(), len(tokens_of(site, controlled))) == (False, 1)
        add_ready_node(controlled, name)
        result = applying.result()
    assert (result.status, token.partition(".")[2] in result.out + result.err) == (0, False), result.err
    assert "node-role.kubernetes.io/web" in nodes.get(name)["metadata"]["labels"]
    assert tokens_of(site, controlled) == []
    site.destroy()
    assert nodes.get(name) is None


def test_another_cluster_a_new_name_or_a_deleted_node_costs_no_machine(site, controlled, cluster, monkeypatch):
    site.write(JOINING, machineCount=1)
    assert "is not ready after" in site.run("apply", "--yes", "--timeout", "1s").err
    ((name,), before) = site.resources()["machines"], site.resources()
    server_id = site.server(name).id
    add_ready_node(controlled, name)
    site.apply()

    with monkeypatch.context() as wrong_context:
        wrong_context.setenv("KUBECONFIG", str(cluster.kubeconfig))
        for command in (["apply"], ["destroy"], ["replace", name]):
            result = site.run(*command, "--yes")
            assert (result.status, f"{name} has joined another cluster" in result.out) == (1, True), result

    site.demo.compute.update_server(server_id, name=f"{name}-do-not-delete")
    assert "No changes" in site.run("plan", "--live").out
    site.demo.compute.update_server(server_id, name=name)

    controlled.kubectl("delete", "node", name)
    assert "is not ready after 2 s: it has not joined" in site.run("apply", "--yes", "--timeout", "2s").err
    assert (site.resources(), site.server(name).id) == (before, server_id)
    site.destroy()


def test_destroy_revokes_the_token_of_a_machine_that_never_joined(site, controlled):
    site.write(JOINING, machineCount=1)
    site.run("apply", "--yes", "--timeout", "1s")
    assert len(tokens_of(site, controlled)) == 1
    site.destroy()
    assert tokens_of(site, controlled) == []
