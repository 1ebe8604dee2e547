"""The connections to the libvirt hosts, and libvirt's errors as ours."""

import re
import threading
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from functools import cache, cached_property
from typing import Any, TypeVar

import libvirt

from nodemill.common.errors import BackendError, TransientError
from nodemill.common.trees import Map
from nodemill.drivers.libvirt.hardware import Hardware, Holdings, read_hardware, read_holdings
from nodemill.drivers.libvirt.ssh import with_known_hosts
from nodemill.rollout.model import Desired, Owner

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
_KEEPALIVE_SECONDS, _KEEPALIVE_COUNT = 5, 6


class Host:
    def __init__(self, name: str, settings: Map, hosts: "Hosts") -> None:
        self.name = name  # empty for the default host
        self.settings = settings
        self.label = f"the libvirt host {name or re.sub(r'//.*@', '//', settings['uri'])}"
        # libvirt refuses to refresh a pool while a volume is being made in it.
        self.pool_lock = hosts.pool_locks[settings["uri"]]
        self._hosts = hosts

    @cached_property
    def connection(self) -> Any:
        _start_event_loop()
        with with_known_hosts(self.settings["uri"]) as uri:
            connection = libvirt.open(uri)
        connection.setKeepAlive(_KEEPALIVE_SECONDS, _KEEPALIVE_COUNT)
        return connection

    @property
    def is_cut_off(self) -> bool:
        return "connection" in vars(self) and not self.connection.isAlive()

    def write(self, call: Callable[..., T], *arguments: object) -> T:
        """Every change goes through here, so that none is made once a lock is gone."""
        self._hosts.confirm_locks()
        return call(*arguments)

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
        if "connection" in vars(self):
            with self.errors():
                vars(self).pop("connection").close()


class Hosts:
    """Those that the settings offer."""

    def __init__(self, owner: Owner, settings: Map, uses_default_host: bool) -> None:
        shared = {**settings, "owner": "/".join(owner)}
        entries = {**({"": {}} if uses_default_host else {}), **settings.get("hosts", {})}
        self.locks: dict[Host, Any] = {}  # the lock domains that we hold
        self.pool_locks: dict[str, threading.RLock] = defaultdict(threading.RLock)  # by URI
        self.by_name = {name: Host(name, shared | own, self) for name, own in entries.items()}
        # Two entries may be one libvirtd, with other pools or networks.
        self.daemons = list({host.settings["uri"]: host for host in self.by_name.values()}.values())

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
            suspects = [host for host in self.by_name.values() if host.is_cut_off] or self.daemons
            raise _translated(error, " or ".join(host.label for host in suspects)) from None

    def confirm_locks(self) -> None:
        """Asks by UUID, so a lock that another run has taken since does not pass for ours."""
        for host, lock in list(self.locks.items()):
            with host.errors():
                if not found(lock.isActive):
                    fix = "run it again when no other nodemill is changing this release"
                    raise BackendError(f"{host.label}: the lock {lock.name()} is gone, so this run stops; {fix}")

    def reconnect(self) -> None:
        """Never under the lock, which went with the connection."""
        for host in self.by_name.values():
            if host.is_cut_off and not self.locks:
                with suppress(BackendError):
                    host.close()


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


@cache
def _start_event_loop() -> None:
    """Keepalives need it, and they turn a host that has gone silent into an error."""

    def run() -> None:
        while True:
            libvirt.virEventRunDefaultImpl()

    libvirt.registerErrorHandler(lambda context, error: None, None)  # or libvirt prints each one as well
    libvirt.virEventRegisterDefaultImpl()
    threading.Thread(target=run, daemon=True).start()
