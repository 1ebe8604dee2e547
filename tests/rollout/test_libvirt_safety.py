"""What people, crashes and outages do to libvirt machines. None of it may cost a machine or a disk."""

import contextlib
import json
import os
import re
import signal
import sys
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import quote
from xml.etree.ElementTree import fromstring

import pytest

from nodemill.api import load_values
from nodemill.applying.model import Intent
from nodemill.applying.releases import open_releases
from nodemill.common.errors import BackendError
from nodemill.kube.kubeconfig import Access
from nodemill.objects import kinds
from nodemill.rendering.fleet import resolve
from tests.compatibility.machines import upgraded
from tests.compatibility.record import RECORDS
from tests.labs.libvirt import define_pool, guest_image, running_libvirt
from tests.labs.libvirt.ssh import running_ssh
from tests.support.backends import LibvirtSite
from tests.support.engines import ROOT, run_program
from tools.control_plane import wait_until

libvirt = pytest.importorskip("libvirt")
Pool = pytest.importorskip("nodemill.drivers.libvirt.storage").Pool

pytestmark = [
    pytest.mark.server,
    pytest.mark.xdist_group("libvirt"),
    pytest.mark.parametrize("site", ["libvirt"], indirect=True),
]

NAMESPACE = "https://virt.dev/nodemill/1"
ONE = {"machineCount": 1}
DATA = {**ONE, "additionalBlockDevices": {"data": {"size": 1}}}


class Crash(BaseException):
    """Ends a run where it is. Nothing handles it, so nothing is rolled back."""


def retaining(size=1):
    return {**ONE, "additionalBlockDevices": {"data": {"size": size, "retain": True}}}


@pytest.fixture
def second_host(site):
    """Makes a site on a libvirtd of its own, by default for the same release."""
    with contextlib.ExitStack() as stack:

        def new_site(number=site.number):
            host = stack.enter_context(running_libvirt(beside=site.host))
            return LibvirtSite(host, libvirt.open(host.uri), number)

        yield new_site


def offering(**sites):
    return {"drivers": {"libvirt": {"hosts": {name: {"uri": site.host.uri} for name, site in sites.items()}}}}


def domain_of(site):
    (name,) = site.resources()["machines"]
    return site.connection.lookupByName(name)


def marks_of(domain):
    return json.loads(fromstring(domain.metadata(libvirt.VIR_DOMAIN_METADATA_ELEMENT, NAMESPACE)).text)


def file_of(site, ending):
    (name,) = (name for name in site.resources()["volumes"] if name.endswith(ending))
    return site.host.pool_path / name


def refusal(site, *command):
    """What a command says that has to fail, and leave the site as it is."""

    def state():
        return site.resources(), sorted((item.UUIDString(), item.ID()) for item in site.connection.listAllDomains())

    before = state()
    result = site.run(*(command or ["apply"]), "--yes")
    assert (result.status, state()) == (3, before), result.out + result.err
    return result.err


def write_data(path):
    assert run_program("qemu-io", "-c", "write -P 42 0 4M", path).status == 0


def has_data(path):
    return run_program("qemu-io", "--force-share", "--read-only", "-c", "read -P 42 0 4M", path).status == 0


def report_ready(nodes, name, status):
    """The test plays the kubelet, and the node controller that finds it silent."""
    if nodes.get(name):
        nodes.delete(nodes.get(name))
    nodes.create({"metadata": {"name": name}, "status": {"conditions": [{"type": "Ready", "status": status}]}})


def test_a_clone_is_not_ours_and_nor_is_another_managers_machine(site):
    site.write(**ONE)
    site.apply()
    domain = domain_of(site)
    name, run, marks = domain.name(), domain.ID(), marks_of(domain)
    assert (marks["uuid"], marks["manager"]) == (domain.UUIDString(), "apply")

    theirs = f"<machine>{json.dumps(marks | {'manager': 'controller/1234'})}</machine>"
    domain.setMetadata(libvirt.VIR_DOMAIN_METADATA_ELEMENT, theirs, "nodemill", NAMESPACE, 3)
    for command in ("apply", "destroy"):
        result = site.run(command, "--yes")
        assert (result.status, "is run by a controller" in result.out) == (1, True), result.err
    assert site.run("apply", "--yes", "--take-over").status == 0
    assert (marks_of(domain), domain.ID()) == (marks, run)

    original = domain.XMLDesc(libvirt.VIR_DOMAIN_XML_INACTIVE)
    twin = original.replace(f"<uuid>{marks['uuid']}<", f"<uuid>{uuid.uuid4()}<")
    clone = site.connection.defineXML(twin.replace(f"<name>{name}<", "<name>clone<"))
    assert [machine["name"] for machine in site.machines()] == [name]
    assert "the domain clone on the libvirt host" in refusal(site, "destroy")  # it shares the disks
    clone.undefine()

    domain.destroy()
    domain.undefine()
    namesake = site.connection.defineXML(twin)
    assert f"give it back the name {name} and the UUID {marks['uuid']}" in refusal(site)
    namesake.undefine()

    namesake = site.connection.defineXML(re.sub("<disk .*</disk>", "", twin, flags=re.DOTALL))
    site.destroy()
    assert site.resources() == {"machines": [name], "volumes": [], "addresses": [], "locks": []}
    namesake.undefine()


