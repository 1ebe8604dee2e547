"""What only OpenStack has: its keys, its quotas and its listings."""

import base64
import contextlib
import os
import pty
import subprocess
import sys
from datetime import datetime, timedelta
from pathlib import Path

import pytest
import yaml

from nodemill.drivers.openstack import lease
from nodemill.drivers.openstack.marks import owner_tag
from nodemill.rollout.machine import Owner
from tests.support.engines import run_program
from tests.support.markers import MARKER, assert_no_marker

pytestmark = [
    pytest.mark.server,
    pytest.mark.xdist_group("openstack"),
    pytest.mark.parametrize("site", ["openstack"], indirect=True),
]

PUBLIC_KEY = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA"


def test_the_server_gets_what_the_values_give(site):
    demo = site.demo
    demo.compute.create_keypair(name="ops", public_key=PUBLIC_KEY)
    group = demo.compute.create_server_group(name="spread", policies=["soft-anti-affinity"])
    workers = demo.network.create_security_group(name="workers")
    site.write(
        machineCount=1,
        machineFlavor="large",
        machineSSHKeyName="ops",
        failureDomain="nova",
        serverGroupId=group.id,
        machineMetadata={"team": "data"},
        machineRootVolume={"diskSize": 2},
        additionalBlockDevices={"data": {"size": 1}},
        machineSpec={"securityGroups": [{"name": "workers"}], "tags": ["k8s"]},
        kubeadmConfigSpec={"preKubeadmCommands": ["echo hello"]},
    )
    site.apply()
    server = site.admin.compute.get_server(site.server(site.resources()["machines"][0]).id)
    (port,) = demo.network.ports(device_id=server.id)
    assert (server.flavor.original_name, server.key_name, server.availability_zone) == ("large", "ops", "nova")
    assert (server.metadata["team"], server.metadata["nodemill:release"], "k8s" in server.tags) == (
        "data",
        site.release,
        True,
    )
    assert (server.has_config_drive, len(server.attached_volumes), bool(server.image)) == ("True", 2, False)
    assert b'- "echo hello"' in base64.b64decode(server.user_data)
    assert (port.security_group_ids, port.tags, port.mac_address[:3]) == ([workers.id], ["k8s"], "02:")
    assert demo.compute.get_server_group(group.id).member_ids == [server.id]


def test_a_full_quota_is_found_first_and_the_surge_counts(site):
    def write(surge, **keys):
        site.write(machineCount=1, staticIPs=[], rolloutStrategy={"rollingUpdate": {"maxSurge": surge}}, **keys)

    write(0)
    site.apply()
    before, quota = site.resources(), f"/os-quota-sets/{site.demo.current_project_id}"
    site.admin.compute.put(
        quota, json={"quota_set": {"cores": site.demo.compute.get_limits().absolute.total_cores_used}}
    )
    try:
        for surge, keys in ((1, {"rebuild": "1"}), (0, {"machineFlavor": "large"})):
            write(surge, **keys)
            result = site.run("apply", "--yes")
            assert (result.status, "needs 1 more cores" in result.err, site.resources()) == (3, True, before)
        write(0, rebuild="1")
        assert site.apply() == (0, 1, 0)
    finally:
        site.admin.compute.delete(quota)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"machineFlavor": "none"}, "no flavor with name none"),
        ({"machineSSHKeyName": "none"}, "no key pair none"),
        ({"failureDomain": "none"}, "no availability zone none"),
        ({"machineNetworking": {"ports": [{"network": {"name": "none"}}]}}, "no network with name none"),
        ({"machineSpec": {"securityGroups": [{"name": "none"}]}}, "no security group with name none"),
        ({"machineRootVolume": {"diskSize": 1, "volumeType": "none"}}, "no volume type none"),
        ({"machineRootVolume": {"diskSize": 5000}}, "GiB of volumes"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_the_cloud_lacks_is_found_first(site, keys, message):
    site.write(**keys)
    result = site.run("apply", "--yes")
    assert (result.status, message in result.err, any(site.resources().values())) == (3, True, False), result.err


def test_a_no_op_lists_by_page_and_asks_nothing_per_machine(site):
    def requests(page_size):
        Path("calls").write_text("")
        command = [sys.executable, Path(__file__).with_name("spy.py"), "calls", "-", *site.arguments("apply", "--yes")]
        assert "No changes" in run_program(*command, env={**os.environ, "PAGE_SIZE": str(page_size)}).out
        return Path("calls").read_text().splitlines()

    counts = []
    for machines in (1, 5):
        site.write(machineCount=machines)
        site.apply()
        counts.append(len(requests(1000)))
    assert counts[0] == counts[1]
    assert requests(2).count("read /servers/detail") == 3


def test_a_lock_that_outlived_the_last_change_is_removed(site):
    site.write(machineCount=0)
    holder = "from nodemill.drivers.openstack.lease import _holder; print(_holder(), end='')"
    name = Owner("default", site.release).lock_name
    site.demo.network.create_security_group(name=name, description=run_program(sys.executable, "-c", holder).out)
    assert ("has left its lock" in site.run("plan", "--live").out, site.resources()["locks"]) == (True, [name])
    assert (site.run("apply", "--yes").status, site.resources()["locks"]) == (0, [])


def test_another_machines_lock_expires_by_the_clouds_clock_even_in_a_full_quota(site, monkeypatch):
    class Ahead(datetime):
        @classmethod
        def now(cls, zone):
            return datetime.now(zone) + timedelta(hours=1)

    site.write(machineCount=0)
    name, project = Owner("default", site.release).lock_name, site.demo.current_project_id
    site.demo.network.create_security_group(name=name, description="held by 1 on another-machine")
    monkeypatch.setattr(lease, "datetime", Ahead)
    assert (site.run("apply", "--yes").status, site.resources()["locks"]) == (0, [name])

    monkeypatch.setattr(lease, "LEASE_SECONDS", 0)
    site.admin.network.update_quota(project, security_groups=len(list(site.demo.network.security_groups())))
    try:
        result = site.run("apply", "--yes")
        assert (result.status, site.resources()["locks"]) == (0, []), result.err
    finally:
        site.admin.network.delete_quota(project)


def test_the_tag_alone_makes_no_server_ours(site):
    site.write(machineCount=0)
    site.add_look_alike(f"{site.release}-web-0-00000000", tags=[owner_tag(Owner("default", site.release))])
    site.destroy()
    assert len(site.resources()["machines"]) == 1


@pytest.mark.parametrize(("answer", "status", "machines"), [("n", 1, 0), ("y", 0, 1)])
def test_on_a_terminal_it_asks_and_shows_progress(site, answer, status, machines):
    site.write(machineCount=1)
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "nodemill", *site.arguments("apply")]
    with subprocess.Popen(
        command, stdin=theirs, stdout=theirs, stderr=theirs, env={**os.environ, "TERM": "xterm"}
    ) as process:
        os.close(theirs)
        os.write(ours, f"{answer}\n".encode())
        screen = b""
        with contextlib.suppress(OSError):  # the terminal closes with the process
            while chunk := os.read(ours, 4096):
                screen += chunk
    os.close(ours)
    assert (process.returncode, len(site.resources()["machines"])) == (status, machines)
    assert (b"Go ahead?" in screen, b": creating" in screen, b": ready at" in screen) == (
        True,
        bool(machines),
        bool(machines),
    )


