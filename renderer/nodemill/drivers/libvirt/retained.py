"""Retained disks. Every listed pool has a flag for each, so one that is lost is not taken for one that never was."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

import libvirt

from nodemill.drivers.libvirt.host import Host
from nodemill.drivers.libvirt.inventory import Inventory
from nodemill.drivers.libvirt.machines import Located, host_called
from nodemill.drivers.libvirt.names import copied_flag, home_flag, parse_retained, retained_name, unfinished_flag
from nodemill.drivers.libvirt.storage import GIB, Pool
from nodemill.rollout.machine import RetainedDisk
from nodemill.rollout.target import Desired


class RetainedDisks:
    def __init__(self, inventory: Inventory) -> None:
        self._inventory, self._owner = inventory, inventory.owner

    def observe(self) -> Iterator[RetainedDisk]:
        """Also those of which only a flag is left, so that --delete-retained removes it."""
        places = {}
        for pool in self._inventory.listed_pools:
            for name in sorted(self._inventory.volumes[pool]):
                if (parsed := parse_retained(self._owner, name)) and parsed[:3] not in places and pool.has(name):
                    places[parsed[:3]] = pool
        for place, pool in places.items():
            name = retained_name(self._owner, *place)
            holders, homes = [holder.host.name for holder in self._holders(name)], sorted(self._homes[name])
            host = next(iter([home for home in homes if home in holders] or holders or homes), pool.host.name)
            doubt = self._doubt(name, *place[:2])
            yield RetainedDisk(name, "libvirt", *place, host, doubt=doubt, is_missing=not holders)

    def problems(self, desired: Desired, predecessor: Located | None) -> Iterator[str]:
        """Why the machine would not get the data that its slot has."""
        host = self._inventory.hosts.of(desired)
        if pool := self._inventory.pool(host, host.settings["pool"]):
            for disk in (disk for disk in desired.spec["devices"]["disks"] if disk["name"] in desired.retained_disks):
                if problem := self._problem(desired, disk["name"], disk["sizeGiB"], pool, predecessor):
                    yield f"{desired.name} {problem}"

    def lacks_flags(self, machine: Located) -> bool:
        flags = {home_flag(name, machine.host.name) for name in machine.retained.values()}
        return any(not flags <= self._inventory.volumes[pool] for pool in self._inventory.listed_pools)

    def set_home(self, name: str, host: Host) -> None:
        for pool in self._inventory.listed_pools:
            pool.set_flag(home_flag(name, host.name))
        self.forget(name, but_for=host.name)

    def forget(self, name: str, but_for: str | None = None) -> None:
        for home in self._homes[name] - {but_for}:
            for pool in self._inventory.volumes:
                pool.delete(home_flag(name, home))

    def obstacle_to_deleting(self, name: str) -> str:
        for user, _ in self._inventory.users([name]):
            return f"{user} uses it; detach it there"
        if overlay := self._inventory.overlays.get(name):
            return f"the volume {overlay} is built on it; delete or flatten that first"
        if any(pool.is_open_elsewhere(name) for pool in self._holders(name)):
            return "a guest on a host that is not listed, or another program, has it open; stop that first"
        return ""

    def delete(self, name: str) -> None:
        for pool in self._inventory.listed_pools:
            pool.delete(name)
            pool.delete(unfinished_flag(name))
        self.forget(name)

    @cached_property
    def _homes(self) -> dict[str, set[str]]:
        homes = defaultdict(set)
        for pool, names in self._inventory.volumes.items():
            for name in names:
                if (parsed := parse_retained(self._owner, name)) and parsed.home is not None and pool.has(name):
                    homes[retained_name(self._owner, *parsed[:3])].add(parsed.home)
        return homes

    def _holders(self, name: str) -> list[Pool]:
        return [pool for pool in self._inventory.pools_with(name) if pool in self._inventory.listed_pools]

    def _unseen_home(self, name: str) -> str:
        for home in sorted(self._homes[name] - self._inventory.hosts.by_name.keys()):
            fix = f"list it again, or to give up that host, delete the volume {home_flag(name, home)} on every host"
            return f"is on {host_called(home)}, which is not listed; {fix}"
        for home in sorted(self._homes[name] & self._inventory.hosts.silent.keys()):
            return f"is on {host_called(home)}, which {self._inventory.hosts.why_unseen(home)}"
        return ""

    def _rival(self, name: str, pool: Pool) -> Pool | None:
        return next((other for other in self._holders(name) if not pool.has_same(name, other)), None)

    def _doubt(self, name: str, group: str, slot: int) -> str:
        if elsewhere := self._unseen_home(name):
            return f"it {elsewhere}"
        for user, _ in self._inventory.users([name]):
            if not (user.marks and (user.marks.owner, *user.marks.key[:2]) == (self._owner, group, slot)):
                return f"{user} uses it; detach it there"
        if len(holders := self._holders(name)) > 1 and (rival := self._rival(name, holders[0])):
            return f"{holders[0]} and {rival} each have one, and they differ; delete the stale one"
        return ""

    def _problem(self, desired: Desired, disk: str, size: int, pool: Pool, predecessor: Located | None) -> str:
        name = source = retained_name(self._owner, desired.group, desired.slot, disk)
        has_domain = bool(predecessor and predecessor.domain and disk in predecessor.retained)
        if not has_domain and (elsewhere := self._unseen_home(name)):
            return f"needs its retained disk {disk}, but that {elsewhere}"
        for user, _ in self._inventory.users([name], but_for=predecessor.id if predecessor else ""):
            return f"would share its retained disk {disk} with {user}; detach it there"
        if predecessor and predecessor.pool and predecessor.pool.has(predecessor.disks.get(disk, name)):
            source, holder = predecessor.disks.get(disk, name), predecessor.pool
        elif holders := self._holders(name) or self._inventory.pools_with(name):
            holder = pool if pool in holders else holders[0]
        else:
            # The gate passes a machine with a missing disk only if its replacement was asked for.
            if self._homes[name] and not (predecessor and disk in predecessor.missing_disks):
                flag = home_flag(name, min(self._homes[name]))
                fix = f"restore it and refresh the pool, or for an empty one, delete the volume {flag} on every host"
                return f"needs its retained disk {disk}, but the volume {name} cannot be found; {fix}"
            return ""
        if not holder.has_same(source, pool):
            fix = "keep the slot there, or if both hosts share that storage, refresh their pools"
            return f"would leave its retained disk {disk} in {holder}; {fix}"
        if source == name and (rival := self._rival(name, pool)):
            return f"has different retained disks {disk} in {pool} and in {rival}; delete the stale one"
        if source == name and holder.has(flag := unfinished_flag(name)):
            fix = f"delete the volume {flag} to use it as it is, or both volumes for an empty one"
            return f"needs its retained disk {disk}, but {name} is an unfinished copy whose source is gone; {fix}"
        if (capacity := holder.capacity(source) or 0) > size * GIB:
            had = f"{capacity / GIB:g}"
            return f"cannot shrink its retained disk {disk} from {had} to {size} GiB; set its size to {had} or more"
        return ""


def copies_in_progress(inventory: Inventory, machine: Located) -> Iterator[str]:
    """Volumes with a retained name that are no retained disks yet, as the machine still has their source."""
    volumes = inventory.volumes[machine.pool] if machine.pool else frozenset()
    for disk in machine.marks.data_disks:
        source, name = machine.disks[disk], machine.retained_name(disk)
        if source in volumes and not volumes.isdisjoint([unfinished_flag(name), copied_flag(source)]):
            yield name


def obstacle_to_keeping(pool: Pool, source: str, name: str) -> str:
    if pool.has(source) and pool.has(name) and not (pool.has(unfinished_flag(name)) or pool.has(copied_flag(source))):
        return f"both {source} and the retained disk {name} exist; delete the one whose data you do not want"
    if pool.has(source) and not pool.has_room_for_copy(source):
        return f"{pool} has no room for the copy that retains {source}; make room"
    return ""


def keep(pool: Pool, source: str, name: str) -> None:
    """Copies a data disk to its retained name, as libvirt cannot rename a volume. It may be cut short anywhere.

    Even a whole copy is made again, because the host may have started the guest since.
    """
    pool.set_flag(unfinished_flag(name))
    pool.delete(name)
    try:
        pool.copy(source, name)
    except libvirt.libvirtError:
        discard_unfinished(pool, name)  # the pool may be full, and other guests write to it
        raise
    pool.set_flag(copied_flag(source))
    pool.delete(unfinished_flag(name))


def discard_unfinished(pool: Pool, name: str) -> None:
    if pool.has(unfinished_flag(name)):
        pool.delete(name)
        pool.delete(unfinished_flag(name))
