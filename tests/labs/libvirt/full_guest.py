"""Debian with systemd, cloud-init, containerd, kubeadm and the kubelet, as a disk image."""

import shutil
import subprocess
import tempfile
from pathlib import Path

from tests.support.debian import bootstrap
from tools.binaries import CACHE, binary

_PACKAGES = """linux-image-cloud-amd64 systemd-sysv udev dbus cloud-init ifupdown isc-dhcp-client iproute2 e2fsprogs zstd
    containerd containernetworking-plugins iptables kmod procps"""
_FILES = {
    "etc/cloud/cloud.cfg.d/99-lab.cfg": "datasource_list: [NoCloud, None]\nlocale: false\n",
    "etc/cni/net.d/99-loopback.conf": '{"cniVersion": "0.3.1", "name": "lo", "type": "loopback"}\n',
    "etc/fstab": "/dev/vda2 / ext4 defaults 0 0\n",
    "etc/resolv.conf": "",
    # As the Kubernetes packages set it up, so that /etc/default/kubelet counts.
    "etc/systemd/system/kubelet.service": """[Service]
EnvironmentFile=-/var/lib/kubelet/kubeadm-flags.env
EnvironmentFile=-/etc/default/kubelet
ExecStart=/usr/bin/kubelet --bootstrap-kubeconfig=/etc/kubernetes/bootstrap-kubelet.conf \\
  --kubeconfig=/etc/kubernetes/kubelet.conf --config=/var/lib/kubelet/config.yaml $KUBELET_KUBEADM_ARGS $KUBELET_EXTRA_ARGS
StandardOutput=journal+console
Restart=always
RestartSec=5
""",
}
_BOOT_MIB, _ROOT_MIB = 128, 2048


def _run(*command, **options):
    subprocess.run([str(part) for part in command], check=True, **options)


def full_guest_image():
    image = CACHE / "full-guest.qcow2"
    if image.exists():
        return image
    with tempfile.TemporaryDirectory(dir=CACHE) as name:
        folder, root = Path(name), Path(name, "root")
        bootstrap(root, _PACKAGES.split())
        for path, content in _FILES.items():
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).unlink(missing_ok=True)
            (root / path).write_text(content)
        for program in ("kubeadm", "kubelet"):
            shutil.copy(binary(program), root / "usr/bin")

        disk, boot = folder / "disk.raw", f"{folder}/disk.raw@@1M"
        _run("truncate", f"--size={1 + _BOOT_MIB + _ROOT_MIB}M", disk)
        _run("sfdisk", "--quiet", disk, input=f"1M,{_BOOT_MIB}M,c,*\n,,L\n", text=True)
        _run("dd", "if=/usr/lib/syslinux/mbr/mbr.bin", f"of={disk}", "conv=notrunc", "status=none")
        _run("mformat", "-i", boot, "-T", _BOOT_MIB * 2048, "-h", 16, "-s", 32, "-H", 2048, "::")
        _run("syslinux", "--install", "--offset", 2**20, disk)
        (folder / "syslinux.cfg").write_text(
            "DEFAULT l\nLABEL l\nKERNEL vmlinuz\nINITRD initrd\nAPPEND console=ttyS0 root=/dev/vda2 rw\n"
        )
        _run("mcopy", "-i", boot, folder / "syslinux.cfg", "::")
        for pattern, target in (("vmlinuz-*", "::vmlinuz"), ("initrd.img-*", "::initrd")):
            _run("mcopy", "-i", boot, next((root / "boot").glob(pattern)), target)
        _run("mke2fs", "-q", "-t", "ext4", "-d", root, "-E", f"offset={(1 + _BOOT_MIB) * 2**20}", disk, f"{_ROOT_MIB}M")
        _run("qemu-img", "convert", "-O", "qcow2", disk, folder / "disk.qcow2")
        (folder / "disk.qcow2").rename(image)
    return image
