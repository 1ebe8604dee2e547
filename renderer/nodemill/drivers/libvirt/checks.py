"""What would stop a machine, found before the first change. libvirt accepts much of it, or fails only at the start."""

import os.path
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from ipaddress import ip_address
from xml.etree.ElementTree import fromstring

from nodemill.common.trees import lookup
from nodemill.drivers.libvirt import networks, storage
from nodemill.drivers.libvirt.domain import new_marks
from nodemill.drivers.libvirt.host import Host, Hosts, found
from nodemill.drivers.libvirt.placement import ShortageError, needs_placing, place
from nodemill.rollout.model import Demand, Desired, Observation, Owner


def problems(owner: Owner, hosts: Hosts, demands: Sequence[Demand], seen: Observation) -> Iterator[str]:
    by_host = defaultdict(list)
    for demand in demands:
        yield from _spreading_problems(hosts, demand, seen)
        for desired in demand.creating:
            by_host[hosts.of(desired)].append(desired)
    for host, creating in by_host.items():
        with host.errors():
            yield from (f"{host.label}: {problem}" for problem in _host_problems(owner, host, creating, seen))

    going = {machine.name for demand in demands for machine in demand.making_room}
    added = {desired.name for demand in demands for desired in demand.adding}
    for daemon in hosts.daemons:
        uri = daemon.settings["uri"]
        on_it = [desired for host, own in by_host.items() if host.settings["uri"] == uri for desired in own]
        first = [desired for desired in on_it if desired.name in added]
        with daemon.errors():
            lacking = list(_shortages(daemon, on_it, going)) or _shortages(daemon, first, ())
            yield from (f"{daemon.label}: {problem}" for problem in lacking)


def _spreading_problems(hosts: Hosts, demand: Demand, seen: Observation) -> Iterator[str]:
    """What a group cannot take from one host to another."""
    first = demand.creating[0]
    if "staticIP" in first.spec and len({hosts.of(desired).settings["uri"] for desired in demand.group}) > 1:
        host = hosts.of(first)
        network = first.spec["devices"]["interfaces"][0].get("network", host.settings["network"])
        if not lookup(host.settings, ("networks", network)):
            fix = f"list {network} as a bridge under drivers.libvirt.networks"
            yield f"{first.group} has static addresses on several hosts; {fix}"
    homes = {disk.place: hosts.by_name[disk.host] for disk in seen.disks if disk.driver == "libvirt"}
    for desired in demand.creating:
        for name in desired.retained_disks:
            home, host = homes.get((desired.group, desired.slot, name)), hosts.of(desired)
            if home and any(home.settings[key] != host.settings[key] for key in ("uri", "pool")):
                yield f"{desired.name} would leave its retained disk {name} on {home.label}; keep the slot there"


def _host_problems(owner: Owner, host: Host, creating: Sequence[Desired], seen: Observation) -> Iterator[str]:
    pool = found(host.connection.storagePoolLookupByName, host.settings["pool"])
    if pool is None or not pool.isActive():
        yield f"there is no active storage pool {host.settings['pool']}"
        return
    capabilities = fromstring(host.connection.getCapabilities())
    if capabilities.find(f"guest/arch/domain[@type='{host.settings['domainType']}']") is None:
        yield f"it cannot run {host.settings['domainType']} domains; set domainType under drivers.libvirt"

    ours = {machine.name for machine in seen.machines}
    volumes = set(pool.listVolumes())
    foreign = {
        domain.name(): domain.XMLDesc() for domain in host.connection.listAllDomains() if domain.name() not in ours
    }
    for desired in creating:
        attached = networks.interfaces(host, desired)
        yield from _image_problems(host, desired, volumes)
        yield from (f"there is no active network {item.network}" for item in attached if item.subnets is None)
        yield from (
            f"the network {item.network} hands out devices of the host"
            for item in attached
            if not item.bridge and networks.has_host_devices(host, item.network)
        )
        if desired.spec["cpu"].get("model") == "host-passthrough" and host.settings["domainType"] != "kvm":
            yield "the CPU model host-passthrough needs KVM"
        if desired.name in foreign:
            yield f"a domain {desired.name} exists and is not this release's"
        elif desired.name not in ours:
            clashing = volumes.intersection(new_marks(owner, host, desired, attached).volumes.values())
            yield from (
                f"a volume {name} exists and belongs to no machine of this release" for name in sorted(clashing)
            )
        if "staticIP" in desired.spec and attached[0].subnets is not None:
            yield from _address_problems(host, desired.spec["staticIP"], attached[0], ours)
            yield from (
                f"the domain {name} has the MAC {attached[0].mac}"
                for name, text in foreign.items()
                if attached[0].mac in text
            )


def _shortages(host: Host, creating: Sequence[Desired], going: Collection[str]) -> Iterator[str]:
    """Places every machine on paper, in the room that the domains `going` leave."""
    if special := [desired for desired in creating if needs_placing(desired.spec)]:
        hardware, held = host.hardware(), host.holdings(but_for=going)
        for desired in special:
            try:
                place(desired.spec, hardware, held)
            except ShortageError as error:
                yield f"{desired.name} does not fit: {error}"
                return


def _image_problems(host: Host, desired: Desired, volumes: set[str]) -> Iterator[str]:
    image = desired.spec["image"]["name"]
    local_file = lookup(host.settings, ("images", image))
    if image in volumes:
        capacity = host.pool.storageVolLookupByName(image).info()[1]
        if (size := desired.spec["devices"]["disks"][0].get("sizeGiB")) and size * storage.GIB < capacity:
            yield f"the image {image} is larger than the root disk of {size} GiB; raise machineRootVolume.diskSize"
    elif not local_file:
        yield f"the pool has no image {image}; refresh the pool, or name a file under drivers.libvirt.images"
    elif not os.path.isfile(local_file):
        yield f"the pool has no image {image}, and there is no file {local_file} to upload"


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
                yield f"{address} is taken: it is leased to {lease['mac']}"
