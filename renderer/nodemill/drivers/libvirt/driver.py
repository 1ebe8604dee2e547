"""The libvirt driver. A machine's domain is defined first and undefined last, so nothing of it is orphaned."""

import contextlib
import threading
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import libvirt

from nodemill.common.errors import BackendError, TransientError
from nodemill.common.trees import Map, lookup
from nodemill.drivers.libvirt import networks, storage
from nodemill.drivers.libvirt.checks import problems
from nodemill.drivers.libvirt.domain import SEED, SERIAL_LOG, disk_volume, domain_xml, new_marks
from nodemill.drivers.libvirt.host import Host, Hosts, found
from nodemill.drivers.libvirt.lock import locked
from nodemill.drivers.libvirt.marks import Marks, read_marks, write_marks
from nodemill.drivers.libvirt.placement import Placement, needs_placing, place
from nodemill.drivers.libvirt.seed import seed_image
from nodemill.drivers.libvirt.state import has_sent_packets, state_of
from nodemill.rollout.clock import Clock
from nodemill.rollout.model import Demand, Desired, Machine, Observation, Owner, RetainedDisk, State, Target

_SHUTDOWN_SECONDS = 60


class LibvirtDriver:
    def __init__(self, owner: Owner, settings: Map, clock: Clock, uses_default_host: bool) -> None:
        self._owner, self._clock = owner, clock
        self._hosts = Hosts(owner, settings, uses_default_host)
        self._seen_on: dict[str, Host] = {}
        self._is_locked = False
        self._placing = threading.Lock()

    def observe(self) -> Observation:
        machines, disks = [], {}
        # Never under the lock, which went with the connection.
        for host in (host for host in self._hosts.by_name.values() if host.is_lost and not self._is_locked):
            with contextlib.suppress(BackendError):
                host.close()
            host.is_lost = False
        for host in self._hosts.daemons:
            with host.errors():
                machines += list(self._machines(host))
        for host in self._hosts.by_name.values():
            with host.errors():
                disks[host.settings["uri"], host.settings["pool"]] = list(storage.retained_disks(host, self._owner))
        return Observation(tuple(machines), tuple(disk for in_pool in disks.values() for disk in in_pool))

    def check(self, demands: Sequence[Demand], seen: Observation) -> list[str]:
        return list(problems(self._owner, self._hosts, demands, seen))

    def warnings(self, target: Target) -> list[str]:
        return []

    @contextlib.contextmanager
    def lock(self) -> Iterator[None]:
        with contextlib.ExitStack() as held:
            for host in self._hosts.daemons:
                held.enter_context(locked(host, self._owner, self._clock))
            self._is_locked = True
            try:
                yield
            finally:
                self._is_locked = False

    def has_stale_lock(self) -> bool:
        return False  # it ends with its connection

    def create(self, desired: Desired) -> None:
        host = self._hosts.of(desired)
        with host.errors():
            attached = networks.interfaces(host, desired)
            marks = new_marks(self._owner, host, desired, attached)
            domain = self._define(host, desired, marks, attached)
            try:
                self._create_volumes(host, desired, marks, attached)
                networks.set_reserved(host, marks, True)
                domain.setAutostart(True)
                self._boot(host, domain, replace(marks, phase="made"))
            except (libvirt.libvirtError, BackendError):
                with contextlib.suppress(libvirt.libvirtError):
                    self._remove(host, domain, marks)
                raise

    def start(self, machine: Machine) -> None:
        with self._ours(machine) as (host, domain, marks):
            if domain.isActive():
                domain.resume()
            else:
                networks.set_reserved(host, marks, True)
                self._boot(host, domain, marks)

    def delete(self, machine: Machine, keep: frozenset[str]) -> None:
        with self._ours(machine) as (host, domain, marks):
            write_marks(domain, replace(marks, phase="deleting" if marks.phase == "made" else marks.phase))
            # A guest that never came up will not hear the request, and libvirt reports success either way.
            if domain.isActive() and has_sent_packets(domain, marks):
                with contextlib.suppress(libvirt.libvirtError):  # it may have stopped just now
                    domain.shutdown()
                self._clock.wait_for(lambda: not domain.isActive(), _SHUTDOWN_SECONDS)
            self._remove(host, domain, marks, keep if marks.phase != "creating" else frozenset())

    def delete_disk(self, disk: RetainedDisk) -> None:
        host = self._hosts.by_name[disk.host]
        with host.errors():
            storage.delete_volume(host.pool, disk.id)

    def close(self) -> None:
        for host in self._hosts.by_name.values():
            with contextlib.suppress(BackendError):
                host.close()

    @contextlib.contextmanager
    def _ours(self, machine: Machine) -> Iterator[tuple[Host, Any, Marks]]:
        host = self._seen_on[machine.id]
        with host.errors():
            domain = host.connection.lookupByUUIDString(machine.id)
            marks = read_marks(domain)
            if marks is None or (marks.namespace, marks.release) != self._owner:
                raise BackendError(f"the domain {machine.name} is no longer this release's")
            yield host, domain, marks

    def _machines(self, host: Host) -> Iterator[Machine]:
        leases: dict[str, dict[str, Map]] = {}
        for domain in host.connection.listAllDomains():
            marks = read_marks(domain)
            if marks is None or (marks.namespace, marks.release) != self._owner:
                continue
            if marks.dhcp_network not in leases:
                leases[marks.dhcp_network] = {item["mac"]: item for item in networks.leases(host, marks.dhcp_network)}
            lease = leases[marks.dhcp_network].get(marks.mac)
            if (state := found(state_of, domain, marks, lease)) is None:
                continue  # deleted just now
            self._seen_on[domain.UUIDString()] = host
            yield Machine(
                id=domain.UUIDString(),
                name=marks.name,
                key=marks.key,
                driver="libvirt",
                state=state,
                static_ip=marks.static_ip,
                address=marks.static_ip or (lease["ipaddr"] if lease else ""),
                host=marks.host,
                created=marks.created,
                detail="" if state == State.READY else f"its serial log is the volume {marks.volumes[SERIAL_LOG]}",
                facts=marks.facts,
                data_disks=tuple(marks.data_disks),
            )

    def _define(self, host: Host, desired: Desired, marks: Marks, attached: list[networks.Interface]) -> Any:
        """With no UUID in it, this fails if the name is taken, and does not redefine that domain."""
        if not needs_placing(desired.spec):
            return host.connection.defineXML(domain_xml(host, desired, marks, attached, Placement()))
        with self._placing:
            placement = place(desired.spec, host.hardware(), host.holdings())
            domain = host.connection.defineXML(domain_xml(host, desired, marks, attached, placement))
            # Another release may have picked at the same moment. Each looks again, so never do both go on.
            others = host.holdings(but_for=[desired.name])
        if others.cpus.intersection(placement.pins) or any(others.devices & item.group for item in placement.devices):
            domain.undefine()
            raise TransientError(f"{host.label}: another domain has just taken a device or CPU that was free")
        return domain

    def _create_volumes(self, host: Host, desired: Desired, marks: Marks, attached: list[networks.Interface]) -> None:
        image = desired.spec["image"]["name"]
        root, *others = desired.spec["devices"]["disks"]
        with host.pool_lock:
            pool = host.pool
            backing = storage.base_image(host, self._owner, image, lookup(host.settings, ("images", image)))
            root_bytes = max(root.get("sizeGiB", 0) * storage.GIB, backing.capacity)
            storage.create_disk(pool, marks.volumes[root["name"]], root_bytes, backing)
            for disk in others:
                name = disk_volume(self._owner, desired, disk["name"])
                storage.create_disk(pool, name, disk["sizeGiB"] * storage.GIB)
            storage.write_volume(host, marks.volumes[SERIAL_LOG], b"")
            seed = seed_image(desired, networks.network_config(attached, marks.static_ip))
            storage.write_volume(host, marks.volumes[SEED], seed)

    @staticmethod
    def _boot(host: Host, domain: Any, marks: Marks) -> None:
        expiries = [
            lease["expirytime"] for lease in networks.leases(host, marks.dhcp_network) if lease["mac"] == marks.mac
        ]
        write_marks(domain, replace(marks, old_lease=max(expiries, default=0)))
        domain.create()

    def _remove(self, host: Host, domain: Any, marks: Marks, keep: frozenset[str] = frozenset()) -> None:
        if domain.isActive():
            domain.destroy()
        pool = host.connection.storagePoolLookupByName(marks.pool)
        with host.pool_lock:
            for disk, name in marks.volumes.items():
                retained = storage.retained_name(self._owner, marks.group, marks.slot, disk)
                if disk in keep and (source := storage.volume(pool, name)) and not storage.volume(pool, retained):
                    storage.copy_volume(pool, source, retained, "qcow2")  # libvirt cannot rename a volume
                storage.delete_volume(pool, name)
        networks.set_reserved(host, marks, False)
        domain.undefineFlags(libvirt.VIR_DOMAIN_UNDEFINE_MANAGED_SAVE | libvirt.VIR_DOMAIN_UNDEFINE_SNAPSHOTS_METADATA)