def first_release(second_host):
    old = second_host(number=201)
    old.write(**ONE, additionalBlockDevices={"data": {"size": 1}, "kept": {"size": 1, "retain": True}})
    upgraded(RECORDS / "v1", "libvirt", old)
    return old


def test_the_first_releases_marks_are_completed_in_place(second_host):
    old = first_release(second_host)
    domain = domain_of(old)
    run, before = domain.ID(), marks_of(domain)
    assert old.apply() == (0, 0, 0)
    after = marks_of(domain)
    added = {"uuid": domain.UUIDString(), "manager": "apply", "cluster": "", "retained_disks": ["kept"]}
    assert (after, domain.ID()) == (before | added | {"lost_hosts": [], "volumes": after["volumes"]}, run)
    assert before["volumes"].items() < after["volumes"].items()
    assert json.loads(file_of(old, "marks.json").read_text()) == after
    assert "Updates the marks" not in old.run("plan", "--live").out


def test_what_the_first_release_left_of_an_undefined_domain_is_destroyed(second_host):
    old = first_release(second_host)
    domain = domain_of(old)
    domain.destroy()
    domain.undefine()
    assert old.run("destroy", "--yes").status == 0
    assert (old.resources()["volumes"], old.resources()["addresses"]) == (["default_r201_r201-web_0_kept.retained"], [])
    old.destroy()
    assert not any(old.resources().values())


def test_an_undefined_machine_is_made_again_and_destroyed(site):
    site.write(**DATA)
    site.apply()
    domain, before = domain_of(site), site.resources()
    domain.undefine()
    assert site.apply() == (0, 0, 0)  # it still runs
    domain.destroy()

    assert "destroys the data disks of each machine that goes: data" in site.run("plan", "--live").out
    assert (site.apply(), site.resources()) == ((1, 0, 0), before)

    backup = f"{file_of(site, 'data.qcow2').stem}-backup.qcow2"
    volume = site.pool.createXML(f"<volume><name>{backup}</name><capacity>512</capacity></volume>")
    domain = domain_of(site)
    domain.destroy()
    domain.undefine()
    site.destroy()
    assert site.resources() == {"machines": [], "volumes": [backup], "addresses": [], "locks": []}
    volume.delete()


def test_a_migrated_machine_counts_where_it_runs(site, second_host):
    other = second_host()
    other.pool = define_pool(other.connection, site.host.pool_path)
    keys = {**DATA, "hosts": ["a"]}
    site.write(offering(a=site, b=other), **keys)
    site.apply()
    source = domain_of(site)

    source.migrateSetMaxSpeed(1)  # MiB/s, which holds the migration until the limit is lifted
    flags = libvirt.VIR_MIGRATE_LIVE | libvirt.VIR_MIGRATE_UNSAFE | libvirt.VIR_MIGRATE_PERSIST_DEST
    way = {libvirt.VIR_MIGRATE_PARAM_URI: f"unix://{other.host.folder}/migration"}
    # On a connection that it shared, another call could stall until the migration has ended.
    with contextlib.closing(libvirt.open(site.host.uri)) as own, ThreadPoolExecutor() as pool:
        migration = pool.submit(own.lookupByName(source.name()).migrate3, other.connection, way, flags)
        try:
            wait_until(lambda: migration.done() or source.jobStats().get("memory_processed"), "it is under way")
            site.write(offering(a=site, b=other), **keys, rebuild="1")
            assert "let any migration end" in refusal(site)
            site.write(offering(a=site), **keys, rebuild="1")
            assert "is left alone while it is being migrated" in refusal(site)
        finally:
            source.migrateSetMaxSpeed(10_000)
        run = migration.result().ID()

    site.write(offering(a=site, b=other), **keys)
    assert (site.apply(), len(site.machines()), source.isActive()) == ((0, 0, 0), 1, 0)
    assert "is also defined on the libvirt host a; run virsh undefine" in refusal(site, "destroy")
    site.write(offering(a=site), **keys)
    assert "it was migrated away" in refusal(site)
    source.undefine()
    assert "a guest on a host that is not listed, or another program, has its volume" in refusal(site)
    assert domain_of(other).ID() == run

    site.write(offering(a=site, b=other), **keys)
    assert site.apply() == (0, 0, 0)
    site.destroy()
    site.pool.refresh()
    assert (other.resources()["machines"], any(site.resources().values())) == ([], False)


