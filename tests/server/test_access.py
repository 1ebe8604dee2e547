"""Reaching the API server: kubeconfigs, plugins, narrow rights, throttling and pages."""

import io
import json
import os
import sys
from pathlib import Path

import pytest
from urllib3 import HTTPResponse

from nodemill.kube import client
from nodemill.kube.joining import access_in_secret, server_version
from nodemill.kube.kubeconfig import Access
from nodemill.kube.transport import ApiError, Transport
from nodemill.objects import kinds
from nodemill.objects.crds import crds
from tests.support.engines import run_nodemill

pytestmark = pytest.mark.server

NOWHERE = {"name": "nowhere", "cluster": {"server": "https://127.0.0.1:1"}}


def kubeconfig(release, **changes):
    return {**json.loads(release.cluster.kubeconfig.read_text()), **changes}


def test_a_user_with_rights_in_one_namespace(release):
    release.kubectl("create", "serviceaccount", "deployer")
    release.kubectl("create", "role", "deployer", "--verb=*", "--resource=*.*")
    release.kubectl(
        "create", "rolebinding", "deployer", "--role=deployer", f"--serviceaccount={release.namespace}:deployer"
    )
    own = ["--kubeconfig", release.cluster.kubeconfig_for(release.namespace, "deployer")]
    release.write({"web": {}, "batch": {}})
    release.apply(*own)
    release.write({"web": {}})
    release.apply(*own, "--prune")
    assert list(release.get("machinedeployments")) == ["prod-web"]
    release.namespace = "default"
    assert "forbidden" in release.run("apply", "--yes", *own).err


def test_pruning_templates_needs_no_right_to_config_maps(release):
    release.cluster.install_crds(crds())
    resources = "machinedeployments,machinesets,machines,openstackmachinetemplates,kubeadmconfigtemplates"
    release.kubectl("create", "serviceaccount", "pruner")
    release.kubectl("create", "role", "pruner", "--verb=get,list,delete", f"--resource={resources}")
    release.kubectl("create", "rolebinding", "pruner", "--role=pruner", f"--serviceaccount={release.namespace}:pruner")
    for flavor in ("old", "new"):
        release.write({"web": {"machineFlavor": flavor}})
        release.apply()
    own = ["-n", release.namespace, "--kubeconfig", release.cluster.kubeconfig_for(release.namespace, "pruner")]
    result = run_nodemill("prune-templates", release.name, "--yes", "--min-age", "0", *own)
    assert (result.status, len(release.get("openstackmachinetemplates"))) == (0, 1), result.err


def test_the_first_kubeconfig_names_the_context_and_the_flag_wins(release, monkeypatch):
    contexts = [{"name": "nowhere", "context": {"cluster": "nowhere", "user": "admin"}}]
    Path("other").write_text(json.dumps({"clusters": [NOWHERE], "contexts": contexts, "current-context": "nowhere"}))
    release.write({"web": {}})
    monkeypatch.setenv("KUBECONFIG", os.pathsep.join([str(release.cluster.kubeconfig), "other"]))
    assert release.actions() == {"web": "create"}
    monkeypatch.setenv("KUBECONFIG", os.pathsep.join(["other", str(release.cluster.kubeconfig)]))
    result = release.run("plan", "--live")
    assert (result.status, "cannot reach the API server https://127.0.0.1:1" in result.err) == (3, True)
    assert release.actions("--context", "test") == {"web": "create"}
    assert release.run("plan", "--live", "--context", "tpyo").status == 2


@pytest.mark.parametrize("source", ["file", "Secret"])
def test_rotated_credentials_are_read_again_but_another_server_is_not_followed(release, source):
    admin = client.Client(Access(str(release.cluster.kubeconfig)))

    def store(**changes):
        text = json.dumps(kubeconfig(release, **changes))
        Path("config").write_text(text)
        admin.api(kinds.SECRET, release.namespace).apply(
            {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "config"}, "stringData": {"value": text}}
        )

    store(users=[{"name": "admin", "user": {"token": "revoked"}}])
    access = Access("config") if source == "file" else access_in_secret(admin, release.namespace, "config")
    running = client.Client(access)
    store(clusters=[{**NOWHERE, "name": kubeconfig(release)["clusters"][0]["name"]}])
    with pytest.raises(ApiError, match="Unauthorized"):
        server_version(running)
    store()
    assert server_version(running) == "1.34.3"


def test_a_plan_runs_a_credential_plugin_once_and_shows_its_complaint(release, capfd):
    status = kubeconfig(release)["users"][0]["user"]
    answer = {"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential", "status": status}
    release.write({"web": {}})

    def plan_with(program):
        plugin = {"apiVersion": answer["apiVersion"], "command": sys.executable, "args": ["-c", program]}
        Path("config").write_text(json.dumps(kubeconfig(release, users=[{"name": "admin", "user": {"exec": plugin}}])))
        return release.run("plan", "--live", "--kubeconfig", "config")

    assert "creates the group" in plan_with(f"open('runs', 'a').write('x'); print({json.dumps(answer)!r})").out
    assert Path("runs").read_text() == "x"
    failed = plan_with("exit('log in first')")
    assert (failed.status, "failed with the status 1" in failed.err) == (3, True)
    assert "log in first" in capfd.readouterr().err


@pytest.mark.parametrize("content", [None, "users: [{token: hunter2", "- hunter2", ""])
def test_a_bad_kubeconfig_is_named_and_not_quoted(release, content):
    if content is not None:
        Path("config").write_text(content)
    release.write({"web": {}})
    result = release.run("plan", "--live", "--kubeconfig", "config")
    assert (result.status, "error: config: " in result.err, "hunter2" in result.err) == (2, True, False)


def test_throttling_and_pages(release, monkeypatch):
    send, queries, throttled = Transport._send, [], set()

    def throttling(transport, method, path, query, *rest, **options):
        """Every request is turned away once."""
        if (request := repr((method, path, query))) not in throttled:
            throttled.add(request)
            return HTTPResponse(io.BytesIO(b"Too many requests"), {"Retry-After": "0"}, 429)
        queries.append(dict(query))
        return send(transport, method, path, query, *rest, **options)

    monkeypatch.setattr(Transport, "_send", throttling)
    monkeypatch.setattr(client, "PAGE_SIZE", 2)
    release.write({f"g{index}": {} for index in range(5)})
    release.apply()
    assert set(release.actions().values()) == {"none"}
    assert len(release.get("machinedeployments")) == 5
    assert any(query.get("continue") for query in queries)