def test_a_disk_retained_earlier_never_displaces_the_live_one(site):
    for retain in (True, False):
        site.write(machineCount=1, additionalBlockDevices={"data": {"size": 1, "retain": retain}})
        site.apply()
    before = site.resources()
    site.write(machineCount=1, additionalBlockDevices={"data": {"size": 1, "retain": True}})
    assert ("is still retained" in site.run("apply", "--yes").err, site.resources()) == (True, before)

    site.write(machineCount=1, additionalBlockDevices={"data": {"size": 1}})
    assert site.run("apply", "--yes", "--delete-retained").status == 0
    assert site.resources()["volumes"] == [f"{before['machines'][0]}-data"]


def test_a_server_that_lost_its_tag_keeps_its_ports(site):
    site.write(machineCount=1)
    site.apply()
    before = site.resources()
    server = site.server(before["machines"][0])
    site.demo.compute.delete(f"/servers/{server.id}/tags", microversion="2.60")
    assert ("restore its nodemill tag" in site.run("apply", "--yes").err, site.resources()) == (True, before)
    site.demo.compute.put(f"/servers/{server.id}/tags", json={"tags": server.tags}, microversion="2.60")


def test_an_address_that_another_slot_got_by_dhcp_is_taken(site):
    site.write(staticIPs=[])
    site.apply()
    site.write(staticIPs=[site.machines()[1]["address"]], machineCount=1)
    assert "is taken by the port" in site.run("apply", "--yes").err


def test_a_flavor_that_offers_no_gpu_draws_a_warning(site):
    flavor = site.admin.compute.create_flavor(name=f"{site.release}-gpu", vcpus=1, ram=128, disk=1)
    site.admin.compute.create_flavor_extra_specs(flavor, {"resources:VGPU": "1"})
    for name, is_warned in (("small", True), (flavor.name, False)):
        site.write(machineFlavor=name, gpus={"count": 1})
        assert (f"the flavor {name} offer no such device" in site.run("plan", "--live").out) == is_warned


@pytest.mark.parametrize("written", [MARKER, f"'{MARKER}", f"*{MARKER}"], ids=["wrong", "unclosed", "alias"])
def test_no_error_shows_the_password(site, monkeypatch, written):
    clouds = yaml.safe_load(Path(os.environ["OS_CLIENT_CONFIG_FILE"]).read_text())
    clouds["clouds"]["demo"]["auth"]["password"] = "PASSWORD"
    Path("broken.yaml").write_text(yaml.safe_dump(clouds).replace("PASSWORD", written))
    site.write()
    with monkeypatch.context() as patched:
        patched.setenv("OS_CLIENT_CONFIG_FILE", "broken.yaml")
        result = site.run("status")
    assert result.status == 3
    assert_no_marker(result.out + result.err)
