"""One look at the domains and volumes of every host that answers, ours or not."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from os.path import basename
from typing import Any
from xml.etree.ElementTree import Element, fromstring

import libvirt

from nodemill.common.errors import BackendError
from nodemill.drivers.libvirt.host import Host, Hosts, found
from nodemill.drivers.libvirt.marks import own_marks
from nodemill.drivers.libvirt.storage import Pool
from nodemill.rollout.machine import Owner

_POOLS_OF_FILES = (
    libvirt.VIR_CONNECT_LIST_STORAGE_POOLS_DIR
    | libvirt.VIR_CONNECT_LIST_STORAGE_POOLS_FS
    | libvirt.VIR_CONNECT_LIST_STORAGE_POOLS_NETFS
)


class Domain:
    def __init__(self, host: Host, handle: Any) -> None:
        self.host, self.handle = host, handle
        self.name: str = handle.name()
        self.uuid: str = handle.UUIDString()
        self.description = fromstring(handle.XMLDesc())
        self.is_active = "id" in self.description.attrib
        self.marks = own_marks(self.description)
        # Files go by their names alone, as two hosts may mount one pool in different places.
        self.attached = files_in(self.description, "devices/disk/source")
        self.files = files_in(self.description)
        if self.is_active and not self.marks:  # a disk may be attached from its next start on
            self.files |= files_in(fromstring(handle.XMLDesc(libvirt.VIR_DOMAIN_XML_INACTIVE)))

    def __str__(self) -> str:
        return f"the domain {self.name} on {self.host.label}"


def files_in(description: Element, path: str = "devices/disk//source") -> set[str]:
    """By default, those of its disks with their backing chains."""
    return {basename(source.get("file") or source.get("volume", "")) for source in description.iterfind(path)}


class Inventory:
    def __init__(self, hosts: Hosts, owner: Owner) -> None:
        self.hosts, self.owner = hosts, owner
        self.volumes: dict[Pool, frozenset[str]] = {}  # of every active pool of files
        self.domains: list[Domain] = []
        self._listed = {(host.settings["uri"], host.settings["pool"]): host for host in hosts.by_name.values()}
        # Volumes come first. A domain is defined before its volumes, so one that is being made has no stray ones.
        for daemon in hosts.daemons:
            with daemon.errors():
                self.volumes |= {pool: pool.names() for pool in self._pools(daemon)}
        for daemon in hosts.daemons:
            with daemon.errors():
                listed = daemon.connection.listAllDomains()
                self.domains += filter(None, (found(Domain, daemon, handle) for handle in listed))

    @property
    def listed_pools(self) -> list[Pool]:
        """Those that the values name. What the others hold, such as backups, is not ours to delete."""
        return [pool for pool in self.volumes if pool.place in self._listed]

    def pool(self, host: Host, name: str) -> Pool | None:
        return next((pool for pool in self.volumes if pool.place == (host.settings["uri"], name)), None)

    def pools_with(self, volume: str) -> list[Pool]:
        return [pool for pool, names in self.volumes.items() if volume in names and pool.has(volume)]

    def users(self, volumes: Iterable[str], but_for: str = "") -> Iterator[tuple[Domain, str]]:
        """The domains that use any of the volumes, except the one with that UUID."""
        return ((domain, name) for name in volumes for domain in self._users.get(name, ()) if domain.uuid != but_for)

    @cached_property
    def overlays(self) -> dict[str, str]:
        """By the name of a volume, one that is built on it. This reads every volume, so it is slow."""
        pairs = ((pool.backing_file(name), name) for pool, names in self.volumes.items() for name in sorted(names))
        return {basename(backing): name for backing, name in pairs if backing}

    @cached_property
    def _users(self) -> dict[str, list[Domain]]:
        users = defaultdict(list)
        for domain in self.domains:
            for name in domain.files:
                users[name].append(domain)
        return users

    def _pools(self, daemon: Host) -> Iterator[Pool]:
        uri, connection = daemon.settings["uri"], daemon.connection
        handles = {handle.name(): handle for handle in connection.listAllStoragePools(_POOLS_OF_FILES)}
        for name in (name for place, name in self._listed if place == uri and name not in handles):
            if handle := found(connection.storagePoolLookupByName, name):
                handles[name] = handle
        for name, handle in sorted(handles.items()):
            if found(handle.isActive):
                yield Pool(self._listed.get((uri, name), daemon), handle)
            elif (host := self._listed.get((uri, name))) and not host.is_lost:
                raise BackendError(host.pool_fault() or f"{host.label}: the storage pool {name} has just been stopped")
