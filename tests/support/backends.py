"""The real backends behind one face, for the tests that both have to pass."""

import contextlib
import itertools
import json
import re
import sys
from functools import partial
from pathlib import Path
from unittest import mock
from xml.etree.ElementTree import fromstring

from nodemill.common.merging import merge
from nodemill.objects.writer import to_yaml
from tests.labs import openstack as openstack_lab
from tests.labs.libvirt import guest_image, running_libvirt, skip_unless_possible
from tests.labs.openstack.actions import act, attached, until_status
from tests.support.engines import run_nodemill, run_program
from tools.control_plane import wait_until

_RELEASES = itertools.count(1)


class Site:
    """One release on a backend, with a network of its own: 10.<number>.0.0/24."""

    def __init__(self, number=None):
        self.number = number or next(_RELEASES)
        self.release = f"r{self.number}"

    def address(self, host):
        return f"10.{self.number}.0.{host}"

    def write(self, top_level=None, **keys):
        """The values: one group, `web`, with static addresses."""
        group = {"machineCount": 2, "staticIPs": [f"{self.address(10)}-{self.address(19)}"], **self.group}
        values = {"drivers": self.drivers, "nodeGroups": {"web": merge(group, keys)}}
        Path("values.yaml").write_text(to_yaml(merge(values, top_level or {})))

    def arguments(self, command, *rest):
        return [command, self.release, *rest, "-f", "values.yaml"]

    def run(self, command, *rest):
        return run_nodemill(*self.arguments(command, *rest))

    def machines(self):
        result = self.run("status", "--format", "json")
        assert result.status == 0, result.err
        return json.loads(result.out)["machines"]

    def apply(self, *flags):
        """Applies, and checks that this did what the live plan said. Gives the counts."""
        planned = json.loads(self.run("plan", "--live", "--format", "json").out)["totals"]
        result = self.run("apply", "--yes", "--timeout", "3m", *flags)
        assert result.status == 0, result.out + result.err
        summary = re.search(r"(\d+) created, (\d+) replaced, (\d+) deleted", result.out)
        counts = tuple(map(int, summary.groups())) if summary else (0, 0, 0)
        assert counts == tuple(planned.values())
        assert all(machine["current"] and machine["state"] == "ready" for machine in self.machines())
        return counts

    def destroy(self):
        result = self.run("destroy", "--yes", "--delete-retained")
        assert result.status == 0, result.out + result.err


