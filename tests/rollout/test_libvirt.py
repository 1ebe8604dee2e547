"""What only libvirt has: guests that boot, hosts, bridges and images."""

import json
import sys

import pytest

from nodemill.drivers.libvirt.hardware import read_holdings
from tests.support.engines import run_program
from tests.support.hardware import GPU_HOST, MEDIATED

pytestmark = [
    pytest.mark.server,
    pytest.mark.xdist_group("libvirt"),
    pytest.mark.parametrize("site", ["libvirt"], indirect=True),
]


def in_namespace(site, *command):
    """Only from there may anything send to a guest."""
    return run_program("ip", "netns", "exec", site.host.namespace, *command)


def test_the_guest_gets_what_the_values_give(site):
    logins = {"registryAuth": {"ghcr.io": {"username": "robot", "password": "hunter2"}}}
    site.write(
        logins,
        machineCount=1,
        cpu={"cores": 2, "model": "kvm64"},
        rebuild="</metadata>&",
        kubeadmConfigSpec={"preKubeadmCommands": ["echo <hello>"]},
    )
    site.apply()
    (name,) = site.resources()["machines"]
    log, domain = site.serial_log(name), site.connection.lookupByName(name)
    for expected in (
        "CPUS 2",
        f"LEASE {site.address(10)} {name}",
        f'"local-hostname": "{name}"',
        '- "echo <hello>"',
        '"encoding":"base64"',
    ):
        assert expected in log
    assert (domain.autostart(), "kvm64" in domain.XMLDesc(), "hunter2" in domain.XMLDesc()) == (1, True, False)

    reserved = site.resources()["addresses"]
    site.stop(name)
    site.network.destroy()
    site.network.create()
    assert site.resources()["addresses"] == reserved
    site.apply()

    site.write(machineCount=0)
    site.apply()
    assert site.resources()["machines"] == []


def test_a_uefi_guest_boots_on_q35_and_its_nvram_goes_with_it(site):
    """Its port shows that it is ready."""
    site.write(machineCount=1, firmware="uefi", chipset="q35", memory={"guest": "256Mi"}, readyPort=8080)
    result = in_namespace(site, sys.executable, "-m", "nodemill", *site.arguments("apply", "--yes", "--timeout=3m"))
    assert result.status == 0, result.err
    (name,) = site.resources()["machines"]
    assert all(text in site.serial_log(name) for text in ("FIRMWARE efi", "BOARD Standard PC (Q35"))
    nvram = site.host.folder / "var/lib/libvirt/qemu/nvram"
    assert [path.name for path in nvram.iterdir()] == [f"{name}_VARS.fd"]
    site.destroy()
    assert list(nvram.iterdir()) == []


def test_hosts_share_a_bridge(site):
    assert in_namespace(site, "ip", "link", "add", "lan0", "up", "type", "bridge").status == 0
    lan = {"bridge": "lan0", "cidr": "192.0.2.0/24", "gateway": "192.0.2.1", "nameServers": ["192.0.2.2"]}
    keys = {
        "hosts": ["a", "b"],
        "staticIPs": ["192.0.2.10-192.0.2.11"],
        "devices": {"interfaces": [{"name": "lan", "network": "lan", "bridge": {}}]},
    }
    site.write({"drivers": {"libvirt": {"hosts": {"a": {}, "b": {}}, "networks": {"lan": lan}}}}, **keys)
    site.apply()
    machines = site.machines()
    assert [machine["host"] for machine in machines] == ["a", "b"]
    (config,) = [json.loads(line) for line in site.serial_log(machines[1]["name"]).splitlines() if "ethernets" in line]
    interface = config["ethernets"]["nic0"]
    assert (interface["addresses"], interface["routes"][0]["via"], interface["dhcp4"]) == (
        ["192.0.2.11/24"],
        "192.0.2.1",
        False,
    )


def test_a_start_that_fails_is_rolled_back(site):
    site.write({"drivers": {"libvirt": {"networks": {site.release: {"bridge": "no-such-bridge"}}}}}, staticIPs=[])
    result = site.run("apply", "--yes")
    assert (result.status, "no-such-bridge" in result.err) == (3, True)
    assert not any(site.resources().values())


