"""The connections to the libvirt hosts, and libvirt's errors as ours."""

import re
import threading
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

import libvirt

from nodemill.common.errors import BackendError, TransientError
from nodemill.common.trees import Map
from nodemill.drivers.libvirt.connection import Connection
from nodemill.drivers.libvirt.hardware import Hardware, Holdings, read_hardware, read_holdings
from nodemill.rollout.machine import Owner
from nodemill.rollout.target import Desired

T = TypeVar("T")

_ABSENT = {
    libvirt.VIR_ERR_NO_DOMAIN,
    libvirt.VIR_ERR_NO_NETWORK,
    libvirt.VIR_ERR_NO_STORAGE_POOL,
    libvirt.VIR_ERR_NO_STORAGE_VOL,
    libvirt.VIR_ERR_NO_DOMAIN_METADATA,
}
# A lost connection is not among them: the lock went with it.
_TRANSIENT = {libvirt.VIR_ERR_OPERATION_TIMEOUT, libvirt.VIR_ERR_RESOURCE_BUSY}
_CONNECT_SECONDS = 20
_RECONNECT_SECONDS = 2  # for a host that has failed before, or is declared lost


class Host:
    def __init__(self, name: str, settings: Map, hosts: "Hosts") -> None:
        self.name = name  # empty for the default host
        self.settings = settings
        self.label = f"the libvirt host {name or re.sub(r'//.*@', '//', settings['uri'])}"
        # libvirt refuses to refresh a pool while a volume is being made in it.
        self.pool_lock = hosts.pool_locks[settings["uri"]]
        self.link = Connection(settings["uri"])
        self.is_lost = settings.get("state") == "lost"
        self._hosts = hosts

    @property
    def connection(self) -> Any:
        return self.link.handle()

    def write(self, call: Callable[..., T], *arguments: object) -> T:
        """Every change goes through here, so that none is made once a lock is gone."""
        self._hosts.confirm_locks()
        if not self._hosts.answers(self):  # and so it has no lock of ours
            raise BackendError(f"{self.label} could not be reached when this run began")
        return call(*arguments)

    def pool_fault(self) -> str:
        """An inactive pool hides the disks that it has. Those of a lost host are given up anyway."""
        name = self.settings["pool"]
        pool = None if self.is_lost else found(self.connection.storagePoolLookupByName, name)
        return f"{self.label}: the storage pool {name} is not active; start it" if pool and not pool.isActive() else ""

    def hardware(self) -> Hardware:
        try:
            kinds = libvirt.VIR_CONNECT_LIST_NODE_DEVICES_CAP_PCI_DEV | libvirt.VIR_CONNECT_LIST_NODE_DEVICES_CAP_MDEV
            devices = [device.XMLDesc() for device in self.connection.listAllDevices(kinds) if device.isActive()]
        except libvirt.libvirtError as error:
            if error.get_error_code() != libvirt.VIR_ERR_NO_SUPPORT:
                raise
            devices = []
        return read_hardware(self.connection.getCapabilities(), devices)

    def holdings(self, but_for: Collection[str] = ()) -> Holdings:
        """Those of every domain, ours or not, except the named ones."""
        domains = (domain for domain in self.connection.listAllDomains() if domain.name() not in but_for)
        return read_holdings(filter(None, (found(domain.XMLDesc) for domain in domains)))

    @contextmanager
    def errors(self) -> Iterator[None]:
        try:
            yield
        except libvirt.libvirtError as error:
            raise _translated(error, self.label) from None

    def close(self) -> None:
        with suppress(libvirt.libvirtError):
            self.link.close()