class LibvirtSite(Site):
    never_ready = ({"machineImage": "blank"}, "8s", "is not ready after")
    last_words = "GUEST-READY"
    small_change = ({"cpu": {"cores": 2}}, "cpu.cores changes from 1 to 2")

    def __init__(self, host, connection, number=None):
        super().__init__(number)
        self.host, self.connection = host, connection
        dhcp = f"<dhcp><range start='{self.address(100)}' end='{self.address(200)}'/></dhcp>"
        self.network = connection.networkDefineXML(
            f"<network><name>{self.release}</name><bridge name='br-{self.release}' stp='off'/><dns enable='no'/>"
            f"<ip address='{self.address(1)}' prefix='24'>{dhcp}</ip></network>"
        )
        self.network.create()
        self.pool = connection.storagePoolLookupByName("default")
        Path("blank.raw").write_bytes(bytes(2**20))
        images = {"tiny": str(guest_image()), "tiny-2": str(guest_image()), "blank": "blank.raw"}
        self.drivers = {"libvirt": {"uri": host.uri, "network": self.release, "domainType": "qemu", "images": images}}
        self.group = {"driver": "libvirt", "machineImage": "tiny", "cpu": {"cores": 1}, "memory": {"guest": "160Mi"}}

    def resources(self):
        """All that carries the release's name, by kind."""
        domains = [domain.name() for domain in self.connection.listAllDomains()]
        locks = [name for name in domains if name.startswith("nodemill-lock_")]
        names = {
            "machines": [name for name in domains if name not in locks],
            "locks": locks,
            "volumes": self.pool.listVolumes(),
        }
        ours = {
            kind: sorted(name for name in found if re.search(rf"(^|_){self.release}(-|_|$)", name))
            for kind, found in names.items()
        }
        # A controller may reserve an address between the two reads.
        wait_until(lambda: self._reserved(is_stored=False) == self._reserved(is_stored=True), "both copies agree", 10)
        return {**ours, "addresses": sorted((entry["ip"], entry["mac"]) for entry in self._reserved(is_stored=False))}

    def _reserved(self, is_stored):
        return [entry.attrib for entry in fromstring(self.network.XMLDesc(int(is_stored))).iterfind("ip/dhcp/host")]

    def volumes_each(self, data_disks):
        return 4 + data_disks  # the root disk, the seed, the serial log and the copy of the marks

    def stop(self, name):
        self.connection.lookupByName(name).destroy()

    def take_address(self, address):
        self.network.update(3, 4, -1, f"<host mac='52:54:00:00:00:01' ip='{address}'/>", 3)

    def add_look_alike(self, name):
        self.connection.defineXML(
            f"<domain type='qemu'><name>{name}</name><memory>8192</memory><os><type>hvm</type></os></domain>"
        )

    def volume_ids(self, disk):
        names = [name for name in self.resources()["volumes"] if name.endswith((f"_{disk}.qcow2", f"_{disk}.retained"))]
        return {(self.host.pool_path / name).stat().st_ino for name in names}

    @contextlib.contextmanager
    def with_a_closed_port(self):
        """Gives a port of the guests that is closed, and a way to run nodemill where it may try that."""
        inside = ["ip", "netns", "exec", self.host.namespace, sys.executable, "-m", "nodemill"]
        yield lambda *arguments: run_program(*inside, *self.arguments(*arguments)), 8081

    def write_to_console(self, name):
        with (self.host.pool_path / f"default_{self.release}_{name}_serial.log").open("a") as log:
            log.write("\x1b[1mlater\x1b[0m\r\n")
        return "later\n"

    def drift(self, name):
        """Changes the machine by hand. Gives the words for what `apply` can undo, and for what it cannot."""
        domain = self.connection.lookupByName(name)
        domain.setAutostart(False)
        entry = f"<host mac='{self._reserved(False)[0]['mac']}' name='{name}' ip='{self.address(50)}'/>"
        self.network.update(1, 4, -1, entry, 3)
        domain.detachDeviceFlags("<disk type='file' device='disk'><target dev='vdb'/></disk>", 2)
        domain.detachDeviceFlags(re.search("<interface.*?</interface>", domain.XMLDesc(2), re.DOTALL)[0], 2)
        domain.setMemoryFlags(128 * 1024, 2)
        domain.blockResize("vda", 21 * 2**20)
        mendable = [
            "its autostart is off",
            f"its DHCP reservation of {self.address(10)} is changed or gone",
            "its disk data is detached from its next start on",
        ]
        return mendable, [
            "a network interface is detached from its next start on",
            "it has 128 MiB of memory from its next start on, not 160",
            "its disk root has 21 GiB, not 20",
        ]

    def serial_log(self, name):
        path = self.host.pool_path / f"default_{self.release}_{name}_serial.log"
        wait_until(lambda: "GUEST-READY" in path.read_text(), f"{name} has booted")
        return path.read_text()


