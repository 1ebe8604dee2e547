"""Holds, drift, logs, status and progress on both real backends, under `apply` and under the controller."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from nodemill.objects import kinds
from tests.support.engines import run_program
from tests.support.markers import MARKER, assert_no_marker
from tools.control_plane import wait_until

pytestmark = pytest.mark.server

DATA_DISK = {"additionalBlockDevices": {"data": {"size": 1}}}
TIME = r"\d\d:\d\d:\d\d"


def said(result, status=0):
    assert result.status == status, result.out + result.err
    return result.out + result.err


def test_a_held_machine_under_apply(site):
    site.write()
    site.apply()
    first, second = site.machines()
    held, short = first["name"], f"{site.release}-web-0"
    assert (first["addresses"], all([first["id"], first["id"] != second["id"]])) == ([site.address(10)], True)
    assert said(site.run("status", "--check"))
    Path("hosts.yaml").write_text(site.run("inventory").out)
    ansible = run_program(Path(sys.executable).with_name("ansible-inventory"), "-i", "hosts.yaml", "--list")
    listed = json.loads(ansible.out)
    assert listed["_meta"]["hostvars"][held]["ansible_host"] == site.address(10)
    assert listed[f"{site.release}_web"]["hosts"] == [held, second["name"]]

    assert re.search(
        rf"{held} is held since 20\S+Z \(a <b> & é\)", said(site.run("hold", short, "--reason", "a <b> & é"))
    )
    site.stop(held)
    assert "It leaves 1 machine not matching the values" in said(site.run("apply", "--yes"))
    assert "(a <b> & é)" in said(site.run("status", "--check"))
    assert "run nodemill unhold first" in said(site.run("replace", site.address(10), "--yes"), 3)

    site.write(machineImage="tiny-2")
    assert "use up its budget" in said(site.run("plan", "--live"))
    assert "cannot go on within the budget" in said(site.run("apply", "--yes"), 3)
    assert "web has halted" in said(site.run("status"))
    assert f"{held} is outdated" in said(site.run("status", "--check"), 1)
    site.write(machineImage="tiny-2", rolloutStrategy={"rollingUpdate": {"maxUnavailable": 2}})
    story = said(site.run("apply", "--yes"))
    assert all(phase in story for phase in ("creating (1 of 1)", f"ready at {site.address(11)} (1 of 1)")), story

    site.write(machineCount=0)
    said(site.run("apply", "--yes"))
    assert "run nodemill unhold first" in said(site.run("destroy", "--yes"), 3)
    assert [(item["id"], item["state"]) for item in site.machines()] == [(first["id"], "stopped")]
    assert "is not held" in said(site.run("unhold", site.address(10)))
    assert site.apply() == (0, 0, 1)


@pytest.mark.xdist_group("libvirt")
@pytest.mark.parametrize("site", ["libvirt"], indirect=True)
def test_a_hold_outlasts_the_domains_definition(site):
    disks = {"additionalBlockDevices": {"data": {"size": 1}, "kept": {"size": 1, "retain": True}}}
    site.write(machineCount=1, **disks)
    site.apply()
    name, volumes = site.machines()[0]["name"], site.resources()["volumes"]
    domain = site.connection.lookupByName(name)
    domain.managedSave()
    said(site.run("hold", name, "--reason", "rescue"))
    domain.create()  # with the definition that it was saved with
    site.write(machineCount=0, **disks)
    assert "Leaves" in said(site.run("apply", "--yes", "--delete-retained"))

    domain.destroy()
    domain.undefine()
    assert "(rescue)" in said(site.run("apply", "--yes", "--delete-retained"))
    assert set(volumes) < set(site.resources()["volumes"])
    said(site.run("unhold", name))
    site.apply("--delete-retained")
    assert site.resources()["volumes"] == []


def test_a_boot_that_times_out(site):
    login = {"registryAuth": {"ghcr.io": {"username": "robot", "password": MARKER}}}
    site.write(login, machineCount=1)
    site.apply()
    (name,) = site.resources()["machines"]
    wait_until(lambda: site.last_words in said(site.run("logs", name)), "it has booted")

    with site.with_a_closed_port() as (run, port):
        site.write(login, machineCount=1, readyPort=port)
        story = said(run("apply", "--yes", "--timeout", "1s"), 3)
        assert re.search(rf"{name}: booting \(until {TIME}\)", story)
        assert f"| {site.last_words}" in story
        assert "0 created, 0 replaced, 0 deleted, 1 failed" in story
        status = said(run("status", "--check"), 1)
    assert all(text in status for text in (f"{name} is failed", f"has halted: {name} is not ready after 1 s"))
    assert_no_marker(story + status + said(site.run("logs", name)))

    site.write(login, machineCount=1)
    site.apply()
    assert "has halted" not in said(site.run("status", "--check"))
    line = [sys.executable, "-m", "nodemill", *site.arguments("logs", name, "--follow")]
    with subprocess.Popen(line, stdout=subprocess.PIPE, text=True) as following:
        assert any(site.last_words in text for text in following.stdout)
        if more := site.write_to_console(name):
            assert following.stdout.readline() == more
        assert following.poll() is None
        following.kill()


def test_drift(site):
    site.write(machineCount=1, **DATA_DISK)
    site.apply()
    (before,) = site.machines()
    mendable, lasting = site.drift(before["name"])
    status, plan = said(site.run("status", "--check"), 1), said(site.run("plan", "--live"))
    assert sorted(site.machines()[0]["drift"]) == sorted([*mendable, *lasting])
    assert all(text in status and text in plan for text in (*mendable, *lasting))

    assert site.apply() == (0, 0, 0)
    assert [(item["id"], item["drift"]) for item in site.machines()] == [(before["id"], lasting)]
    assert "No changes" not in said(site.run("plan", "--live"))

    site.write(machineCount=1, rolloutStrategy={"type": "OnDelete"}, **DATA_DISK, **site.small_change[0])
    assert "Leaves 1 outdated machine running until you replace each" in said(site.run("plan", "--live"))
    assert site.small_change[1] in said(site.run("replace", "web-0", "--dry-run"))


@pytest.mark.xdist_group("libvirt")
@pytest.mark.parametrize("site", ["libvirt"], indirect=True)
def test_another_cpu_count_is_drift_and_replaces_nothing(site):
    site.write(machineCount=1, cpu={"cores": 2})
    site.apply()
    (before,), text = site.machines(), "it has 1 CPU from its next start on, not 2"
    site.connection.lookupByName(before["name"]).setVcpusFlags(1, 2)  # in its definition
    assert text in said(site.run("status", "--check"), 1)
    assert text in said(site.run("plan", "--live"))
    assert site.apply() == (0, 0, 0)
    assert [(item["id"], item["drift"]) for item in site.machines()] == [(before["id"], [text])]


def test_under_the_controller(site, controlled):
    """The test plays the kubelet."""
    controlled.name, nodes, group = site.release, controlled.client.api(kinds.NODE), f"{site.release}-web"

    def deploy(**keys):
        disk = {"data": {"size": 1, "retain": True}}
        web = {**site.group, "machineCount": 1, "staticIPs": [site.address(10)], "additionalBlockDevices": disk, **keys}
        controlled.write({"web": web}, drivers=site.drivers, join={"enabled": True})
        controlled.helm()

    def status():
        return json.loads(said(controlled.run("status", "--format=json")))

    deploy()
    assert [item["state"] for item in status()["machines"]] == ["missing"]
    controlled.start_controller()
    name = status()["machines"][0]["name"]
    wait_until(lambda: f"{name}: joining" in Path("controller.log").read_text(), "it has booted")
    nodes.create({"metadata": {"name": name}, "status": {"conditions": [{"type": "Ready", "status": "True"}]}})
    controlled.wait_for("web")
    (before,) = status()["machines"]
    assert (bool(before["id"]), [disk["name"] for disk in status()["retainedDisks"]]) == (True, ["data"])
    wait_until(lambda: site.last_words in said(controlled.run("logs", site.address(10))), "its console is whole")

    assert "(debugging)" in said(controlled.run("hold", f"{group}-0", "--reason=debugging"))
    mendable, lasting = site.drift(name)
    controlled.processes.pop().kill()
    controlled.set_status("node", name, {"conditions": [{"type": "Ready", "status": "False"}]})
    # The values allow no timeouts this short.
    rules = [{"type": "Ready", "status": "False", "timeoutSeconds": 1}]
    hasty = {"spec": {"healthCheck": {"nodeStartupTimeoutSeconds": 1, "unhealthyConditions": rules}}}
    controlled.client.api(kinds.VNODE_GROUP, controlled.namespace).patch(group, hasty)
    controlled.client.api(kinds.LEASE, controlled.namespace).delete(controlled.all("Lease")[0])  # to save its 15 s
    controlled.start_controller()
    controlled.wait_for("web", "Held", "debugging")
    assert sorted(status()["machines"][0]["drift"]) == sorted([*mendable, *lasting])
    controlled.client.api(kinds.VNODE_GROUP, controlled.namespace).patch(group, {"spec": {"healthCheck": None}})

    for keys in ({"machineImage": "tiny-2"}, {"machineCount": 0}):
        deploy(**keys)
        controlled.wait_for("web", "Held", "debugging")
        assert [item["id"] for item in status()["machines"]] == [before["id"]]
        assert f"Leaves {name} as it is" in said(controlled.run("plan", "--live"))
    assert "done, except that" in said(controlled.run("apply", "--yes", "--wait"))

    deploy()
    controlled.set_status("node", name, {"conditions": [{"type": "Ready", "status": "True"}]})
    assert "is not held" in said(controlled.run("unhold", name))
    wait_until(lambda: status()["machines"][0]["drift"] == lasting, "it is repaired")
    assert [item["id"] for item in status()["machines"]] == [before["id"]]
    assert all(text in said(controlled.run("plan", "--live")) for text in lasting)
    assert f"{name} is drifted" in said(controlled.run("status", "--check"), 1)
    said(controlled.run("destroy", "--yes", "--delete-retained"))
