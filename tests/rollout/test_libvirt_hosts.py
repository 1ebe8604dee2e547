"""A host that dies, is declared lost, comes back and is drained, on two real libvirt daemons."""

import contextlib
import json
import shutil
import socket
from pathlib import Path

import pytest

from tests.labs.libvirt import running_libvirt
from tests.rollout.test_days import said
from tests.support.engines import run_program
from tools.control_plane import wait_until

libvirt = pytest.importorskip("libvirt")

pytestmark = [
    pytest.mark.server,
    pytest.mark.xdist_group("libvirt"),
    pytest.mark.parametrize("site", ["libvirt"], indirect=True),
]

LAN = {"bridge": "lan1", "cidr": "192.0.2.0/24"}
SPREAD = {
    "hosts": ["left", "right"],
    "staticIPs": ["192.0.2.10-192.0.2.19"],
    "devices": {"interfaces": [{"name": "lan", "network": "lan", "bridge": {}}]},
}


def add_bridge(host):
    run_program("ip", "-n", host.namespace, "link", "add", LAN["bridge"], "up", "type", "bridge")


@pytest.fixture
def right(site):
    with running_libvirt(beside=site.host) as host:
        add_bridge(site.host)
        add_bridge(host)
        yield host


def drivers(site, right, state=None):
    hosts = {"left": {"uri": site.host.uri}, "right": {"uri": right.uri, "state": state}}
    return {"libvirt": {**site.drivers["libvirt"], "hosts": hosts, "networks": {"lan": LAN}}}


def running_on(host):
    with contextlib.closing(libvirt.open(host.uri)) as connection:
        return {
            domain.name(): (bool(domain.isActive()), bool(domain.autostart())) for domain in connection.listAllDomains()
        }


def test_under_apply(site, right):
    def write(state=None, **keys):
        site.write({"drivers": drivers(site, right, state)}, **SPREAD | keys)

    def places():
        return [(item["slot"], item["host"], item["state"]) for item in site.machines()]

    write()
    site.apply()
    stale = site.machines()[1]["name"]
    right.power_off()
    assert places() == [(0, "left", "ready"), (1, "right", "unknown")]
    assert f"{stale} is unknown" in said(site.run("status", "--check"), 1)
    assert json.loads(site.run("plan", "--live", "--format=json").out)["partial"]

    # Its machine may still run, so moving the slot is not enough, and nor is forgetting the host.
    for top_level in (drivers(site, right), {"libvirt": {"hosts": {"left": {}}, "networks": {"lan": LAN}}}):
        site.write({"drivers": top_level}, **SPREAD | {"hosts": ["left"]})
        assert "hosts.right.state to lost" in said(site.run("apply", "--yes"), 3)
        assert len(site.resources()["machines"]) == 1

    write(staticIPs=["192.0.2.11-192.0.2.19"])
    assert "192.0.2.11 from slot 1 of" in said(site.run("apply", "--yes"), 1)

    later = {"rebuild": "1", "rolloutStrategy": {"rollingUpdate": {"maxUnavailable": 2}}}
    write(**later)
    assert "0 created, 1 replaced, 0 deleted" in said(site.run("apply", "--yes"), 3)
    assert [(item["name"] == stale, item["current"]) for item in site.machines()] == [(False, True), (True, False)]

    write("lost", **later)
    assert "keep it off their network" in said(site.run("plan", "--live"))
    assert site.apply() == (1, 0, 0)
    assert places() == [(0, "left", "ready"), (1, "left", "ready")]

    right.power_on()  # without its bridge, so that its machine cannot start
    assert f"{stale} is left alone, because it is a stale machine" in said(site.run("status"))
    add_bridge(right)
    with contextlib.closing(libvirt.open(right.uri)) as connection:
        connection.lookupByName(stale).create()
    assert "it has to stay off" in said(site.run("apply", "--yes"), 3)
    assert running_on(right) == {stale: (False, False)}

    write("draining", **later)
    assert (site.apply(), running_on(right)) == ((0, 0, 1), {})
    write(**later)
    assert (site.apply(), places()) == ((0, 1, 0), [(0, "left", "ready"), (1, "right", "ready")])
    write("draining", **later)
    assert (site.apply(), running_on(right)) == ((0, 1, 0), {})
    site.destroy()
    assert [path.name for host in (site.host, right) for path in host.pool_path.glob(f"*_{site.release}_*")] == []