class OpenStackSite(Site):
    never_ready = ({"machineFlavor": "unplaceable"}, "3m", "No valid host")
    last_words = "LAST LINE"
    small_change = (
        {"machineSpec": {"securityGroups": [{"name": "default"}], "tags": ["long enough not to be stored as it is"]}},
        "machineSpec.securityGroups is set to",
    )

    def __init__(self, demo, admin, number=None):
        super().__init__(number)
        self.demo, self.admin = demo, admin
        self.network = demo.network.create_network(name=self.release)
        demo.network.create_subnet(network_id=self.network.id, ip_version=4, cidr=f"{self.address(0)}/24")
        self.drivers = {"openstack": {"cloud": "demo"}}
        ports = [{"network": {"name": self.release}}]
        self.group = {
            "driver": "openstack",
            "machineImage": "tiny",
            "machineFlavor": "small",
            "machineNetworking": {"ports": ports},
        }

    def resources(self):
        def ours(found):
            return [item for item in found if item.name.startswith(f"{self.release}-")]

        ports = self.demo.network.ports(network_id=self.network.id)
        return {
            "machines": sorted(server.name for server in ours(self.demo.compute.servers())),
            "volumes": sorted(volume.name for volume in ours(self.demo.block_storage.volumes())),
            "addresses": sorted((port.fixed_ips[0]["ip_address"], port.mac_address) for port in ports),
            "locks": [
                group.name for group in self.demo.network.security_groups() if group.name.endswith(f"_{self.release}")
            ],
        }

    def volumes_each(self, data_disks):
        return data_disks

    def server(self, name):
        return self.demo.compute.get_server(self.demo.compute.find_server(name).id)

    def stop(self, name):
        self.demo.compute.stop_server(self.server(name))
        wait_until(lambda: self.server(name).status == "SHUTOFF", f"{name} has stopped")

    def take_address(self, address):
        self.demo.network.create_port(network_id=self.network.id, fixed_ips=[{"ip_address": address}])

    @contextlib.contextmanager
    def with_a_closed_port(self):
        """No guest runs there, and nothing may be sent to its address, so the refusal is injected."""
        with mock.patch("nodemill.rollout.backends.socket", create_connection=mock.Mock(side_effect=OSError)):
            yield self.run, 22

    def write_to_console(self, name):
        """The lab's hypervisors always say the same."""

    def drift(self, name):
        server = self.server(name)
        act(self.demo, server, {"resize": {"flavorRef": self.demo.compute.find_flavor("large").id}}, "VERIFY_RESIZE")
        act(self.demo, server, {"confirmResize": None}, "ACTIVE")
        (volume,) = attached(server)
        self.demo.compute.delete(f"/servers/{server.id}/os-volume_attachments/{volume}", raise_exc=True)
        until_status(self.demo.block_storage, f"/volumes/{volume}", "available")
        self.demo.block_storage.extend_volume(volume, 2)
        wait_until(lambda: self.demo.block_storage.get_volume(volume).size == 2, "the volume has grown")
        until_status(self.demo.block_storage, f"/volumes/{volume}", "available")
        return ["its disk data is detached"], ["it has the flavor large, not small", "its disk data has 2 GiB, not 1"]

    def add_look_alike(self, name, **more):
        image, flavor = self.demo.image.find_image("tiny"), self.demo.compute.find_flavor("small")
        self.demo.compute.create_server(name=name, image_id=image.id, flavor_id=flavor.id, networks="none", **more)

    def volume_ids(self, disk):
        return {
            volume.id
            for volume in self.demo.block_storage.volumes()
            if re.fullmatch(f"{self.release}-.*-{disk}", volume.name)
        }


@contextlib.contextmanager
def libvirt_sites():
    skip_unless_possible()
    import libvirt

    with running_libvirt() as host, contextlib.closing(libvirt.open(host.uri)) as connection:
        yield partial(LibvirtSite, host, connection)


@contextlib.contextmanager
def openstack_sites():
    with openstack_lab.running_openstack():
        admin, demo = openstack_lab.connect("admin"), openstack_lab.connect("demo")
        for name, cpus in (("small", 1), ("large", 2), ("unplaceable", 1)):
            flavor = admin.compute.create_flavor(name=name, vcpus=cpus, ram=128, disk=1)
        admin.compute.create_flavor_extra_specs(flavor, {"trait:HW_CPU_X86_AVX512F": "required"})
        for name in ("tiny", "tiny-2"):
            fields = {"name": name, "disk_format": "raw", "container_format": "bare", "visibility": "public"}
            image = admin.image.post("/images", json=fields).json()
            admin.image.put(
                f"/images/{image['id']}/file", data=b"image", headers={"Content-Type": "application/octet-stream"}
            )
        yield partial(OpenStackSite, demo, admin)
