"""A machine's interfaces, and how its static address reaches it: by a DHCP reservation, or in its seed."""

import hashlib
from dataclasses import dataclass
from ipaddress import IPv4Network, IPv6Network, ip_address, ip_interface, ip_network
from typing import Any
from xml.etree.ElementTree import fromstring

import libvirt

from nodemill.common.errors import InputError, Problem
from nodemill.common.trees import Map, lookup
from nodemill.drivers.libvirt.host import Host, found
from nodemill.drivers.libvirt.marks import Marks
from nodemill.drivers.libvirt.xml import xml
from nodemill.rollout.target import Desired


@dataclass(frozen=True)
class Subnet:
    cidr: IPv4Network | IPv6Network
    gateway: str = ""
    name_servers: tuple[str, ...] = ()
    has_dhcp: bool = False  # libvirt's own, for IPv4


@dataclass(frozen=True)
class Interface:
    network: str
    mac: str
    model: str
    bridge: str  # empty on a network of libvirt's
    subnets: tuple[Subnet, ...] | None  # None if the host has no such network

    def subnet_of(self, address: str) -> Subnet | None:
        return next((subnet for subnet in self.subnets or () if ip_address(address) in subnet.cidr), None)

    def takes_a_lease(self, static_ip: str) -> bool:
        subnets = [self.subnet_of(static_ip)] if static_ip else self.subnets or ()
        return any(subnet and subnet.has_dhcp for subnet in subnets)


def interfaces(host: Host, desired: Desired) -> list[Interface]:
    result = []
    for index, given in enumerate(lookup(desired.spec, ("devices", "interfaces"), ())):
        name = given.get("network", host.settings["network"])
        bridged = lookup(host.settings, ("networks", name), {})
        # A new MAC for each machine, so that no old lease is taken for its own.
        digest = hashlib.sha256(f"{host.settings['owner']}/{desired.name}/{index}".encode()).digest()
        mac = f"52:54:{digest[:4].hex(':')}"
        subnets = _bridge_subnets(bridged) if bridged else _network_subnets(host, name)
        result.append(Interface(name, given.get("macAddress", mac), given["model"], bridged.get("bridge", ""), subnets))
    return result


def _bridge_subnets(given: Map) -> tuple[Subnet, ...]:
    if "cidr" not in given:
        return ()
    try:
        cidr = ip_network(given["cidr"], strict=False)
    except ValueError:
        message = f"{given['cidr']!r} is no CIDR; write one like 192.0.2.0/24"
        raise InputError(Problem(message, key="drivers.libvirt.networks")) from None
    return (Subnet(cidr, given.get("gateway", ""), tuple(given.get("nameServers", ()))),)


def _network_subnets(host: Host, name: str) -> tuple[Subnet, ...] | None:
    network = found(host.connection.networkLookupByName, name)
    if network is None or not network.isActive():
        return None
    subnets = []
    for element in fromstring(network.XMLDesc()).iterfind("ip"):
        own = ip_interface(f"{element.get('address')}/{element.get('prefix') or element.get('netmask') or 24}")
        has_dhcp = own.version == 4 and element.find("dhcp") is not None
        subnets.append(Subnet(own.network, str(own.ip), (str(own.ip),), has_dhcp))
    return tuple(subnets)


def has_host_devices(host: Host, name: str) -> bool:
    network = found(host.connection.networkLookupByName, name)
    forward = fromstring(network.XMLDesc()).find("forward") if network else None
    return forward is not None and forward.get("mode") in ("hostdev", "passthrough")


def network_config(attached: list[Interface], static_ip: str) -> Map | None:
    """NoCloud's network configuration; None where its default, DHCP on the first interface, is right."""
    subnet = attached[0].subnet_of(static_ip) if static_ip else None
    if len(attached) < 2 and (subnet is None or subnet.has_dhcp):
        return None
    ethernets: Map = {
        f"nic{index}": {"match": {"macaddress": item.mac}, "dhcp4": True} for index, item in enumerate(attached)
    }
    if subnet and not subnet.has_dhcp:
        everywhere = "0.0.0.0/0" if subnet.cidr.version == 4 else "::/0"
        ethernets["nic0"] |= {
            "dhcp4": False,
            "addresses": [f"{static_ip}/{subnet.cidr.prefixlen}"],
            "routes": [{"to": everywhere, "via": subnet.gateway}] if subnet.gateway else [],
            "nameservers": {"addresses": list(subnet.name_servers)},
        }
    return {"version": 2, "ethernets": ethernets}


def leases(host: Host, name: str) -> list[Map]:
    network = found(host.connection.networkLookupByName, name) if name else None
    return list(network.DHCPLeases()) if network and network.isActive() else []


def reservations(network: Any, flags: int = 0) -> list[dict[str, str]]:
    return [entry.attrib for entry in fromstring(network.XMLDesc(flags)).iterfind("ip/dhcp/host")]


def reserving_network(host: Host, marks: Marks) -> Any:
    """None if the machine has no reservation, or the host no such network."""
    has_one = marks.dhcp_network and marks.static_ip
    return found(host.connection.networkLookupByName, marks.dhcp_network) if has_one else None


def reservation_of(marks: Marks) -> dict[str, str]:
    return {"mac": marks.mac, "name": marks.name, "ip": marks.static_ip}


def is_for(entry: dict[str, str], marks: Marks) -> bool:
    """A person may have changed it. A slot's machines share a MAC, so an entry with another name is not its own."""
    return entry.get("name") == marks.name or (entry.get("mac") == marks.mac and "name" not in entry)


def copies_of_reservations(network: Any) -> dict[int, list[dict[str, str]]]:
    """Those of the running network and of its definition, by the flag that changes each."""
    copies = {}
    if network.isActive():
        copies[libvirt.VIR_NETWORK_UPDATE_AFFECT_LIVE] = reservations(network)
    if network.isPersistent():
        copies[libvirt.VIR_NETWORK_UPDATE_AFFECT_CONFIG] = reservations(network, libvirt.VIR_NETWORK_XML_INACTIVE)
    return copies


def set_reserved(host: Host, marks: Marks, is_reserved: bool) -> None:
    """In both copies, so that the address outlives a restart of the network or the host."""
    if not (network := reserving_network(host, marks)):
        return
    copies, wanted = copies_of_reservations(network), reservation_of(marks) if is_reserved else None

    def update(command: int, entry: dict[str, str], flags: int) -> None:
        section = libvirt.VIR_NETWORK_SECTION_IP_DHCP_HOST
        if flags:
            host.write(network.update, command, section, -1, xml("reservation", entry=entry), flags)

    own = (entry for entries in copies.values() for entry in entries if is_for(entry, marks) and entry != wanted)
    for entry in {str(entry): entry for entry in own}.values():
        update(libvirt.VIR_NETWORK_UPDATE_COMMAND_DELETE, entry, sum(flag for flag in copies if entry in copies[flag]))
    if wanted:
        lacking = sum(flag for flag in copies if wanted not in copies[flag])
        update(libvirt.VIR_NETWORK_UPDATE_COMMAND_ADD_LAST, wanted, lacking)
