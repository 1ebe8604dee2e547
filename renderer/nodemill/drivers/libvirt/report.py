"""The machines and retained disks as the engine sees them."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import cache

from nodemill.common.trees import Map
from nodemill.drivers.libvirt import drift, networks, whereabouts
from nodemill.drivers.libvirt.hardware import attribute
from nodemill.drivers.libvirt.holds import hold_of
from nodemill.drivers.libvirt.host import Host, found
from nodemill.drivers.libvirt.inventory import Inventory
from nodemill.drivers.libvirt.machines import DRAIN, Located, host_called, locate
from nodemill.drivers.libvirt.marks import read_note
from nodemill.drivers.libvirt.names import COPY_OF_MARKS
from nodemill.drivers.libvirt.retained import RetainedDisks, copies_in_progress
from nodemill.drivers.libvirt.state import Status, status_of
from nodemill.rollout.machine import REMAINS, Custody, Drift, Key, Machine, Note, Observation, State
from nodemill.rollout.target import Desired

Leases = Callable[[Host, str], dict[str, Map]]  # by MAC


def observation(inventory: Inventory, wanted: Mapping[Key, Desired]) -> Observation:
    @cache
    def leases(host: Host, network: str) -> dict[str, Map]:
        return {lease["mac"]: lease for lease in networks.leases(host, network)}

    disks, located = RetainedDisks(inventory), locate(inventory).values()
    addresses = Counter(machine.marks.static_ip for machine in located if machine.marks.static_ip)
    cut_off = {key[:2]: item.host for key, item in wanted.items() if whereabouts.is_cut_off(inventory, item)}
    places = {(key[:2], item.host) for key, item in wanted.items()}
    # The values would have a stale machine back, at the cost of its successor.
    returning = {item.marks.key[:2]: item for item in located if item.is_stale and _place(item) in places}

    def reported(machine: Located) -> Machine:
        marks = machine.marks
        seen = _reported(inventory, disks, machine, leases)
        if (host := cut_off.get(marks.key[:2])) is not None and not seen.doubt:
            return replace(seen, doubt=f"its slot is on {host_called(host)}, which {inventory.hosts.why_unseen(host)}")
        if (stale := returning.get(marks.key[:2])) and not seen.doubt:
            which = "it" if stale is machine else f"its slot is where {stale.marks.name} is, which"
            seen = replace(seen, doubt=f"{which} is a stale machine of {host_called(stale.host.name)}; {DRAIN}")
        if seen.state in REMAINS or seen.busy or (seen.doubt and not seen.is_stale):
            return seen
        changes = drift.findings(machine, wanted.get(marks.key), addresses[marks.static_ip] > 1)
        return replace(seen, drift=tuple(Drift(item.text, item.mend is not None) for item in changes))

    machines: list[Machine] = []
    for machine in located:
        with machine.host.errors():
            machines += filter(None, [found(reported, machine)])  # or it was deleted just now
    copies = {name for machine in located for name in copies_in_progress(inventory, machine)}
    return Observation(
        (*machines, *whereabouts.unseen(inventory, {machine.marks.key for machine in located}, wanted)),
        tuple(disk for disk in disks.observe() if disk.id not in copies),
        inventory.hosts.silent,
        tuple(_lost_hosts(inventory, wanted)),
    )


def _place(machine: Located) -> tuple[tuple[str, int], str]:
    return machine.marks.key[:2], machine.host.name


def _lost_hosts(inventory: Inventory, wanted: Mapping[Key, Desired]) -> Iterator[str]:
    hosts = inventory.hosts
    for host in (host for host in hosts.by_name.values() if host.is_lost and not hosts.answers(host)):
        if host.settings["autostart"] and any("staticIP" in desired.spec for desired in wanted.values()):
            yield (
                f"The host {host.name} is declared lost. Its machines start when it does, with the addresses of their "
                "successors, so keep it off their network until nodemill has seen it."
            )


def _reported(inventory: Inventory, disks: RetainedDisks, machine: Located, leases: Leases) -> Machine:
    marks, domain = machine.marks, machine.domain
    lease = leases(machine.host, marks.dhcp_network).get(marks.mac)
    status = status_of(domain, marks, lease) if domain else Status(State.INCOMPLETE)
    if not domain and marks.host in inventory.hosts.silent:
        status = Status(State.UNKNOWN)
    detail = "nodemill logs shows its console" if domain else "its domain is gone"
    lacks_copy = machine.pool is not None and marks.volumes.get(COPY_OF_MARKS) not in inventory.volumes[machine.pool]
    lacks_flags = disks.lacks_flags(machine) or whereabouts.lacks_flags(inventory, machine)
    is_whole = domain is not None and marks.phase == "made"
    doubt = machine.doubt or status.doubt
    return Machine(
        id=machine.id,
        name=marks.name,
        key=marks.key,
        driver="libvirt",
        state=status.state,
        static_ip=marks.static_ip,
        address=marks.static_ip or (lease["ipaddr"] if lease else ""),
        other_addresses=tuple(_leased_addresses(machine, leases)),
        host=marks.host,
        runs_on=machine.host.name,
        created=marks.created,
        detail=doubt or (status.busy and f"it is {status.busy}") or ("" if status.state == State.READY else detail),
        facts=marks.facts,
        data_disks=tuple(marks.data_disks),
        custody=Custody(marks.manager, marks.cluster),
        has_run=status.has_run,
        busy=status.busy,
        doubt=doubt,
        missing_disks=machine.missing_disks,
        # Flags wait for a doubt to end, as they say where the machine is.
        needs_marks=is_whole and not doubt and (not marks.uuid or lacks_copy or lacks_flags),
        hold=hold_of(inventory, machine),
        halt=read_note(domain.description, Note.HALT) if domain else "",
        is_stale=machine.is_stale,
    )


def _leased_addresses(machine: Located, leases: Leases) -> Iterator[str]:
    """Of its other interfaces. On a bridge, libvirt knows of none."""
    for interface in machine.domain.description.findall("devices/interface")[1:] if machine.domain else ():
        on_its_network = leases(machine.host, attribute(interface, "source", "network"))
        if lease := on_its_network.get(attribute(interface, "mac", "address")):
            yield lease["ipaddr"]
