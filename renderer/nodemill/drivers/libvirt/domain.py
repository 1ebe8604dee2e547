"""A machine as a domain: its marks, its disks and its XML."""

from datetime import UTC, datetime
from typing import NamedTuple
from uuid import uuid4

from nodemill.drivers.libvirt.host import Host
from nodemill.drivers.libvirt.marks import Marks
from nodemill.drivers.libvirt.names import FILES, SEED, SERIAL_LOG, retained_name, volume_name
from nodemill.drivers.libvirt.networks import Interface
from nodemill.drivers.libvirt.placement import Placement
from nodemill.drivers.libvirt.storage import Pool
from nodemill.drivers.libvirt.xml import NAMESPACE, xml
from nodemill.rollout.machine import Owner
from nodemill.rollout.target import Desired


class Disk(NamedTuple):
    name: str
    path: str
    format: str
    bus: str
    device: str


def disk_volume(owner: Owner, desired: Desired, disk: str) -> str:
    if disk in desired.retained_disks:
        return retained_name(owner, desired.group, desired.slot, disk)
    return volume_name(owner, desired.name, f"{disk}.qcow2")


def new_marks(owner: Owner, host: Host, desired: Desired, attached: list[Interface]) -> Marks:
    disks = [disk["name"] for disk in desired.spec["devices"]["disks"] if not disk.get("retain")]
    static_ip = desired.spec.get("staticIP", "")
    return Marks(
        namespace=owner.namespace,
        release=owner.release,
        group=desired.group,
        slot=desired.slot,
        checksum=desired.checksum,
        name=desired.name,
        host=host.name,
        pool=host.settings["pool"],
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        facts=desired.facts,
        volumes={
            **{disk: disk_volume(owner, desired, disk) for disk in disks},
            **{key: volume_name(owner, desired.name, file) for key, file in FILES.items()},
        },
        data_disks=disks[1:],
        static_ip=static_ip,
        mac=attached[0].mac if attached else "",
        dhcp_network=attached[0].network if attached and attached[0].takes_a_lease(static_ip) else "",
        uuid=str(uuid4()),
        manager=desired.custody.manager,
        cluster=desired.custody.cluster,
        retained_disks=sorted(desired.retained_disks),
    )


def disks_of(desired: Desired, marks: Marks, folder: str) -> list[Disk]:
    """The seed is the last."""
    listed = [
        (disk["name"], disk_volume(marks.owner, desired, disk["name"]), "qcow2", disk["disk"]["bus"])
        for disk in desired.spec["devices"]["disks"]
    ]
    # On virtio, because cloud kernels have no driver for a CD.
    listed.append(("cidata", marks.volumes[SEED], "raw", "virtio"))
    return [
        Disk(name, f"{folder}/{file}", format_name, bus, ("vd" if bus == "virtio" else "sd") + _letters(index))
        for index, (name, file, format_name, bus) in enumerate(listed)
    ]


def memory_mib(desired: Desired) -> int:
    memory = desired.spec["memory"]["guest"]
    return int(memory[:-2]) * (1024 if memory.endswith("Gi") else 1)


def domain_xml(host: Host, desired: Desired, marks: Marks, attached: list[Interface], placement: Placement) -> str:
    folder, spec, domain_type = Pool(host).path, desired.spec, host.settings["domainType"]
    return xml(
        "domain",
        domain_type=domain_type,
        name=desired.name,
        uuid=marks.uuid,
        marks_namespace=NAMESPACE,
        marks=marks.to_json(),
        memory_mib=memory_mib(desired),
        is_uefi=spec.get("firmware") == "uefi",
        is_q35=spec.get("chipset") == "q35",
        cpu=spec["cpu"],
        cpu_model=spec["cpu"].get("model", "host-passthrough" if domain_type == "kvm" else ""),
        placement=placement,
        disks=disks_of(desired, marks, folder),
        interfaces=attached,
        serial_log=f"{folder}/{marks.volumes[SERIAL_LOG]}",
    )


def _letters(index: int) -> str:
    """a to z, then aa."""
    return (_letters(index // 26 - 1) if index >= 26 else "") + chr(ord("a") + index % 26)