def test_a_paused_guest_is_neither_resumed_nor_replaced_unless_asked(site):
    site.write(**ONE)
    site.apply()
    domain = domain_of(site)
    domain.suspend()
    for keys in ({}, {"rebuild": "1"}, {"machineCount": 0}):
        site.write(**ONE | keys)
        assert "is left alone while it is paused" in refusal(site)
    assert domain.state()[0] == libvirt.VIR_DOMAIN_PAUSED
    site.destroy()
    assert not any(site.resources().values())


def test_the_health_timeout_starts_when_a_host_is_back_and_its_guest_has_booted(second_host, controlled, monkeypatch):
    site, nodes = second_host(), controlled.client.api(kinds.NODE)
    site.network.setAutostart(True)
    site.write({"kubernetesVersion": "1.34.3", "join": {"enabled": True}}, **ONE)
    with ThreadPoolExecutor() as pool:
        applying = pool.submit(run_program, sys.executable, "-m", "nodemill", *site.arguments("apply", "--yes"))
        (name,) = wait_until(lambda: site.resources()["machines"], "the domain is there")
        report_ready(nodes, name, "True")
        assert applying.result().status == 0, applying.result().err
    assert marks_of(domain_of(site))["cluster"]
    report_ready(nodes, name, "Unknown")  # which may last five minutes

    # With its cable pulled, the guest does not finish booting until we say so.
    (plugged,) = re.findall("<interface .*</interface>", domain_of(site).XMLDesc(2), re.DOTALL)
    domain_of(site).updateDeviceFlags(plugged.replace("<mac", "<link state='down'/><mac"), 2)

    now = [0]
    monkeypatch.setattr("nodemill.rollout.clock.Clock.now", lambda clock: now[0])
    with open_releases([resolve(load_values("values.yaml"), site.release, "default")], Intent(), Access()) as releases:

        def replaced_after_watching(minutes):
            for _ in range(minutes):
                releases.propose()
                now[0] += 60
            return releases.propose().groups[0].machines.replace

        assert replaced_after_watching(minutes=4) == 0
        site.host.power_off()
        for _ in range(10):
            now[0] += 60
            with pytest.raises(BackendError, match="the libvirt host"):
                releases.propose()
        site.host.power_on()
        site.connection = libvirt.open(site.host.uri)
        domain = site.connection.lookupByName(name)
        wait_until(lambda: domain.state()[0] == libvirt.VIR_DOMAIN_RUNNING, "the host has started its guest")
        assert replaced_after_watching(minutes=10) == 0

        domain.updateDeviceFlags(plugged, libvirt.VIR_DOMAIN_AFFECT_LIVE)
        domain.reset()
        wait_until(lambda: "Ready=Unknown" in str(releases.propose().groups[0].notes), "the guest has booted")
        assert (replaced_after_watching(minutes=4), replaced_after_watching(minutes=1)) == (0, 1)


