"""A release's lock on a host: a paused, empty domain. Its name is unique, and it ends with our connection."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any
from xml.etree.ElementTree import fromstring

import libvirt

from nodemill.common.errors import BackendError
from nodemill.common.holder import lock_is_taken, this_process
from nodemill.common.moments import timestamp
from nodemill.drivers.libvirt.host import Host, Hosts, found
from nodemill.drivers.libvirt.xml import xml
from nodemill.rollout.clock import Clock
from nodemill.rollout.machine import Owner

_WAIT_SECONDS = 3  # for libvirt to remove the lock of a process that has just ended


@contextmanager
def locked(hosts: Hosts, owner: Owner, clock: Clock) -> Iterator[None]:
    with ExitStack() as held:
        held.callback(hosts.locks.clear)
        for host in hosts.daemons:
            hosts.locks[host] = held.enter_context(_lock_on(host, owner, clock))
        yield


@contextmanager
def _lock_on(host: Host, owner: Owner, clock: Clock) -> Iterator[Any]:
    name = owner.lock_name

    def is_free() -> bool:
        return found(host.connection.lookupByName, name) is None

    def busy() -> BackendError:
        theirs = fromstring(found(lambda: host.connection.lookupByName(name).XMLDesc()) or "<domain/>")
        taken = lock_is_taken(theirs.findtext("description", ""), theirs.findtext("title", ""))
        fix = f"try again when it is done, or if none is running, run virsh destroy {name}"
        return BackendError(f"{host.label}: {taken}; {fix}")

    about = {"holder": this_process(), "since": timestamp()}
    flags = libvirt.VIR_DOMAIN_START_PAUSED | libvirt.VIR_DOMAIN_START_AUTODESTROY
    with host.errors():
        if not clock.wait_for(is_free, _WAIT_SECONDS):
            raise busy()
        try:
            lock = host.connection.createXML(
                xml("lock", name=name, domain_type=host.settings["domainType"], **about), flags
            )
        except libvirt.libvirtError:
            if is_free():
                raise
            raise busy() from None
    try:
        yield lock
    finally:
        with suppress(libvirt.libvirtError):  # it went with the connection
            lock.destroy()
