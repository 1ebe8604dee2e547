"""Which machines are ours, and what makes one of them doubtful."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

from nodemill.drivers.libvirt.host import Host
from nodemill.drivers.libvirt.inventory import Domain, Inventory
from nodemill.drivers.libvirt.marks import Marks
from nodemill.drivers.libvirt.names import FILES, parse_retained, retained_name
from nodemill.drivers.libvirt.remains import remains
from nodemill.drivers.libvirt.storage import Pool

DRAIN = "rescue what you need from it, and then set that host's state to draining, which deletes it"


@dataclass(frozen=True)
class Located:
    """A machine where it is now, which after a migration is not where its marks say."""

    marks: Marks
    host: Host
    pool: Pool | None  # None if it is not active
    domain: Domain | None  # None if only its volumes are left
    doubt: str = ""
    is_superseded: bool = False  # its slot got another machine while its host was declared lost

    @property
    def is_stale(self) -> bool:
        return self.domain is not None and (self.is_superseded or self.host.is_lost)

    @property
    def id(self) -> str:
        return self.domain.uuid if self.domain else f"remains of {self.marks.name}"

    @property
    def disks(self) -> dict[str, str]:
        """The volumes of the disks that go with it."""
        return {disk: name for disk, name in self.marks.volumes.items() if disk not in FILES}

    @property
    def retained(self) -> dict[str, str]:
        """The volumes of the retained disks that it was made with."""
        return {disk: self.retained_name(disk) for disk in self.marks.retained_disks}

    @property
    def missing_disks(self) -> tuple[str, ...]:
        if self.marks.phase == "creating" or self.pool is None:
            return ()
        return tuple(disk for disk, name in self.retained.items() if not self.pool.has(name))

    def retained_name(self, disk: str) -> str:
        return retained_name(self.marks.owner, self.marks.group, self.marks.slot, disk)


def locate(inventory: Inventory) -> dict[str, Located]:
    """By ID."""
    copies = defaultdict(list)
    for domain in inventory.domains:
        if domain.marks and domain.marks.owner == inventory.owner:
            copies[domain.uuid].append((domain.marks, domain))
    machines = [_with_domain(inventory, own) for own in copies.values()]
    left = defaultdict(list)
    for marks, pool in remains(inventory, [machine.marks for machine in machines]):
        left[marks.name].append((marks, pool))
    machines += [_without_domain(inventory, own) for own in left.values()]
    superseded = _superseded(machines)
    return {
        item.id: replace(
            item,
            doubt=item.doubt or next(_doubts(inventory, item, superseded), ""),
            is_superseded=item.id in superseded,
        )
        for item in machines
    }


def _superseded(machines: list[Located]) -> set[str]:
    """Their IDs."""
    made = sorted((item.marks for item in machines if item.marks.phase == "made"), key=lambda marks: marks.created)
    given_up = {(marks.key[:2], host): marks.created for marks in made for host in marks.lost_hosts}
    return {item.id for item in machines if item.marks.created < given_up.get((item.marks.key[:2], item.host.name), "")}


def _with_domain(inventory: Inventory, copies: list[tuple[Marks, Domain]]) -> Located:
    (marks, domain), *others = sorted(copies, key=lambda copy: not copy[1].is_active)
    if not marks.uuid:  # the first release did not list them
        named = (parse_retained(marks.owner, name) for name in sorted(domain.files))
        own = [item.disk for item in named if item and (item.group, item.slot) == (marks.group, marks.slot)]
        marks = replace(marks, retained_disks=own)
    pool = inventory.pool(domain.host, marks.pool)
    doubt = ""
    if others:
        other = others[0][1]
        if domain.is_active and not other.is_active:
            fix = f"run virsh undefine {marks.name} on the latter, and keep its storage"
            doubt = f"it runs on {domain.host.label} and is also defined on {other.host.label}; {fix}"
        else:
            fix = f"let any migration end, then run virsh undefine {marks.name} where it did not run last"
            doubt = f"it is on both {domain.host.label} and {other.host.label}; {fix}"
    return Located(marks, _entry(inventory, marks, pool.host if pool else domain.host), pool, domain, doubt)


def _without_domain(inventory: Inventory, shown: list[tuple[Marks, Pool]]) -> Located:
    (marks, pool), *others = sorted(
        shown, key=lambda item: _entry(inventory, item[0], item[1].host).name != item[0].host
    )
    machine = Located(marks, _entry(inventory, marks, pool.host), pool, None)
    if marks.host not in inventory.hosts.by_name:
        fix = "list that host again, or if the machine is gone, delete its volumes by hand"
        return replace(machine, doubt=f"it may still run on {host_called(marks.host)}, which is not listed; {fix}")
    for silent in inventory.hosts.silent:  # which may share the pool
        return replace(machine, doubt=f"it may be on {host_called(silent)}, which {inventory.hosts.why_unseen(silent)}")
    for _, other in others:
        if any(other.has(name) and not pool.has_same(name, other) for name in machine.disks.values()):
            return replace(machine, doubt=f"its disks in {pool} and in {other} differ; delete the stale ones")
    return machine


def host_called(name: str) -> str:
    return f"the host {name}" if name else "the default host"


def _entry(inventory: Inventory, marks: Marks, found_on: Host) -> Host:
    """Of several entries for one libvirtd, the one that the machine was made on."""
    made_on = inventory.hosts.by_name.get(marks.host)
    return made_on if made_on and made_on.settings["uri"] == found_on.settings["uri"] else found_on


def _doubts(inventory: Inventory, machine: Located, superseded: set[str]) -> Iterator[str]:
    marks = machine.marks
    if machine.domain and machine.host.is_lost:
        yield f"it is a stale machine of {host_called(machine.host.name)}, which is declared lost and answers; {DRAIN}"
    if machine.pool is None:
        yield f"{machine.host.label} has no active storage pool {marks.pool}, which holds its disks; start that pool"
    for user, name in inventory.users([*marks.volumes.values(), *machine.retained.values()], but_for=machine.id):
        is_ours = user.marks is not None and user.marks.owner == marks.owner
        has_passed_on = machine.domain is None or machine.id in superseded
        has_inherited = user.uuid in superseded and not user.is_active
        if is_ours and name in machine.retained.values() and (has_passed_on or has_inherited):
            continue  # the retained disk is the successor's by now
        fix = "detach the volume there, or undefine that domain"
        if machine.domain is None:
            uuid = f" and the UUID {marks.uuid}" if marks.uuid else ""
            fix = f"if that is this machine, give it back the name {marks.name}{uuid}, and otherwise {fix}"
        yield f"{user} uses its volume {name}; {fix}"