def test_the_controller_replaces_a_machine_that_is_really_dead(site, controlled):
    controlled.name, nodes = site.release, controlled.client.api(kinds.NODE)

    def deploy(startup):
        silent = {"type": "Ready", "status": "Unknown", "timeout": "1s"}
        check = {"spec": {"nodeStartupTimeout": startup, "unhealthyConditions": [silent]}}
        group = {**site.group, **retaining(), "healthCheck": check}
        controlled.write({"web": group}, drivers=site.drivers, join={"enabled": True})
        controlled.helm()

    def running(but_for=""):
        listed = site.connection.listAllDomains(libvirt.VIR_CONNECT_LIST_DOMAINS_RUNNING)
        return [item for item in listed if item.name().startswith(f"{site.release}-") and item.UUIDString() != but_for]

    deploy(startup="30m")
    controlled.start_controller()
    (first,) = wait_until(running, "there is a machine", 240)
    name, disk = first.name(), site.volume_ids("data")
    report_ready(nodes, name, "True")
    controlled.wait_for("web")
    assert marks_of(first)["manager"].startswith("controller/")

    # Its root disk is wiped and its QEMU dies, so starting it again does not help.
    deploy(startup="30s")  # the least that is allowed
    root = file_of(site, "root.qcow2")
    root.unlink()
    assert run_program("qemu-img", "create", "-f", "qcow2", root, "1G").status == 0
    os.kill(site.host.qemu_pid(name), signal.SIGKILL)
    wait_until(lambda: f"{name}: starting" in Path("controller.log").read_text(), "it is given another chance")
    patch = {"status": {"conditions": [{"type": "Ready", "status": "Unknown"}]}}
    controlled.kubectl("patch", "node", name, "--subresource=status", "--type=merge", "--patch", json.dumps(patch))

    wait_until(lambda: running(but_for=first.UUIDString()), "it has a successor", 240)
    assert (nodes.get(name), site.volume_ids("data")) == (None, disk)
    assert controlled.run("destroy", "--yes").status == 0
    assert (site.resources()["machines"], site.volume_ids("data")) == ([], disk)
    assert f"{name}: deleted, because it is unhealthy: it has not finished booting" in controlled.stop_controllers()


def test_destroy_has_the_controller_delete_retained_disks(site, controlled):
    controlled.name = site.release
    controlled.write({"web": {**site.group, **retaining()}}, drivers=site.drivers)
    controlled.helm()
    controlled.start_controller()
    controlled.wait_for("web")
    assert len(site.volume_ids("data")) == 1

    result = controlled.run("destroy", "--yes", "--delete-retained")
    assert (result.status, site.resources()["volumes"]) == (0, []), result.out + result.err
    assert (disk := f"{site.release}-web-0/data") in result.out
    assert f"{disk}: deleted, because no slot wants it, and --delete-retained" in controlled.stop_controllers()


def test_a_qemu_that_hangs_does_not_hold_up_its_deletion(site, monkeypatch):
    monkeypatch.setattr("nodemill.drivers.libvirt.removal._SHUTDOWN_SECONDS", 1)
    site.write(**ONE)
    site.apply()
    os.kill(site.host.qemu_pid(domain_of(site).name()), signal.SIGSTOP)
    result = site.run("destroy", "--yes")
    assert (result.status, any(site.resources().values())) == (0, False), result.err
    assert "powered off by force, as its guest did not shut down within 1 s" in result.err


