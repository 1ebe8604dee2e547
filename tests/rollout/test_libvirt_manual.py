"""The pages of the manual that need libvirt, followed on the lab with its own guest as their image."""

import contextlib
import shutil

import pytest

from tests.labs.libvirt import guest_image, running_libvirt
from tests.support.engines import run_program
from tests.support.manual import Reader

libvirt = pytest.importorskip("libvirt")

pytestmark = [
    pytest.mark.server,
    pytest.mark.xdist_group("libvirt"),
    pytest.mark.parametrize("site", ["libvirt"], indirect=True),
]

# The lab's guests are emulated, and no port of theirs can be reached from here.
STAND_INS = {"    images:": "    domainType: qemu\n    images:"}
DEFAULT_NETWORK = """<network><name>default</name><bridge name='virbr0' stp='off'/><dns enable='no'/>
    <ip address='192.168.122.1' prefix='24'><dhcp><range start='192.168.122.2' end='192.168.122.254'/></dhcp></ip>
</network>"""


@pytest.fixture
def new_host(site):
    shutil.copy(guest_image(), "debian-12-genericcloud-amd64.qcow2")
    with contextlib.ExitStack() as stack:
        yield lambda: stack.enter_context(running_libvirt(beside=site.host))


def add_bridge(host):
    assert run_program("ip", "-n", host.namespace, "link", "add", "br0", "up", "type", "bridge").status == 0


def test_the_first_machines(new_host, tmp_path_factory):
    host = new_host()
    with contextlib.closing(libvirt.open(host.uri)) as connection:
        connection.networkDefineXML(DEFAULT_NETWORK).create()
    stand_ins = {**STAND_INS, "qemu:///system": host.uri, "    readyPort: 22\n": ""}
    Reader("docs/getting-started/machines.md", tmp_path_factory.mktemp("programs"), stand_ins).follow()
    assert len(list(host.pool_path.iterdir())) == 1, "only the image stays"


def test_the_runbook(new_host, tmp_path_factory):
    left, right = new_host(), new_host()
    add_bridge(left)
    add_bridge(right)
    run_program("qemu-img", "create", "-f", "qcow2", "backup.qcow2", "10G")
    run_program("qemu-io", "-c", "write -P 7 0 1M", "backup.qcow2")
    uris = {"qemu+ssh://left.example.org/system": left.uri, "qemu+ssh://right.example.org/system": right.uri}
    programs = tmp_path_factory.mktemp("programs")
    reader = Reader("docs/guides/runbook.md", programs, {**STAND_INS, **uris}, LIBVIRT_DEFAULT_URI=left.uri)

    reader.follow(until="## A dead host")
    right.power_off()
    reader.follow(until="### If a lost host comes back")
    right.power_on()
    reader.follow(until="Bring the bridge up")
    add_bridge(right)
    reader.follow()
    restored = left.pool_path / "default_lab_lab-w_0_data.retained"
    assert run_program("qemu-img", "compare", "--force-share", "backup.qcow2", restored).status == 0
