"""How far a domain's guest has come, as seen from outside it."""

from typing import Any
from xml.etree.ElementTree import fromstring

import libvirt

from nodemill.common.trees import Map
from nodemill.drivers.libvirt.marks import Marks
from nodemill.rollout.model import State


def state_of(domain: Any, marks: Marks, lease: Map | None) -> State:
    if marks.phase != "made":
        return State.DELETING if marks.phase == "deleting" else State.INCOMPLETE
    code, _ = domain.state()
    if code in (libvirt.VIR_DOMAIN_SHUTOFF, libvirt.VIR_DOMAIN_PAUSED):
        return State.STOPPED
    if code == libvirt.VIR_DOMAIN_CRASHED:
        return State.FAILED
    return State.READY if code == libvirt.VIR_DOMAIN_RUNNING and _has_booted(domain, marks, lease) else State.STARTING


def _has_booted(domain: Any, marks: Marks, lease: Map | None) -> bool:
    """Its guest has sent packets in this boot and, on libvirt's DHCP, has taken a lease since we started it."""
    if marks.dhcp_network:
        is_fresh = lease is not None and lease["expirytime"] > marks.old_lease
        if not is_fresh or marks.static_ip not in ("", lease and lease["ipaddr"]):
            return False
    return has_sent_packets(domain, marks)


def has_sent_packets(domain: Any, marks: Marks) -> bool:
    if not marks.mac:
        return True
    device = fromstring(domain.XMLDesc()).find("devices/interface/target")
    try:
        return device is not None and domain.interfaceStats(device.get("dev"))[5] > 0
    except libvirt.libvirtError:
        return False  # it is stopping
