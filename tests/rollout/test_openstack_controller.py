"""The controller on real OpenStack services: whose the machines are, and what it may delete."""

import json
import time
from pathlib import Path

import pytest

from nodemill.objects import kinds
from nodemill.objects.crds import crds
from tests.labs.openstack.actions import act, attached, ids, servers, use_clouds_yaml, volumes
from tests.support.cluster import running_cluster
from tests.support.controller import ControlledRelease
from tests.support.engines import run_nodemill
from tests.support.markers import MARKER, assert_no_marker
from tools.control_plane import wait_until

pytestmark = [
    pytest.mark.server,
    pytest.mark.xdist_group("openstack"),
    pytest.mark.parametrize("site", ["openstack"], indirect=True),
]


def deploy(release, site, top_level=None, **keys):
    release.name = site.release
    release.write({"web": {**site.group, "machineCount": 1, **keys}}, drivers=site.drivers, **top_level or {})
    release.helm()


def manager_of(release):
    return f"controller/{release.client.api(kinds.NAMESPACE).get(release.namespace)['metadata']['uid']}"


def managers(site):
    return {server.id: server.metadata["nodemill:manager"] for server in servers(site)}


def test_a_controller_takes_over_from_apply_and_a_second_manager_is_refused(site, controlled, tmp_path, monkeypatch):
    def run_directly(command):
        groups = {"web": {**site.group, "machineCount": 1}}
        values = {"kubernetesVersion": "1.34.3", "drivers": site.drivers, "nodeGroups": groups}
        Path("direct.yaml").write_text(json.dumps(values))
        return run_nodemill(command, site.release, "-n", controlled.namespace, "-f", "direct.yaml", "--yes")

    assert run_directly("apply").status == 0
    (server,) = servers(site)
    deploy(controlled, site)
    controlled.start_controller()
    controlled.wait_for("web")
    assert managers(site) == {server.id: manager_of(controlled)}
    for result in map(run_directly, ("apply", "destroy")):
        assert (result.status, "is run by a controller" in result.out + result.err) == (1, True), result.err

    (folder := tmp_path / "other").mkdir()
    with running_cluster(folder) as other_cluster:
        other_cluster.install_crds(crds())
        other_cluster.kubectl("create", "namespace", controlled.namespace)
        monkeypatch.setattr(other_cluster, "new_namespace", lambda: controlled.namespace)
        monkeypatch.setenv("KUBECONFIG", str(other_cluster.kubeconfig))
        other = ControlledRelease(other_cluster)
        deploy(other, site, machineImage="tiny-2")
        other.start_controller()
        try:
            other.wait_for("web", "Refused", "the controller of another cluster")
            assert managers(site) == {server.id: manager_of(controlled)}

            other.apply("--take-over")
            other.wait_for("web")
            assert list(managers(site).values()) == [manager_of(other)]
            controlled.wait_for("web", "Refused", "the controller of another cluster")
            controlled.stop_controllers()
            assert (other.run("destroy", "--yes").status, ids(site)) == (0, set())
        finally:
            other.stop_controllers()


def test_retained_disks_go_only_with_delete_retained(site, controlled):
    keys = {"additionalBlockDevices": {"data": {"size": 1, "retain": True}}}
    deploy(controlled, site, **keys, machineCount=2)
    controlled.start_controller()
    controlled.wait_for("web")
    first, second = sorted(volumes(site), key=lambda volume: volume.name)

    deploy(controlled, site, **keys)
    controlled.wait_for("web")
    assert "--delete-retained removes" in controlled.apply().out
    assert {volume.id for volume in volumes(site)} == {first.id, second.id}
    controlled.apply("--delete-retained")
    wait_until(lambda: controlled.all("VNodeGroup")[0]["status"]["retainedDisks"] == ["0/data"], "one disk is left")
    controlled.wait_for("web")
    assert attached(servers(site)[0]) == [volume.id for volume in volumes(site)] == [first.id]

    result = controlled.run("destroy", "--yes", "--delete-retained")
    assert (result.status, f"{site.release}-web-0/data" in result.out, ids(site)) == (0, True, set()), result.err
    assert controlled.all("VNodeGroup") == []


def test_a_health_check_leaves_a_rescued_server_alone(site, controlled):
    """No guest boots there, so the test plays the kubelet."""
    nodes = controlled.client.api(kinds.NODE)
    deploy(controlled, site, {"join": {"enabled": True}})
    controlled.start_controller()
    (server,) = wait_until(lambda: servers(site), "the server is made")
    nodes.create({"metadata": {"name": server.name}, "status": {"conditions": [{"type": "Ready", "status": "True"}]}})
    controlled.wait_for("web")

    act(site.demo, server, {"rescue": {}}, "RESCUE")
    controlled.set_status("node", server.name, {"conditions": [{"type": "Ready", "status": "False"}]})
    # The values allow no startup timeout this short.
    rules = [{"type": "Ready", "status": "False", "timeoutSeconds": 1}]
    hasty = {"spec": {"healthCheck": {"nodeStartupTimeoutSeconds": 1, "unhealthyConditions": rules}}}
    controlled.client.api(kinds.VNODE_GROUP, controlled.namespace).patch(f"{site.release}-web", hasty)
    wait_until(lambda: controlled.condition(f"{site.release}-web"), "the controller has read the check")
    time.sleep(4)  # several looks, and well past both timeouts
    assert ids(site) == {server.id}

    act(site.demo, server, {"unrescue": None})
    wait_until(lambda: "deleting, because it is unhealthy" in Path("controller.log").read_text(), "it is condemned")
    assert (controlled.run("destroy", "--yes").status, ids(site)) == (0, set())


def test_a_rotated_password_needs_no_restart(site, controlled, monkeypatch):
    identity = site.admin.identity
    user = identity.create_user(name=site.release, password=MARKER, domain_id="default")
    identity.assign_project_role_to_user(site.demo.current_project_id, user, identity.find_role("member"))
    use_clouds_yaml(monkeypatch, lambda entry: entry["auth"].update(username=user.name, password=f"old-{MARKER}"))
    deploy(controlled, site, machineCount=0)
    controlled.start_controller()
    controlled.wait_for("web", "Waiting", "401")
    use_clouds_yaml(monkeypatch, lambda entry: entry["auth"].update(password=MARKER))
    controlled.wait_for("web")
    assert_no_marker(controlled.kubectl("get", "vnodegroups,events", "-o", "yaml") + controlled.stop_controllers())
