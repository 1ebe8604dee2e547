"""Removing a machine with its volumes and its reservation, and what stands in the way of that."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from threading import Thread
from typing import Any

import libvirt

from nodemill.common.errors import BackendError
from nodemill.common.wording import some
from nodemill.drivers.libvirt import networks, retained
from nodemill.drivers.libvirt.host import Host, Hosts, found
from nodemill.drivers.libvirt.inventory import Domain, Inventory
from nodemill.drivers.libvirt.machines import Located
from nodemill.drivers.libvirt.marks import Marks, write_marks
from nodemill.drivers.libvirt.names import COPY_OF_MARKS, FILES, SERIAL_LOG, copied_flag, copy_of_hold, volume_name
from nodemill.drivers.libvirt.state import has_sent_packets
from nodemill.drivers.libvirt.storage import Pool
from nodemill.rollout.clock import Clock

_SHUTDOWN_SECONDS = 60
_UNDEFINE_FLAGS = (
    libvirt.VIR_DOMAIN_UNDEFINE_MANAGED_SAVE
    | libvirt.VIR_DOMAIN_UNDEFINE_CHECKPOINTS_METADATA
    | libvirt.VIR_DOMAIN_UNDEFINE_NVRAM
)


def obstacles(inventory: Inventory, machine: Located, keep: frozenset[str]) -> Iterator[str]:
    domain, volumes = machine.domain, [*machine.disks.values(), *machine.retained.values()]
    if domain and (snapshots := found(domain.handle.snapshotListNames)):
        yield f"it has snapshots ({some(sorted(snapshots))}); remove them with virsh snapshot-delete"
    for name in volumes:
        # A retained disk stays, but its newest data may be in an overlay that the successor would not get.
        is_at_risk = name in machine.disks.values() or (domain and name not in domain.attached)
        if domain and name in domain.files - domain.attached:
            yield f"it runs on an overlay of its volume {name}; merge that with virsh blockcommit"
        elif is_at_risk and (overlay := inventory.overlays.get(name)):
            yield f"the volume {overlay} is built on its volume {name}; delete, merge or flatten that first"
    for disk in sorted(keep.intersection(machine.marks.data_disks)):
        source, name = machine.disks[disk], machine.retained_name(disk)
        for user, _ in inventory.users([name], but_for=machine.id):
            yield f"{user} uses the retained disk {name}, which its disk {disk} is to become; detach it there"
        if machine.pool and (obstacle := retained.obstacle_to_keeping(machine.pool, source, name)):
            yield obstacle


def remove(inventory: Inventory, machine: Located, pool: Pool, keep: frozenset[str], clock: Clock) -> str | None:
    """Gives a remark if its guest had to be powered off."""
    marks, domain, disks, remark = machine.marks, machine.domain, retained.RetainedDisks(inventory), None
    if not (domain and domain.is_active):
        for name in filter(pool.is_open_elsewhere, machine.disks.values()):
            who = "a guest on a host that is not listed, or another program"
            raise BackendError(f"{who}, has its volume {name} open; list that host, or stop what uses it")
    present = [disk for disk in marks.data_disks if pool.has(machine.disks[disk])]
    if domain:
        # Until its disks are copied it stays a whole machine, which the old values would start again.
        if keep.isdisjoint(present):
            _mark_as_going(domain, marks)
        remark = _stop(domain, marks, clock)
    for disk, name in () if machine.is_superseded else machine.retained.items():
        if pool.has(name):
            disks.set_home(name, machine.host)
        elif disk in keep and disk in machine.missing_disks:
            disks.forget(name)  # the gate has passed it, so an empty one was asked for
    for disk in present:
        name = machine.retained_name(disk)
        if disk in keep:
            retained.keep(pool, machine.disks[disk], name)
            disks.set_home(name, machine.host)
        else:
            retained.discard_unfinished(pool, name)
    if domain and not keep.isdisjoint(present):
        found(_mark_as_going, domain, marks)  # a transient one went when it stopped
    remove_parts(inventory.hosts, machine.host, pool, marks, domain and domain.handle)
    return remark


def remove_parts(hosts: Hosts, host: Host, pool: Pool, marks: Marks, domain: Any) -> None:
    """What shows the machine as ours goes last: the serial log, the copy of the marks, and the domain."""
    if domain and found(domain.isActive):
        host.write(domain.destroy)
    for daemon in hosts.daemons:  # a migration leaves the reservation behind
        with daemon.errors():
            networks.set_reserved(daemon, marks, False)
    last = [volume_name(marks.owner, marks.name, FILES[key]) for key in (SERIAL_LOG, COPY_OF_MARKS)]
    flags = [copy_of_hold(marks.owner, marks.name), *(copied_flag(marks.volumes[disk]) for disk in marks.data_disks)]
    for name in [*(name for name in marks.volumes.values() if name not in last), *flags, *last]:
        pool.delete(name)
    if domain:
        host.write(found, domain.undefineFlags, _UNDEFINE_FLAGS)  # a transient one went when it stopped


def _mark_as_going(domain: Domain, marks: Marks) -> None:
    going = replace(marks, phase="deleting") if marks.phase == "made" else marks
    try:
        write_marks(domain.host, domain.handle, going)
    except libvirt.libvirtError as error:
        if error.get_error_code() != libvirt.VIR_ERR_OPERATION_TIMEOUT:
            raise
        # Someone waits for a QEMU that hangs, and until that ends libvirt allows nothing but killing it.
        domain.host.write(domain.handle.destroy)
        found(write_marks, domain.host, domain.handle, going)


def _stop(domain: Domain, marks: Marks, clock: Clock) -> str | None:
    host, handle = domain.host, domain.handle

    def has_stopped() -> bool:
        return not found(handle.isActive)

    def ask() -> None:
        with suppress(libvirt.libvirtError, BackendError):  # it may have stopped just now
            host.write(handle.shutdown)

    # A guest that never came up or is paused will not hear the request, and libvirt reports success either way.
    can_hear = found(lambda: handle.state()[0]) == libvirt.VIR_DOMAIN_RUNNING and has_sent_packets(domain, marks)
    if can_hear:
        Thread(target=ask, daemon=True).start()  # a QEMU that hangs never answers
        clock.wait_for(has_stopped, _SHUTDOWN_SECONDS)
    if has_stopped():
        return None
    host.write(handle.destroy)
    why = f"did not shut down within {_SHUTDOWN_SECONDS} s" if can_hear else "was paused or had not booted"
    return f"powered off by force, as its guest {why}"