def test_an_image_in_the_pool_is_never_overwritten(site):
    site.write(machineCount=1)
    site.apply()
    image = (site.host.pool_path / "tiny").read_bytes()
    site.write({"drivers": {"libvirt": {"images": {"tiny": "blank.raw"}}}}, machineCount=1, rebuild="1")
    assert (site.apply(), (site.host.pool_path / "tiny").read_bytes()) == ((0, 1, 0), image)


@pytest.fixture
def settings_problem(site):
    def problem(**settings):
        site.write({"drivers": {"libvirt": settings}})
        return site.run("apply", "--dry-run").err

    return problem


def test_a_missing_pool_or_network_is_found_first(site, settings_problem):
    assert "there is no active storage pool nowhere" in settings_problem(pool="nowhere")
    assert "there is no active network nowhere" in settings_problem(network="nowhere")
    assert "'lan' is no CIDR" in settings_problem(networks={site.release: {"bridge": "br0", "cidr": "lan"}})


def test_what_the_host_lacks_is_found_before_anything_changes(site):
    for keys, message in (
        ({"gpus": {"count": 1, "pciSelector": "10de:20b5"}}, "it needs 1 of the device 10de:20b5, and 0 are free"),
        ({"cpu": {"cores": 4000, "dedicatedCpuPlacement": True}}, "it needs 4000 dedicated CPUs"),
        ({"memory": {"guest": "999Ti", "hugepages": {"pageSize": "1Gi"}}}, "huge pages of 1Gi"),
    ):
        site.write(**keys)
        result = site.run("apply", "--yes")
        assert (result.status, message in result.err, site.resources()["machines"]) == (3, True, []), result.err


def test_libvirt_accepts_hpc_domains_and_they_share_nothing(site, monkeypatch):
    """The host's hardware is made up, so the domains are defined and never started."""
    monkeypatch.setattr("nodemill.drivers.libvirt.host.Host.hardware", lambda host: GPU_HOST)
    monkeypatch.setattr("libvirt.virDomain.create", lambda domain: None)
    keys = {
        "cpu": {"cores": 2, "threads": 2, "dedicatedCpuPlacement": True},
        "memory": {"guest": "2Gi", "hugepages": {"pageSize": "1Gi"}},
        "gpus": {"count": 1, "pciSelector": "10de:20b5"},
        "devices": {"hostDevices": [{"name": "infiniband", "pciSelector": "15b3:101b"}]},
    }
    site.write(**keys)
    assert "has stopped" in site.run("apply", "--yes").err
    held = [read_holdings([site.connection.lookupByName(name).XMLDesc()]) for name in site.resources()["machines"]]
    assert sorted((sorted(item.cpus), sorted(item.devices), dict(item.memory)) for item in held) == [
        ([1, 2, 9, 10], ["0000:17:00.0", "0000:98:00.0"], {(0, 2**20): 2 * 2**20}),
        ([4, 5, 12, 13], ["0000:04:00.0", "0000:65:00.0"], {(1, 2**20): 2 * 2**20}),
    ]

    site.write(**keys, rebuild="1")
    assert site.run("apply", "--dry-run").status == 0  # the old machines make room
    site.write(**keys, machineCount=3)
    assert "does not fit" in site.run("apply", "--dry-run").err
    site.destroy()
    site.write(machineCount=1, gpus={"count": 3, "pciSelector": "10de:20b5"})
    site.run("apply", "--yes")
    site.write(machineCount=3, gpus={"count": 1, "pciSelector": "10de:20b5"})
    assert "does not fit" in site.run("apply", "--dry-run").err  # the added machines come before the old one goes
    site.destroy()
    site.write(machineCount=1, gpus={"count": 1, "mediatedType": "nvidia-222"})
    site.run("apply", "--yes")
    assert any(MEDIATED in domain.XMLDesc() for domain in site.connection.listAllDomains())
