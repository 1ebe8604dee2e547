"""A real libvirtd in a network namespace of its own with no route out, and a tiny guest that boots in it."""

import contextlib
import hashlib
import importlib.util
import os
import re
import secrets
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest

from tools.binaries import CACHE
from tools.control_plane import wait_until

_HERE = Path(__file__).parent
_MODULES = """virtio_ring virtio virtio_pci_modern_dev virtio_pci_legacy_dev virtio_pci failover net_failover virtio_net
    virtio_blk button evdev cdrom isofs"""
# An emulated boot is much shorter without hardening, tracing, self-tests and what the guest never uses.
# pci_subsys_init would have ACPI route each device's interrupt pin, which is slow, and which virtio does without.
_SKIPPED_INITCALLS = """blake2s_mod_init cmos_init crypto_kdf108_init cubictcp_register ftrace_check_for_weak_functions
    i8042_init init_blk_tracer init_ima load_system_certificate_list pci_subsys_init slab_sysfs_init trace_eval_init
    tracer_init_tracefs"""
_KERNEL_ARGUMENTS = (
    "console=ttyS0 quiet mitigations=off nokaslr rodata=off init_on_alloc=0 audit=0 cryptomgr.notests no_timer_check "
    f"noreplace-smp edd=off ipv6.disable=1 initcall_blacklist={','.join(_SKIPPED_INITCALLS.split())}"
)
_UEFI_ARGUMENTS = "console=ttyS0 quiet mitigations=off nokaslr audit=0 cryptomgr.notests no_timer_check ipv6.disable=1"


class LibvirtHost:
    def __init__(self, folder):
        self.namespace, self.folder = f"nodemill-{secrets.token_hex(4)}", folder
        self._daemon = None

    @property
    def uri(self):
        return f"qemu+unix:///system?socket={self.folder}/libvirt-sock"

    @property
    def pool_path(self):
        return self.folder / "pool"

    def power_on(self):
        _run("ip", "netns", "add", self.namespace)
        with (self.folder / "libvirtd.log").open("a") as log:
            command = ["ip", "netns", "exec", self.namespace, "sh", _HERE / "daemon", self.folder]
            self._daemon = subprocess.Popen(command, stdout=log, stderr=log)
        _run("ip", "-n", self.namespace, "link", "set", "lo", "up")
        wait_until((self.folder / "libvirt-sock").exists, "libvirtd listens")

    def power_off(self):
        """As by its plug: the guests die too, and only what is stored stays."""
        if self._daemon is None:
            return
        # dnsmasq and QEMU outlive the daemon. All that runs in this namespace is ours.
        for pid in _run("ip", "netns", "pids", self.namespace).split():
            with contextlib.suppress(ProcessLookupError):
                os.kill(int(pid), signal.SIGKILL)
        self._daemon.wait()
        self._daemon = None
        _run("ip", "netns", "delete", self.namespace)
        shutil.rmtree(self.folder / "run", ignore_errors=True)
        for name in ("libvirt-sock", "libvirtd.pid"):
            (self.folder / name).unlink(missing_ok=True)

    def qemu_pid(self, domain):
        return int((self.folder / f"run/libvirt/qemu/{domain}.pid").read_text())


def _run(*command, **options):
    return subprocess.run(command, check=True, capture_output=True, **options).stdout


def skip_unless_possible():
    if os.geteuid() != 0:
        pytest.skip("the libvirt tests need root, for a network namespace")
    if not all(map(shutil.which, ("libvirtd", "tini", "dropbear", "ssh"))) or not importlib.util.find_spec("libvirt"):
        pytest.skip("the libvirt tests need Debian's packages and the libvirt extra; make test installs them as root")


@contextlib.contextmanager
def running_libvirt(beside=None):
    """With an empty pool named `default`. Beside another host, it is spared the seconds of probing QEMU."""
    import libvirt

    # Not under pytest's folder, as the path of a socket has to be short.
    with tempfile.TemporaryDirectory(prefix="virt") as folder:
        host = LibvirtHost(Path(folder))
        if beside:
            shutil.copytree(beside.folder / "var/cache", host.folder / "var/cache")
        try:
            host.power_on()
            host.pool_path.mkdir()
            with contextlib.closing(libvirt.open(host.uri)) as connection:
                define_pool(connection, host.pool_path)
            yield host
        finally:
            host.power_off()


def define_pool(connection, path):
    """The pool `default`, in place of any that the host has."""
    for pool in connection.listAllStoragePools():
        pool.destroy()
        pool.undefine()
    pool = connection.storagePoolDefineXML(
        f"<pool type='dir'><name>default</name><target><path>{path}</path></target></pool>"
    )
    pool.setAutostart(True)
    pool.create()
    return pool


def guest_image():
    """Debian's cloud kernel and BusyBox, which boot in seconds under emulation."""
    init = (_HERE / "guest-init").read_bytes()
    image = (
        CACHE / f"guest-{hashlib.sha256(init + (_KERNEL_ARGUMENTS + _UEFI_ARGUMENTS).encode()).hexdigest()[:8]}.qcow2"
    )
    if image.exists():
        return image
    with tempfile.TemporaryDirectory(dir=CACHE) as name:
        folder, root = Path(name), Path(name, "root")
        kernel = re.search(r"Depends: (\S+)", _run("apt-cache", "depends", "linux-image-cloud-amd64", text=True))[1]
        _run("apt-get", "download", kernel, cwd=folder)
        _run("dpkg-deb", "--extract", next(folder.glob("*.deb")), folder / "kernel")
        shutil.copy(next(folder.glob("kernel/boot/vmlinuz-*")), folder / "vmlinuz")

        for part in ("bin", "dev", "proc", "sys", "modules"):
            (root / part).mkdir(parents=True)
        shutil.copy("/bin/busybox", root / "bin")
        (root / "init").write_bytes(init)
        (root / "init").chmod(0o755)
        (root / "modules/order").write_text(_MODULES)
        for module in (folder / "kernel").rglob("*.ko"):
            if module.stem in _MODULES.split():
                # Without its signature and its types, which the kernel would check.
                _run("objcopy", "--remove-section=.BTF", module, root / "modules" / module.name)
        _run("sh", "-c", "find . | cpio --create --format=newc > ../initrd", cwd=root)

        (folder / "syslinux.cfg").write_text(
            f"DEFAULT l\nLABEL l\nKERNEL vmlinuz\nINITRD initrd\nAPPEND {_KERNEL_ARGUMENTS}\n"
        )
        (folder / "startup.nsh").write_text(f"fs0:vmlinuz initrd=initrd {_UEFI_ARGUMENTS}\r\n")  # for UEFI's shell
        _run("truncate", "--size=32M", "disk.raw", cwd=folder)
        # The boot loader is slow to follow a chain of small clusters.
        _run("mformat", "-i", "disk.raw", "-T", "65536", "-h", "16", "-s", "32", "-c", "64", "::", cwd=folder)
        _run("syslinux", "--install", "disk.raw", cwd=folder)
        _run("mcopy", "-i", "disk.raw", "vmlinuz", "initrd", "syslinux.cfg", "startup.nsh", "::", cwd=folder)
        _run("qemu-img", "convert", "-O", "qcow2", "disk.raw", "disk.qcow2", cwd=folder)
        (folder / "disk.qcow2").rename(image)
    return image