def test_a_stale_machine_never_comes_back_with_its_old_data(site, right):
    def write(state=None):
        disks = {"data": {"size": 1, "retain": True}}
        keys = SPREAD | {"machineCount": 1, "hosts": ["right", "left"], "additionalBlockDevices": disks}
        site.write({"drivers": drivers(site, right, state)}, **keys)

    def disk():
        (only,) = json.loads(site.run("status", "--format=json").out)["retainedDisks"]
        return only["host"], only["detail"]

    write()
    site.apply()
    ((stale, _),), (volume,) = running_on(right).items(), right.pool_path.glob("*.retained")
    said(site.run("hold", stale))
    with contextlib.closing(libvirt.open(right.uri)) as connection:
        pool = connection.storagePoolLookupByName("default")
        pool.destroy()  # as after a dead disk
        assert "the storage pool default is not active" in said(site.run("status"))
        assert ([item["state"] for item in site.machines()], disk()[0]) == (["unknown"], "right")

        write("lost")
        assert disk() == ("right", "it cannot be found")
        assert "is not powered off while it is held" in said(site.run("status"))
        pool.create()
    right.power_off()
    shutil.copy(volume, site.host.pool_path)
    site.pool.refresh()
    assert site.apply() == (1, 0, 0)
    (successor,) = site.machines()

    right.power_on()
    write()  # without the drain that the runbook asks for
    assert "keep it off yourself, or run nodemill unhold" in said(site.run("apply", "--yes"), 3)
    said(site.run("unhold", stale))
    assert "set that host's state to draining" in said(site.run("apply", "--yes"), 3)
    assert running_on(right) == {stale: (False, False)}
    listing = site.run("inventory")
    assert (stale in listing.out, stale in listing.err, successor["name"] in listing.out) == (False, True, True)

    write("draining")
    assert (site.apply(), site.machines(), running_on(right)) == ((0, 0, 1), [successor], {})
    assert disk()[0] == "left"
    assert "they differ; delete the stale one" in said(site.run("status"))
    volume.unlink()
    site.destroy()


def test_under_the_controller(site, right, controlled):
    controlled.name = site.release

    def deploy(state=None):
        controlled.write({"web": {**site.group, "machineCount": 2, **SPREAD}}, drivers=drivers(site, right, state))
        controlled.helm()
        controlled.stop_controllers()  # as its Deployment does when its settings change
        controlled.start_controller()

    def places():
        machines = json.loads(controlled.run("status", "--format=json").out)["machines"]
        return [(item["host"], item["state"]) for item in machines]

    deploy()
    controlled.wait_for("web")
    right.power_off()
    site.stop(site.resources()["machines"][0])
    controlled.kubectl("annotate", "vnodegroups", "--all", "example.org/wake=up")
    controlled.wait_for("web", "Refused", "right, which cannot be reached")
    assert places() == [("left", "ready"), ("right", "unknown")]
    assert "This plan is incomplete" in said(controlled.run("plan", "--live"))

    deploy("lost")
    controlled.wait_for("web")
    wait_until(lambda: places() == [("left", "ready")] * 2, "the old VNode is gone")
    said(controlled.run("destroy", "--yes"))


def test_a_host_that_never_answers_holds_up_nothing(site, monkeypatch):
    monkeypatch.setattr("nodemill.drivers.libvirt.host._CONNECT_SECONDS", 1)
    with socket.socket(socket.AF_UNIX) as mute:
        mute.bind("mute")
        mute.listen()
        hosts = {"left": {}, "right": {"uri": f"qemu+unix:///system?socket={Path('mute').resolve()}"}}
        site.write({"drivers": {"libvirt": {"hosts": hosts}}}, hosts=["left", "right"], staticIPs=[])
        assert [item["state"] for item in site.machines()] == ["missing", "unknown"]
        assert "no answer in 1 s" in said(site.run("destroy", "--yes"), 3)
