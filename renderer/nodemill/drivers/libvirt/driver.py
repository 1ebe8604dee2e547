"""The libvirt driver. A machine's domain is defined first and undefined last, so nothing of it is orphaned."""

import contextlib
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from typing import Any

import libvirt

from nodemill.common.errors import BackendError, TransientError
from nodemill.common.trees import Map
from nodemill.drivers.libvirt import drift, images, networks, removal, whereabouts
from nodemill.drivers.libvirt.checks import problems
from nodemill.drivers.libvirt.domain import disk_volume, domain_xml, new_marks
from nodemill.drivers.libvirt.holds import copy_hold, hold_of
from nodemill.drivers.libvirt.host import Host, Hosts
from nodemill.drivers.libvirt.inventory import Domain, Inventory
from nodemill.drivers.libvirt.lock import locked
from nodemill.drivers.libvirt.machines import Located, locate
from nodemill.drivers.libvirt.marks import Marks, write_marks, write_note
from nodemill.drivers.libvirt.names import COPY_OF_MARKS, FILES, SEED, SERIAL_LOG, copy_of_hold, volume_name
from nodemill.drivers.libvirt.placement import Placement, needs_placing, place
from nodemill.drivers.libvirt.report import observation
from nodemill.drivers.libvirt.retained import RetainedDisks
from nodemill.drivers.libvirt.seed import seed_image
from nodemill.drivers.libvirt.state import Status, status_of
from nodemill.drivers.libvirt.storage import GIB, Pool
from nodemill.rollout.clock import Clock
from nodemill.rollout.machine import Custody, Key, Machine, Note, Observation, Owner, RetainedDisk, State
from nodemill.rollout.model import Demand
from nodemill.rollout.target import Desired, Target

_CONSOLE_BYTES = 2**20