@contextlib.contextmanager
def crashing_while_copying(monkeypatch):
    """The copy is real, and is then cut short as by a power failure."""
    copy = libvirt.virStoragePool.createXMLFrom

    def cut_short(*arguments):
        path = copy(*arguments).path()
        os.truncate(path, os.path.getsize(path) // 2)
        raise Crash

    with monkeypatch.context() as patch:
        patch.setattr(libvirt.virStoragePool, "createXMLFrom", cut_short)
        with pytest.raises(Crash):
            yield


def test_a_short_copy_is_never_trusted(site, monkeypatch):
    image = f"image-{site.number}"
    site.drivers["libvirt"]["images"][image] = str(guest_image())
    site.write(**DATA, machineImage=image)
    with crashing_while_copying(monkeypatch):
        site.run("apply", "--yes")
    stranger = run_program(sys.executable, "-m", "nodemill", "apply", "stranger", "--dry-run", "-f", "values.yaml")
    assert f"the release default/{site.release} has not finished uploading the image {image}" in stranger.err
    assert site.apply() == (1, 0, 0)
    assert run_program("qemu-img", "compare", "-U", guest_image(), site.host.pool_path / image).status == 0

    domain_of(site).destroy()
    write_data(file_of(site, "data.qcow2"))
    site.write(**retaining(), machineImage=image)
    with crashing_while_copying(monkeypatch):
        site.run("apply", "--yes")
    assert (has_data(file_of(site, "data.qcow2")), has_data(file_of(site, "data.retained"))) == (True, False)

    flag = file_of(site, "data.retained.unfinished")
    flag.unlink()  # the first release set none
    assert "exist; delete the one whose data you do not want" in refusal(site)
    flag.touch()
    site.apply()
    assert has_data(file_of(site, "data.retained"))
    assert not [name for name in site.resources()["volumes"] if name.endswith((".unfinished", ".copied"))]


def test_a_copy_that_fails_can_be_rolled_back_and_retain_outlasts_the_last_slot(site, monkeypatch):
    def full(pool, source, name):
        pool.create_disk(name, 2**20)
        raise libvirt.libvirtError("No space left on device")

    site.write(**DATA)
    site.apply()
    domain_of(site).destroy()
    write_data(file_of(site, "data.qcow2"))
    before = site.resources()
    site.write(**retaining())
    with monkeypatch.context() as patched:
        patched.setattr(Pool, "has_room_for_copy", lambda *_: False)
        assert "has no room for the copy" in refusal(site)
    with monkeypatch.context() as patched:
        patched.setattr(Pool, "copy", full)
        assert "No space left on device" in refusal(site)
    site.write(**DATA)
    assert (site.apply(), site.resources()) == ((0, 0, 0), before)

    site.write(**retaining() | {"machineCount": 0})
    assert (site.apply(), has_data(file_of(site, "data.retained"))) == ((0, 0, 1), True)


def test_the_controller_leaves_the_disks_of_a_lost_domain_to_a_person(site, controlled):
    controlled.name = site.release
    controlled.run_groups({"web": {**site.group, **DATA}}, drivers=site.drivers)
    controlled.stop_controllers()
    domain, disk = domain_of(site), file_of(site, "data.qcow2")
    domain.destroy()
    domain.undefine()
    write_data(disk)
    controlled.start_controller()
    controlled.wait_for("web", "Refused", "is gone, but its disks (data) may hold data")
    assert has_data(disk)

    replaced = controlled.run("replace", domain.name(), "--yes")
    assert f"Deletes {domain.name()} with the disk data" in replaced.out, replaced.err
    wait_until(lambda: site.resources()["machines"], "it is made again")
    controlled.wait_for("web")
    assert (has_data(disk), controlled.run("destroy", "--yes").status) == (False, 0)


def test_replace_ends_a_doubt_in_a_slot_that_is_scaled_away(site):
    site.write(**ONE)
    site.apply()
    domain = domain_of(site)
    domain.suspend()
    site.write(machineCount=0)
    assert "or run nodemill replace" in refusal(site)
    assert (site.run("replace", domain.name(), "--yes").status, site.resources()["machines"]) == (0, [])


def test_a_slot_stops_when_its_retained_disk_is_missing(site):
    site.write(**retaining())
    site.apply()
    name, disk = domain_of(site).name(), file_of(site, "data.retained")
    domain_of(site).destroy()
    disk.unlink()
    site.pool.refresh()
    assert "its retained disk data cannot be found" in refusal(site)
    site.write(**retaining(), rebuild="1")
    assert "is not replaced, because its retained disk data cannot be found" in refusal(site)
    assert (site.run("replace", name, "--yes").status, disk.exists()) == (0, True)

    site.write(**retaining() | {"machineCount": 0})
    site.apply()
    disk.unlink()
    site.write(**retaining())
    assert f"the volume {disk.name} cannot be found" in refusal(site)


def test_a_slot_stops_when_its_retained_disk_is_on_another_host(site, second_host):
    other = second_host()
    site.write(offering(a=site, b=other), **retaining(), hosts=["b"])
    site.apply()
    run = domain_of(other).ID()
    site.write(offering(a=site, b=other), **retaining(), hosts=["a"])
    assert "would leave its retained disk data in the pool default of the libvirt host b" in refusal(site)
    site.write(offering(a=site), **retaining(), hosts=["a"])
    assert "may be on the host b, which is not listed" in refusal(site)
    assert domain_of(other).ID() == run

    other.host.power_off()
    site.write(offering(a=site, b=other), **retaining(), hosts=["a"])
    assert "the host b, which cannot be reached" in refusal(site)

    given_up = offering(a=site, b=other)
    given_up["drivers"]["libvirt"]["hosts"]["b"]["state"] = "lost"
    site.write(given_up, **retaining(), hosts=["a"])
    site.pool.storageVolLookupByName(re.search(r"delete the volume (\S+)", refusal(site))[1]).delete()
    assert site.apply() == (1, 0, 0)
    site.destroy()


def test_what_would_fail_is_refused_while_the_machine_still_runs(site):
    site.write(**retaining(size=2))
    site.apply()
    total = site.connection.getMemoryStats(libvirt.VIR_NODE_MEMORY_STATS_ALL_CELLS)["total"] // 1024
    for keys, message in (
        ({"cpu": {"cores": 300}}, "asks for 300 CPUs"),
        ({"cpu": {"cores": 1, "model": "Nehalme"}}, "such as Nehalem"),
        ({"memory": {"guest": f"{total + 1}Mi"}}, f"a machine needs {total + 1} MiB, and it has {total}"),
        ({"memory": {"guest": f"{total // 2}Mi"}, "machineCount": 3}, "counting what the replaced ones give back"),
        (retaining(size=1), "cannot shrink its retained disk data from 2 to 1 GiB"),
    ):
        site.write(**retaining(size=2) | keys)
        assert message in site.run("apply", "--dry-run").err  # first, as such a guest must never start
        assert "nothing was changed" in refusal(site)
    site.write(**ONE, additionalBlockDevices={"data": {"size": 2, "retain": True, "volumeType": "fast"}})
    result = site.run("apply", "--yes")
    assert (result.status, "volumeType" in result.err) == (2, True)

    site.write(**retaining(size=3))
    snapshot = domain_of(site).snapshotCreateXML("<domainsnapshot><name>before</name></domainsnapshot>")
    assert "it has snapshots (before)" in refusal(site)
    snapshot.delete()
    overlay = site.pool.createXML(
        "<volume><name>experiment</name><capacity>512</capacity><target><format type='qcow2'/></target>"
        f"<backingStore><path>{file_of(site, 'root.qcow2')}</path><format type='qcow2'/></backingStore></volume>"
    )
    assert "the volume experiment is built on its volume" in refusal(site)
    overlay.delete()

    disk = site.volume_ids("data")
    assert (site.apply(), site.volume_ids("data")) == ((0, 1, 0), disk)
    assert domain_of(site).blockInfo("vdb")[0] == 3 * 2**30


def test_the_documented_ssh_uri_checks_the_host_against_its_known_hosts(site):
    folder = Path("key's 100% own").resolve()
    folder.mkdir()
    assert run_program("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", "key").status == 0
    (uri,) = re.findall(r"`(qemu\+ssh://.*?)`", (ROOT / "docs/guides/controller.md").read_text())
    uri = uri.replace("nodemill@host", "root@127.0.0.1").replace("/etc/nodemill/id_ed25519", str(Path("key").resolve()))
    site.write({"drivers": {"libvirt": {"uri": uri.replace("/etc/nodemill", quote(str(folder)))}}}, **ONE)
    public_key = Path("key.pub").read_text()

    def run(*command):
        inside = ["setsid", "--wait", "ip", "netns", "exec", site.host.namespace]  # with no terminal for ssh to ask
        return run_program(*inside, sys.executable, "-m", "nodemill", *site.arguments(*command))

    with running_ssh(site.host, public_key) as known_host:
        (folder / "known_hosts").touch()
        result = run("status")
        assert (result.status, "Host key verification failed" in result.err) == (3, True), result.err
        # libvirt drops the warning about another key if it is over 1,024 bytes, as long paths make it.
        (folder / "known_hosts").write_text(f"127.0.0.1 {public_key}")
        assert run("status").status == 3
        (folder / "known_hosts").write_text(known_host)
        result = run("apply", "--yes")
        assert (result.status, len(site.resources()["machines"])) == (0, 1), result.err


def test_a_run_that_loses_its_lock_changes_nothing_more(site, monkeypatch):
    define, rivals = libvirt.virConnect.defineXML, []

    def define_and_lose_the_lock(connection, description):
        lock = site.connection.lookupByName(f"nodemill-lock_default_{site.release}")
        same_name = re.sub("<uuid>.*</uuid>", "", lock.XMLDesc(libvirt.VIR_DOMAIN_XML_INACTIVE))
        lock.destroy()
        rivals.append(site.connection.createXML(same_name, libvirt.VIR_DOMAIN_START_PAUSED))
        return define(connection, description)

    site.write(**ONE)
    with monkeypatch.context() as patch:
        patch.setattr(libvirt.virConnect, "defineXML", define_and_lose_the_lock)
        result = site.run("apply", "--yes")
    assert (result.status, "is gone, so this run stops" in result.err) == (3, True), result.err
    counts = {kind: len(found) for kind, found in site.resources().items()}
    assert counts == {"machines": 1, "volumes": 0, "addresses": 0, "locks": 1}  # not even a rollback
    rivals[0].destroy()
