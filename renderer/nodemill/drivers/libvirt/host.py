"""The connections to the libvirt hosts, and libvirt's errors as ours."""

import re
import threading
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from functools import cache, cached_property
from typing import Any, TypeVar

import libvirt

from nodemill.common.errors import BackendError, TransientError
from nodemill.common.trees import Map
from nodemill.drivers.libvirt.hardware import Hardware, Holdings, read_hardware, read_holdings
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
    def __init__(self, name: str, settings: Map) -> None:
        self.name = name  # empty for the default host
        self.settings = settings
        self.label = f"the libvirt host {name or re.sub(r'//.*@', '//', settings['uri'])}"
        self.pool_lock = threading.Lock()  # libvirt refuses to refresh a pool while a volume is being made in it
        self.is_lost = False

    @cached_property
    def connection(self) -> Any:
        _start_event_loop()
        connection = libvirt.open(self.settings["uri"])
        connection.setKeepAlive(_KEEPALIVE_SECONDS, _KEEPALIVE_COUNT)
        return connection

    @property
    def pool(self) -> Any:
        return self.connection.storagePoolLookupByName(self.settings["pool"])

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
            if "connection" in vars(self) and not self.connection.isAlive():
                self.is_lost = True
            kind = TransientError if error.get_error_code() in _TRANSIENT else BackendError
            raise kind(f"{self.label}: {error.get_error_message() or error}") from None

    def close(self) -> None:
        if "connection" in vars(self):
            with self.errors():
                vars(self).pop("connection").close()


class Hosts:
    """Those that the settings offer."""

    def __init__(self, owner: Owner, settings: Map, uses_default_host: bool) -> None:
        shared = {**settings, "owner": "/".join(owner)}
        entries = {**({"": {}} if uses_default_host else {}), **settings.get("hosts", {})}
        self.by_name = {name: Host(name, shared | own) for name, own in entries.items()}
        # Two entries may be one libvirtd, with other pools or networks.
        self.daemons = list({host.settings["uri"]: host for host in self.by_name.values()}.values())

    def of(self, desired: Desired) -> Host:
        if desired.host not in self.by_name:
            key = f"hosts.{desired.host}" if desired.host else "uri"
            raise BackendError(f"{desired.name} needs a host that is not offered; set drivers.libvirt.{key}")
        return self.by_name[desired.host]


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
