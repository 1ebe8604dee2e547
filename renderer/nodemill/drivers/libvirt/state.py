"""What a domain's state means, and how far its guest has come, as seen from outside it."""

from typing import NamedTuple

import libvirt

from nodemill.common.trees import Map
from nodemill.drivers.libvirt.inventory import Domain
from nodemill.drivers.libvirt.marks import Marks
from nodemill.rollout.machine import State


class Status(NamedTuple):
    state: State
    busy: str = ""
    doubt: str = ""
    has_run: bool = True


_MIGRATING = "being migrated"
_SPLIT = "its post-copy migration has failed, so its memory is on two hosts; run virsh migrate --postcopy-resume"
_MOVED = (
    "it was migrated away, and may run on a host that is not listed; "
    "list that host, or if it runs nowhere and its disks here are current, run virsh start"
)
_UNKNOWN = "libvirt does not know its state; look at it with virsh domstate --reason"

# By state and reason. A reason of None stands for all others, those of a later libvirt included.
_STATUSES = {
    (libvirt.VIR_DOMAIN_RUNNING, None): Status(State.READY),
    (libvirt.VIR_DOMAIN_RUNNING, libvirt.VIR_DOMAIN_RUNNING_POSTCOPY): Status(State.READY, _MIGRATING),
    # VIR_DOMAIN_RUNNING_POSTCOPY_FAILED, which older bindings lack.
    (libvirt.VIR_DOMAIN_RUNNING, 11): Status(State.STOPPED, doubt=_SPLIT),
    (libvirt.VIR_DOMAIN_BLOCKED, None): Status(State.READY),
    (libvirt.VIR_DOMAIN_PAUSED, None): Status(State.STOPPED, "paused (virsh resume ends that)"),
    (libvirt.VIR_DOMAIN_PAUSED, libvirt.VIR_DOMAIN_PAUSED_UNKNOWN): Status(
        State.STOPPED, "paused by QEMU, as after an error of KVM (its log in /var/log/libvirt/qemu says why)"
    ),
    (libvirt.VIR_DOMAIN_PAUSED, libvirt.VIR_DOMAIN_PAUSED_IOERROR): Status(
        State.STOPPED, "paused by an I/O error (mend its storage, then run virsh resume)"
    ),
    (libvirt.VIR_DOMAIN_PAUSED, libvirt.VIR_DOMAIN_PAUSED_MIGRATION): Status(State.STARTING, _MIGRATING),
    (libvirt.VIR_DOMAIN_PAUSED, libvirt.VIR_DOMAIN_PAUSED_POSTCOPY): Status(State.STARTING, _MIGRATING),
    (libvirt.VIR_DOMAIN_PAUSED, libvirt.VIR_DOMAIN_PAUSED_POSTCOPY_FAILED): Status(State.STOPPED, doubt=_SPLIT),
    (libvirt.VIR_DOMAIN_PAUSED, libvirt.VIR_DOMAIN_PAUSED_SAVE): Status(State.STARTING, "being saved"),
    (libvirt.VIR_DOMAIN_PAUSED, libvirt.VIR_DOMAIN_PAUSED_DUMP): Status(State.STARTING, "being dumped"),
    (libvirt.VIR_DOMAIN_PAUSED, libvirt.VIR_DOMAIN_PAUSED_SNAPSHOT): Status(State.STARTING, "having a snapshot taken"),
    (libvirt.VIR_DOMAIN_PAUSED, libvirt.VIR_DOMAIN_PAUSED_STARTING_UP): Status(State.STARTING),
    (libvirt.VIR_DOMAIN_PAUSED, libvirt.VIR_DOMAIN_PAUSED_SHUTTING_DOWN): Status(State.STARTING),
    (libvirt.VIR_DOMAIN_PAUSED, libvirt.VIR_DOMAIN_PAUSED_WATCHDOG): Status(State.FAILED),
    (libvirt.VIR_DOMAIN_PAUSED, libvirt.VIR_DOMAIN_PAUSED_CRASHED): Status(State.FAILED),
    (libvirt.VIR_DOMAIN_SHUTDOWN, None): Status(State.STARTING),  # it is started again once it is off
    (libvirt.VIR_DOMAIN_SHUTOFF, None): Status(State.STOPPED),
    (libvirt.VIR_DOMAIN_SHUTOFF, libvirt.VIR_DOMAIN_SHUTOFF_MIGRATED): Status(State.STOPPED, doubt=_MOVED),
    (libvirt.VIR_DOMAIN_SHUTOFF, libvirt.VIR_DOMAIN_SHUTOFF_SAVED): Status(
        State.STOPPED, "saved (virsh restore or virsh start ends that)"
    ),
    (libvirt.VIR_DOMAIN_CRASHED, None): Status(State.FAILED),
    (libvirt.VIR_DOMAIN_PMSUSPENDED, None): Status(State.STOPPED, "suspended (virsh dompmwakeup ends that)"),
}


def status_of(domain: Domain, marks: Marks, lease: Map | None) -> Status:
    code, reason = domain.handle.state()
    status = _STATUSES.get((code, reason)) or _STATUSES.get((code, None), Status(State.STOPPED, doubt=_UNKNOWN))
    if status == Status(State.READY) and _has_job(domain):
        status = status._replace(busy="being migrated, backed up or dumped")
    if marks.phase == "deleting":
        return status._replace(state=State.DELETING)
    if marks.phase != "made":
        # We start a domain only after this phase, but a person or the host's boot may have done so.
        is_untouched = (code, reason) == (libvirt.VIR_DOMAIN_SHUTOFF, libvirt.VIR_DOMAIN_SHUTOFF_UNKNOWN)
        return status._replace(state=State.INCOMPLETE, has_run=not is_untouched or bool(domain.handle.autostart()))
    # A guest that has moved here took its lease, and sent its packets, on the other host.
    has_moved = (code, reason) == (libvirt.VIR_DOMAIN_RUNNING, libvirt.VIR_DOMAIN_RUNNING_MIGRATED)
    if status.state == State.READY and not (has_moved or _has_booted(domain, marks, lease)):
        return status._replace(state=State.STARTING)
    return status


def _has_job(domain: Domain) -> bool:
    try:
        # jobInfo would wait for as long as a QEMU that hangs does not answer someone else.
        if (control := domain.handle.controlInfo()[0]) != libvirt.VIR_DOMAIN_CONTROL_OK:
            return bool(control == libvirt.VIR_DOMAIN_CONTROL_JOB)
        return bool(domain.handle.jobInfo()[0] != libvirt.VIR_DOMAIN_JOB_NONE)
    except libvirt.libvirtError as error:
        if error.get_error_code() == libvirt.VIR_ERR_OPERATION_INVALID:
            return False  # it has stopped just now
        if error.get_error_code() == libvirt.VIR_ERR_OPERATION_UNSUPPORTED:
            return True  # an incoming migration, which has figures only at its source
        raise


def _has_booted(domain: Domain, marks: Marks, lease: Map | None) -> bool:
    """Its guest has sent packets in this boot and, on libvirt's DHCP, has taken a lease since we started it."""
    if marks.dhcp_network:
        is_fresh = lease is not None and lease["expirytime"] > marks.old_lease
        if not is_fresh or marks.static_ip not in ("", lease and lease["ipaddr"]):
            return False
    return has_sent_packets(domain, marks)


def has_sent_packets(domain: Domain, marks: Marks) -> bool:
    if not marks.mac:
        return True
    device = domain.description.find("devices/interface/target")
    try:
        return device is not None and domain.handle.interfaceStats(device.get("dev"))[5] > 0
    except libvirt.libvirtError:
        return False  # it is stopping
