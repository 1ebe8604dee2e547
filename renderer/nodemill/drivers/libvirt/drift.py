"""How a domain differs from what it was made as, and how to undo that where it takes no restart."""

from collections.abc import Callable, Collection, Iterator, Mapping
from functools import partial
from os.path import basename
from typing import NamedTuple
from xml.etree.ElementTree import Element, fromstring

import libvirt

from nodemill.common.wording import counted
from nodemill.drivers.libvirt import networks
from nodemill.drivers.libvirt.domain import Disk, disks_of, memory_mib
from nodemill.drivers.libvirt.hardware import attribute
from nodemill.drivers.libvirt.inventory import Domain, files_in
from nodemill.drivers.libvirt.machines import Located
from nodemill.drivers.libvirt.storage import GIB, Pool
from nodemill.drivers.libvirt.xml import xml
from nodemill.objects.vnodes import cpu_count
from nodemill.rollout.target import Desired

_LIVE, _STORED = libvirt.VIR_DOMAIN_AFFECT_LIVE, libvirt.VIR_DOMAIN_AFFECT_CONFIG
_PLUGGABLE = ("virtio", "scsi")


class Finding(NamedTuple):
    text: str
    mend: Callable[[], object] | None = None


def findings(machine: Located, desired: Desired | None, shares_its_address: bool) -> Iterator[Finding]:
    """`desired` is None for an outdated machine, whose sizes nobody has kept."""
    domain, pool = machine.domain, machine.pool
    if domain and machine.is_stale and shares_its_address and (domain.is_active or domain.handle.autostart()):
        yield Finding("it has to stay off, as its successor has its address", partial(_fence, domain))
    if domain is None or pool is None or machine.is_stale:
        return
    views = {_LIVE if domain.is_active else _STORED: domain.description}
    if not domain.handle.isPersistent():
        yield Finding("its domain is undefined, and is gone once it stops")
    else:
        yield from _autostart(domain, machine.host.settings["autostart"])
        if domain.is_active:
            views[_STORED] = fromstring(domain.handle.XMLDesc(libvirt.VIR_DOMAIN_XML_INACTIVE))
    yield from _reservation(machine)
    interfaces = len(desired.spec["devices"].get("interfaces", ())) if desired else bool(machine.marks.mac)
    if fewer := [flag for flag, view in views.items() if len(view.findall("devices/interface")) < interfaces]:
        yield Finding(f"a network interface is detached{_when(domain, fewer)}")
    disks = {disk.name: disk for disk in disks_of(desired, machine.marks, pool.path)[:-1]} if desired else {}
    for name, volume in (machine.disks | machine.retained).items():
        if lacking := {flag: view for flag, view in views.items() if volume not in files_in(view)}:
            gone = Finding(f"its disk {name} is gone")
            yield _detached(domain, name, disks.get(name), lacking) if pool.has(volume) else gone
    if desired:
        yield from _sizes(domain, desired, views)
        yield from _disk_sizes(desired, disks, pool)


def _fence(domain: Domain) -> None:
    if domain.handle.autostart():
        domain.host.write(domain.handle.setAutostart, False)
    if domain.is_active:
        domain.host.write(domain.handle.destroy)


def _autostart(domain: Domain, is_wanted: bool) -> Iterator[Finding]:
    if bool(domain.handle.autostart()) != is_wanted:
        mend = partial(domain.host.write, domain.handle.setAutostart, is_wanted)
        yield Finding(f"its autostart is {'off' if is_wanted else 'on'}", mend)


def _reservation(machine: Located) -> Iterator[Finding]:
    host, marks = machine.host, machine.marks
    if not (network := networks.reserving_network(host, marks)):
        return
    own, copies = networks.reservation_of(marks), networks.copies_of_reservations(network)
    if all(own in entries for entries in copies.values()):
        return
    others = (entry for entries in copies.values() for entry in entries if not networks.is_for(entry, marks))
    if rival := next((entry for entry in others if entry.get("ip") == marks.static_ip), None):
        yield Finding(f"its address {marks.static_ip} is reserved for {rival.get('mac') or rival.get('name')}")
    else:
        text = f"its DHCP reservation of {marks.static_ip} is changed or gone"
        yield Finding(text, partial(networks.set_reserved, host, marks, True))


def _detached(domain: Domain, name: str, disk: Disk | None, lacking: Mapping[int, Element]) -> Finding:
    text = f"its disk {name} is detached{_when(domain, lacking)}"
    if disk is None or (_LIVE in lacking and disk.bus not in _PLUGGABLE):
        return Finding(text)
    # Another disk may have taken its place, as after a blockcopy.
    if any(view.find(f"devices/disk/target[@dev='{disk.device}']") is not None for view in lacking.values()):
        return Finding(text)
    return Finding(
        text, partial(domain.host.write, domain.handle.attachDeviceFlags, xml("disk", disk=disk), sum(lacking))
    )


def _sizes(domain: Domain, desired: Desired, views: Mapping[int, Element]) -> Iterator[Finding]:
    sizes = (
        ("{} MiB of memory".format, memory_mib(desired), _mebibytes),
        (partial(counted, noun="CPU"), cpu_count(desired.spec["cpu"]), _cpus),
    )
    for words, wanted, read in sizes:
        if others := {flag: read(view) for flag, view in views.items() if read(view) != wanted}:
            yield Finding(f"it has {words(others[min(others)])}{_when(domain, others)}, not {wanted}")


def _disk_sizes(desired: Desired, disks: Mapping[str, Disk], pool: Pool) -> Iterator[Finding]:
    for given in desired.spec["devices"]["disks"]:
        volume, size = basename(disks[given["name"]].path), given.get("sizeGiB", 0)
        if size and (actual := pool.capacity(volume)) and actual != size * GIB:
            image = basename(pool.backing_file(volume))  # a root disk is at least as large as that
            if not image or actual != pool.capacity(image):
                yield Finding(f"its disk {given['name']} has {actual / GIB:g} GiB, not {size}")


def _when(domain: Domain, differing: Collection[int]) -> str:
    return " from its next start on" if domain.is_active and _LIVE not in differing else ""


def _mebibytes(view: Element) -> int:
    return int(view.findtext("currentMemory", "0")) // 1024


def _cpus(view: Element) -> int:
    return int(attribute(view, "vcpu", "current") or view.findtext("vcpu", "0"))