class Hosts:
    """Those that the settings offer."""

    def __init__(self, owner: Owner, settings: Map, uses_default_host: bool) -> None:
        shared = {**settings, "owner": "/".join(owner)}
        entries = {**({"": {}} if uses_default_host else {}), **settings.get("hosts", {})}
        self.locks: dict[Host, Any] = {}  # the lock domains that we hold
        self.pool_locks: dict[str, threading.RLock] = defaultdict(threading.RLock)  # by URI
        self.by_name = {name: Host(name, shared | own, self) for name, own in entries.items()}
        # Two entries may be one libvirtd, with other pools or networks.
        self._all_daemons = list({host.settings["uri"]: host for host in self.by_name.values()}.values())
        self.daemons = self._all_daemons  # those that answer
        self._failures: dict[str, str] = {}  # of the others, by URI

    @property
    def silent(self) -> dict[str, str]:
        """Why each host that is not declared lost cannot be reached, by its name."""
        failures = ((host, self._failures.get(host.settings["uri"])) for host in self.by_name.values())
        return {host.name: why for host, why in failures if why and not host.is_lost}

    @property
    def lost(self) -> list[str]:
        return [host.name for host in self.by_name.values() if host.is_lost]

    def why_unseen(self, name: str) -> str:
        """With the way out. It is empty if we see what the host has, or are told that it has nothing."""
        fix = f"drivers.libvirt.hosts.{name}.state to lost" if name else "it up under drivers.libvirt.hosts as lost"
        if name not in self.by_name:
            return f"is not listed; list it again, and if it is gone for good, set {fix}"
        return f"cannot be reached; bring it back, or set {fix}" if name in self.silent else ""

    def answers(self, host: Host) -> bool:
        return host.settings["uri"] not in self._failures

    def of(self, desired: Desired) -> Host:
        if desired.host not in self.by_name:
            key = f"hosts.{desired.host}" if desired.host else "uri"
            raise BackendError(f"{desired.name} needs a host that is not offered; set drivers.libvirt.{key}")
        return self.by_name[desired.host]

    @contextmanager
    def errors(self) -> Iterator[None]:
        """For work on several hosts. An error is put down to those that have lost their connection, if any have."""
        try:
            yield
        except libvirt.libvirtError as error:
            suspects = [host for host in self.by_name.values() if host.link.is_cut_off] or self.daemons
            raise _translated(error, " or ".join(host.label for host in suspects)) from None

    def confirm_locks(self) -> None:
        """Asks by UUID, so a lock that another run has taken since does not pass for ours."""
        for host, lock in list(self.locks.items()):
            with host.errors():
                if not found(lock.isActive):
                    fix = "run it again when no other nodemill is changing this release"
                    raise BackendError(f"{host.label}: the lock {lock.name()} is gone, so this run stops; {fix}")

    def reconnect(self) -> None:
        """Finds out which hosts answer, and raises if none does. Never under the lock, which covers only those."""
        if self.locks:
            return
        for host in self.by_name.values():
            if host.link.is_cut_off:
                host.close()
        for daemon in self._all_daemons:
            daemon.link.begin()
        self._failures = {host.settings["uri"]: why for host in self._all_daemons if (why := self._failure(host))}
        self.daemons = list(filter(self.answers, self._all_daemons))
        if not self.daemons:
            raise BackendError("\n".join(self._failures.values()))

    def _failure(self, daemon: Host) -> str:
        before = self._failures.get(daemon.settings["uri"])
        patience = _RECONNECT_SECONDS if before or daemon.is_lost else _CONNECT_SECONDS
        try:
            daemon.link.handle(patience if self._all_daemons[1:] else None)
            entries = (host for host in self.by_name.values() if host.settings["uri"] == daemon.settings["uri"])
            return next(filter(None, map(Host.pool_fault, entries)), "")
        except libvirt.libvirtError as error:
            return str(_translated(error, daemon.label))
        except TimeoutError:
            return before or f"{daemon.label}: no answer in {patience} s"


def _translated(error: Any, label: str) -> BackendError:
    kind = TransientError if error.get_error_code() in _TRANSIENT else BackendError
    return kind(f"{label}: {error.get_error_message() or error}")


def found(look_up: Callable[..., T], *arguments: object) -> T | None:
    """What a libvirt lookup gives, or None if there is no such thing."""
    try:
        return look_up(*arguments)
    except libvirt.libvirtError as error:
        if error.get_error_code() in _ABSENT:
            return None
        raise