class LibvirtDriver:
    def __init__(self, owner: Owner, settings: Map, clock: Clock, uses_default_host: bool) -> None:
        self._owner, self._clock = owner, clock
        self._hosts = Hosts(owner, settings, uses_default_host)
        self._last_seen = Observation()
        self._placing = threading.Lock()
        self._uploading = threading.Lock()  # two hosts may share a pool
        self._recording = threading.Lock()

    def observe(self, wanted: Mapping[Key, Desired]) -> Observation:
        self._hosts.reconnect()
        self._hosts.confirm_locks()
        with self._looking() as inventory:
            self._last_seen = observation(inventory, wanted)
        return self._last_seen

    def check(self, demands: Sequence[Demand], seen: Observation) -> list[str]:
        with self._looking() as inventory:
            return list(problems(inventory, demands, seen))

    def check_deletion(self, machines: Sequence[Machine], keep: frozenset[str]) -> list[str]:
        with self._looking() as inventory:
            located = locate(inventory)
            return [
                f"{machine.name} cannot be deleted, because {obstacle}"
                for machine in machines
                if machine.id in located
                for obstacle in removal.obstacles(inventory, located[machine.id], _kept(machine, keep))
            ]

    def warnings(self, target: Target) -> list[str]:
        return [
            f"The retained disk {disk} of {machine.name} cannot be found; restore it and refresh the pool."
            for machine in self._last_seen.machines
            if machine.key.group == target.name
            for disk in machine.missing_disks
        ]

    def lock(self) -> AbstractContextManager[None]:
        return locked(self._hosts, self._owner, self._clock)

    def require_lock(self) -> None:
        self._hosts.confirm_locks()

    def has_stale_lock(self) -> bool:
        return False  # it ends with its connection

    def create(self, desired: Desired) -> None:
        host = self._hosts.of(desired)
        with host.errors():
            pool, attached = Pool(host), networks.interfaces(host, desired)
            marks = replace(new_marks(self._owner, host, desired, attached), lost_hosts=self._hosts.lost)
            # From here on, a volume with one of its names is one that this call has made.
            pool.refresh()
            for name in filter(pool.has, marks.volumes.values()):
                raise BackendError(f"{pool} already has a volume {name}; delete it, or move it out of the pool")
            disks = RetainedDisks(Inventory(self._hosts, self._owner)) if desired.retained_disks else None
            for problem in disks.problems(desired, None) if disks else ():
                raise BackendError(problem)
            pool.delete(copy_of_hold(self._owner, desired.name))  # of a machine that a person has deleted
            domain = self._define(host, desired, marks, attached)
            try:
                self._record_whereabouts()
                self._create_volumes(pool, desired, marks, attached)
                if disks:
                    for disk in desired.retained_disks:
                        disks.set_home(disk_volume(self._owner, desired, disk), host)
                self._boot(host, domain, replace(marks, phase="made"))
            except (libvirt.libvirtError, BackendError):
                with contextlib.suppress(libvirt.libvirtError, BackendError):
                    removal.remove_parts(self._hosts, host, pool, marks, domain)
                    self._record_whereabouts()
                raise

    def start(self, machine: Machine) -> None:
        with self._looking() as inventory:
            located, _ = self._confirmed(inventory, machine)
            for disk in located.missing_disks:
                fix = "restore it and refresh the pool, or run nodemill replace to go on with an empty one"
                raise BackendError(f"its retained disk {disk} cannot be found; {fix}")
            if located.domain and not located.domain.is_active:
                self._boot(located.host, located.domain.handle, located.marks)

    def mark(self, machine: Machine, custody: Custody) -> None:
        with self._looking() as inventory:
            located = locate(inventory).get(machine.id)
            if located is None or located.domain is None:
                raise TransientError("it has changed since it was seen")
            copy = volume_name(self._owner, machine.name, FILES[COPY_OF_MARKS])
            volumes = located.marks.volumes | {COPY_OF_MARKS: copy}
            marks = replace(
                located.marks, uuid=machine.id, manager=custody.manager, cluster=custody.cluster, volumes=volumes
            )
            if located.pool:
                located.pool.refresh()
                located.pool.delete(copy)
                located.pool.write(copy, marks.to_json().encode())
            for name in () if located.doubt else located.retained.values():
                RetainedDisks(inventory).set_home(name, located.host)
            write_marks(located.host, located.domain.handle, marks)
        self._record_whereabouts()

    def repair(self, machine: Machine, desired: Desired | None) -> None:
        with self._looking() as inventory:
            located, _ = self._with_domain(inventory, machine)
            if hold_of(inventory, located) or (located.doubt and not machine.is_stale):
                raise TransientError("it has changed since it was seen")
            for finding in list(drift.findings(located, desired, machine.is_stale)):
                if finding.mend:
                    finding.mend()

    def note(self, machine: Machine, note: Note, text: str) -> None:
        with self._looking() as inventory:
            located = locate(inventory).get(machine.id)
            if text or located is None or located.domain:  # remains have a hold to lift, and no more
                located, domain = self._with_domain(inventory, machine)
                write_note(domain.handle, note, text)
            if note == Note.HOLD:
                copy_hold(inventory, located, text)

    def console(self, machine: Machine) -> str:
        with self._looking() as inventory:
            located = locate(inventory).get(machine.id)
            if located is None or located.pool is None:
                raise BackendError(f"the console of {machine.name} cannot be found: {machine.doubt or 'it is gone'}")
            volume = located.marks.volumes[SERIAL_LOG]
            start = max((located.pool.capacity(volume) or 0) - _CONSOLE_BYTES, 0)
            return located.pool.read(volume, _CONSOLE_BYTES, start).decode(errors="replace")

    def delete(self, machine: Machine, keep: frozenset[str]) -> str | None:
        keep = _kept(machine, keep)
        with self._looking(is_thorough=True) as inventory:
            located, pool = self._confirmed(inventory, machine)
            for obstacle in removal.obstacles(inventory, located, keep):
                raise BackendError(obstacle)
            with located.host.errors():
                remark = removal.remove(inventory, located, pool, keep, self._clock)
        self._record_whereabouts()
        return remark

    def delete_disk(self, disk: RetainedDisk) -> None:
        with self._looking(is_thorough=True) as inventory:
            disks = RetainedDisks(inventory)
            if obstacle := disks.obstacle_to_deleting(disk.id):
                raise BackendError(f"{disk} is not deleted, because {obstacle}")
            disks.delete(disk.id)

    def close(self) -> None:
        for host in self._hosts.by_name.values():
            host.close()

    @contextlib.contextmanager
    def _looking(self, is_thorough: bool = False) -> Iterator[Inventory]:
        """A thorough look refreshes the pools, which finds the files that people and other hosts have made."""
        with self._hosts.errors():
            inventory = Inventory(self._hosts, self._owner)
            if is_thorough:
                for pool in inventory.listed_pools:
                    pool.refresh()
                inventory = Inventory(self._hosts, self._owner)
            yield inventory

    def _record_whereabouts(self) -> None:
        if self._hosts.by_name.keys() != {""}:
            with self._recording, self._looking() as inventory:
                whereabouts.record(inventory, locate(inventory).values())

    @staticmethod
    def _with_domain(inventory: Inventory, machine: Machine) -> tuple[Located, Domain]:
        if (located := locate(inventory).get(machine.id)) and located.domain:
            return located, located.domain
        raise BackendError(f"the domain of {machine.name} cannot be found: {machine.doubt or 'it is gone'}")

    @staticmethod
    def _confirmed(inventory: Inventory, machine: Machine) -> tuple[Located, Pool]:
        """A drain may take hours, so what the gate has judged is looked at again."""
        if (located := locate(inventory).get(machine.id)) and located.pool and not located.doubt:
            status = status_of(located.domain, located.marks, None) if located.domain else Status(State.INCOMPLETE)
            is_as_judged = status.busy in ("", machine.busy) and status.has_run <= machine.has_run
            is_free = not (status.doubt or (hold_of(inventory, located) and status.state != State.DELETING))
            if is_as_judged and is_free and set(located.missing_disks) <= set(machine.missing_disks):
                return located, located.pool
        raise TransientError((located and located.doubt) or "it has changed since it was seen")

    def _define(self, host: Host, desired: Desired, marks: Marks, attached: list[networks.Interface]) -> Any:
        """With a new UUID in it, this fails if the name is taken, and does not redefine that domain."""
        if not needs_placing(desired.spec):
            return host.write(host.connection.defineXML, domain_xml(host, desired, marks, attached, Placement()))
        with self._placing:
            placement = place(desired.spec, host.hardware(), host.holdings())
            domain = host.write(host.connection.defineXML, domain_xml(host, desired, marks, attached, placement))
            # Another release may have picked at the same moment. Each looks again, so never do both go on.
            others = host.holdings(but_for=[desired.name])
        if others.cpus.intersection(placement.pins) or any(others.devices & item.group for item in placement.devices):
            host.write(domain.undefine)
            raise TransientError(f"{host.label}: another domain has just taken a device or CPU that was free")
        return domain

    def _create_volumes(self, pool: Pool, desired: Desired, marks: Marks, attached: list[networks.Interface]) -> None:
        root, *others = desired.spec["devices"]["disks"]
        pool.write(marks.volumes[COPY_OF_MARKS], replace(marks, phase="made").to_json().encode())
        with self._uploading, pool.host.pool_lock:
            backing = images.base_image(pool, self._owner, desired.spec["image"]["name"])
        pool.create_disk(marks.volumes[root["name"]], max(root.get("sizeGiB", 0) * GIB, backing.capacity), backing)
        for disk in others:
            name, capacity = disk_volume(self._owner, desired, disk["name"]), disk["sizeGiB"] * GIB
            if pool.has(name):  # it is retained
                pool.grow(name, capacity)
            else:
                pool.create_disk(name, capacity)
        pool.write(marks.volumes[SERIAL_LOG], b"")
        pool.write(marks.volumes[SEED], seed_image(desired, networks.network_config(attached, marks.static_ip)))

    @staticmethod
    def _boot(host: Host, domain: Any, marks: Marks) -> None:
        networks.set_reserved(host, marks, True)
        expiries = [
            lease["expirytime"] for lease in networks.leases(host, marks.dhcp_network) if lease["mac"] == marks.mac
        ]
        write_marks(host, domain, replace(marks, old_lease=max(expiries, default=0)))
        host.write(domain.setAutostart, host.settings["autostart"])
        host.write(domain.create)


def _kept(machine: Machine, keep: frozenset[str]) -> frozenset[str]:
    """The disks of a machine that never ran are empty, or not even whole."""
    return keep if machine.has_run else frozenset()
