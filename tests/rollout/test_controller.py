"""The controller on real libvirt guests and real OpenStack services."""

from pathlib import Path

import pytest

from tests.support.markers import MARKER, assert_no_marker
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
