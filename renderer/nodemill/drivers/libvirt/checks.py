"""What would stop a machine, found before the first change. libvirt accepts much of it, or fails only at the start."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from ipaddress import ip_address
from xml.etree.ElementTree import fromstring, tostring

from nodemill.common.trees import lookup
from nodemill.drivers.libvirt import capacity, images, networks
from nodemill.drivers.libvirt.domain import new_marks
from nodemill.drivers.libvirt.host import Host, Hosts
from nodemill.drivers.libvirt.inventory import Domain, Inventory
from nodemill.drivers.libvirt.machines import locate
from nodemill.drivers.libvirt.placement import ShortageError, needs_placing, place
from nodemill.drivers.libvirt.retained import RetainedDisks
from nodemill.rollout.machine import Observation, State
from nodemill.rollout.model import Demand
from nodemill.rollout.target import Desired


def problems(inventory: Inventory, demands: Sequence[Demand], seen: Observation) -> Iterator[str]:
    hosts, by_host = inventory.hosts, defaultdict(list)
    located, disks = locate(inventory), RetainedDisks(inventory)
    for demand in demands:
        yield from _spreading_problems(hosts, demand)
        # What is left of a machine is replaced too, although no demand lists it.
        left = [machine for machine in seen.machines if machine.state == State.INCOMPLETE]
        predecessors = {item.key[:2]: located[item.id] for item in (*left, *demand.replacing) if item.id in located}
        for desired in demand.creating:
            yield from disks.problems(desired, predecessors.get(desired.key[:2]))
            by_host[hosts.of(desired)].append(desired)
    for host, creating in by_host.items():
        with host.errors():
            yield from (f"{host.label}: {problem}" for problem in _host_problems(inventory, host, creating, seen))

    going = {machine.name for demand in demands for machine in demand.making_room}
    added = {desired.name for demand in demands for desired in demand.adding}
    for daemon in hosts.daemons:
        uri = daemon.settings["uri"]
        on_it = [desired for host, own in by_host.items() if host.settings["uri"] == uri for desired in own]
        first = [desired for desired in on_it if desired.name in added]
        leaving = [domain for domain in inventory.domains if domain.host is daemon and domain.name in going]
        with daemon.errors():
            lacking = list(_shortages(daemon, on_it, leaving)) or _shortages(daemon, first, ())
            yield from (f"{daemon.label}: {problem}" for problem in lacking)


def _spreading_problems(hosts: Hosts, demand: Demand) -> Iterator[str]:
    """What a group cannot take from one host to another."""
    first = demand.creating[0]
    if "staticIP" in first.spec and len({hosts.of(desired).settings["uri"] for desired in demand.group}) > 1:
        host = hosts.of(first)
        network = first.spec["devices"]["interfaces"][0].get("network", host.settings["network"])
        if not lookup(host.settings, ("networks", network)):
            fix = f"list {network} as a bridge under drivers.libvirt.networks"
            yield f"{first.group} has static addresses on several hosts; {fix}"


def _host_problems(inventory: Inventory, host: Host, creating: Sequence[Desired], seen: Observation) -> Iterator[str]:
    owner, pool = inventory.owner, inventory.pool(host, host.settings["pool"])
    if pool is None:
        yield f"there is no active storage pool {host.settings['pool']}"
        return
    capabilities = fromstring(host.connection.getCapabilities())
    if capabilities.find(f"guest/arch/domain[@type='{host.settings['domainType']}']") is None:
        yield f"it cannot run {host.settings['domainType']} domains; set domainType under drivers.libvirt"
    else:
        yield from capacity.platform_problems(host, creating)

    ours = {machine.name for machine in seen.machines}
    foreign = {
        domain.name: tostring(domain.description, "unicode")
        for domain in inventory.domains
        if domain.host.settings["uri"] == host.settings["uri"] and not (domain.marks and domain.marks.owner == owner)
    }
    for desired in creating:
        attached = networks.interfaces(host, desired)
        yield from images.problems(pool, owner, desired)
        yield from (f"there is no active network {item.network}" for item in attached if item.subnets is None)
        yield from (
            f"the network {item.network} hands out devices of the host"
            for item in attached
            if not item.bridge and networks.has_host_devices(host, item.network)
        )
        if desired.name in foreign:
            yield f"a domain {desired.name} exists and is not this release's"
        elif desired.name not in ours:
            clashing = filter(pool.has, new_marks(owner, host, desired, attached).volumes.values())
            yield from (
                f"a volume {name} exists and belongs to no machine of this release; delete it, or move it away"
                for name in sorted(clashing)
            )
        if "staticIP" in desired.spec and attached[0].subnets is not None:
            yield from _address_problems(host, desired.spec["staticIP"], attached[0], ours | {desired.name})
            yield from (
                f"the domain {name} has the MAC {attached[0].mac}"
                for name, text in foreign.items()
                if attached[0].mac in text
            )


def _shortages(host: Host, creating: Sequence[Desired], going: Sequence[Domain]) -> Iterator[str]:
    """Places every machine on paper, in the room that the domains `going` leave."""
    yield from capacity.memory_problems(host, creating, going)
    if special := [desired for desired in creating if needs_placing(desired.spec)]:
        hardware, held = host.hardware(), host.holdings(but_for=[domain.name for domain in going])
        for desired in special:
            try:
                place(desired.spec, hardware, held)
            except ShortageError as error:
                yield f"{desired.name} does not fit: {error}"
                return


def _address_problems(host: Host, address: str, interface: networks.Interface, ours: set[str]) -> Iterator[str]:
    subnet = interface.subnet_of(address)
    if subnet is None:
        cidrs = ", ".join(str(item.cidr) for item in interface.subnets or ()) or "which has no cidr"
        yield f"{address} is outside the network {interface.network} ({cidrs})"
    elif address == subnet.gateway or ip_address(address) in (subnet.cidr[0], subnet.cidr[-1]):
        yield f"{address} is the gateway or an end of the network {interface.network}"
    elif subnet.has_dhcp:
        for entry in networks.reservations(host.connection.networkLookupByName(interface.network)):
            if (entry.get("ip") == address or entry.get("mac") == interface.mac) and entry.get("name") not in ours:
                yield f"{address} is taken: {interface.network} reserves {entry.get('ip')} for {entry.get('mac')}"
        for lease in networks.leases(host, interface.network):
            if lease["ipaddr"] == address and lease["mac"] != interface.mac:
                end = f"{datetime.fromtimestamp(lease['expirytime'], UTC):%H:%M} UTC"
                yield f"{address} is taken: it is leased to {lease['mac']} until {end}, even if that machine is gone"
