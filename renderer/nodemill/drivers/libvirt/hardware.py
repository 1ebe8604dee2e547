"""What a host has and what its domains hold, read from libvirt's XML."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple
from xml.etree.ElementTree import Element, fromstring

from nodemill.drivers.libvirt.xml import NAMESPACE

PLAIN_PAGES = 0  # in place of a page size, for memory that is not in huge pages

_SMALL_PAGE_KIB = 4
_PCI_FIELDS = ("domain", "bus", "slot", "function")


class Device(NamedTuple):
    address: str  # a PCI address, or a mediated device's UUID
    kind: str  # its vendor:product, or its mediated type
    cell: int | None = None
    # The IOMMU keeps only whole groups apart. Empty if the host has no IOMMU.
    group: frozenset[str] = frozenset()
    is_used_by_host: bool = False
    parent: str = ""  # the card that a mediated device or a virtual function is a part of

    @property
    def is_mediated(self) -> bool:
        return ":" not in self.address


@dataclass(frozen=True)
class Cell:
    """A NUMA node."""

    cores: list[tuple[int, ...]]  # each with its threads
    memory: dict[int, int]  # in KiB, by the page size in KiB


@dataclass(frozen=True)
class Hardware:
    cells: dict[int, Cell]
    devices: list[Device]


@dataclass
class Holdings:
    cpus: set[int] = field(default_factory=set)
    devices: set[str] = field(default_factory=set)
    memory: Counter[tuple[int | None, int]] = field(default_factory=Counter)  # in KiB, by cell and page size


def read_hardware(capabilities: str, node_devices: Iterable[str]) -> Hardware:
    cells = {
        int(cell.attrib["id"]): _cell(cell) for cell in fromstring(capabilities).iterfind("host/topology/cells/cell")
    }
    described = {root.findtext("name", ""): root for root in map(fromstring, node_devices)}
    devices = (_device(root, described.get(root.findtext("parent", ""))) for root in described.values())
    return Hardware(cells, sorted(filter(None, devices), key=lambda device: device.address))


def _cell(cell: Element) -> Cell:
    threads = defaultdict(list)
    for cpu in cell.iterfind("cpus/cpu"):
        if "siblings" in cpu.attrib:  # an offline one has none
            threads[cpu.attrib["siblings"]].append(int(cpu.attrib["id"]))
    sizes = {int(pages.attrib["size"]): int(pages.text or 0) for pages in cell.iterfind("pages")}
    huge = {size: size * count for size, count in sizes.items() if size > _SMALL_PAGE_KIB}
    plain = int(cell.findtext("memory", "0")) - sum(huge.values())
    return Cell(sorted(tuple(sorted(core)) for core in threads.values()), {PLAIN_PAGES: plain, **huge})


def _device(root: Element, parent: Element | None) -> Device | None:
    if (mediated := root.find("capability[@type='mdev']")) is not None:
        uuid = mediated.findtext("uuid") or "-".join(root.findtext("name", "").split("_")[1:6])
        card = None if parent is None else _device(parent, None)
        kind = attribute(mediated, "type", "id")
        return Device(uuid, kind, _numa_node(parent), frozenset([uuid]), parent=card.address if card else "")
    pci = root.find("capability[@type='pci']")
    if pci is None or pci.find("capability[@type='pci-bridge']") is not None:
        return None
    physical = pci.find("capability[@type='phys_function']/address")
    return Device(
        address=_pci_address({name: pci.findtext(name, "0") for name in _PCI_FIELDS}),
        kind=":".join(attribute(pci, part, "id").removeprefix("0x") for part in ("vendor", "product")),
        cell=_numa_node(root),
        group=frozenset(_pci_address(member.attrib) for member in pci.iterfind("iommuGroup/address")),
        is_used_by_host=root.findtext("driver/name", "vfio-pci") != "vfio-pci",
        parent="" if physical is None else _pci_address(physical.attrib),
    )


def _numa_node(root: Element | None) -> int | None:
    node = attribute(root, "capability/numa", "node")
    return int(node) if node.isdecimal() else None


def attribute(root: Element | None, path: str, name: str) -> str:
    element = None if root is None else root.find(path)
    return "" if element is None else element.get(name, "")


def _pci_address(parts: dict[str, str]) -> str:
    return "{:04x}:{:02x}:{:02x}.{:x}".format(*(int(parts.get(name, "0"), 0) for name in _PCI_FIELDS))


def read_holdings(domains: Iterable[str]) -> Holdings:
    """A domain that is stopped still holds its parts, or it could not start again."""
    held = Holdings()
    for root in map(fromstring, domains):
        for pin in root.iterfind("cputune/vcpupin"):
            held.cpus |= _numbers(pin.attrib["cpuset"])
        if root.find(f"metadata/{{{NAMESPACE}}}*") is None:  # in ours it only names the NUMA node
            held.cpus |= _numbers(attribute(root, "vcpu", "cpuset"))
        for path in ("devices/hostdev/source/address", "devices/interface[@type='hostdev']/source/address"):
            for address in (item.attrib for item in root.iterfind(path) if item.attrib.keys() & {"uuid", "slot"}):
                held.devices.add(address.get("uuid") or _pci_address(address))
        cells = _numbers(attribute(root, "numatune/memory", "nodeset"))
        has_huge_pages = root.find("memoryBacking/hugepages") is not None
        page_size = (
            int(attribute(root, "memoryBacking/hugepages/page", "size") or 2048) if has_huge_pages else PLAIN_PAGES
        )
        if len(cells) == 1 or has_huge_pages:
            held.memory[min(cells) if len(cells) == 1 else None, page_size] += int(root.findtext("memory", "0"))
    return held


def _numbers(listing: str) -> set[int]:
    """From libvirt's notation, such as 0-7,^4."""
    numbers: set[int] = set()
    for part in filter(None, listing.replace(" ", "").split(",")):
        first, _, last = part.removeprefix("^").partition("-")
        named = set(range(int(first), int(last or first) + 1))
        numbers = numbers - named if part.startswith("^") else numbers | named
    return numbers
