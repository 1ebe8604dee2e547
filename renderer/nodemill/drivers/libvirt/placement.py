"""Picks the devices, CPUs and NUMA node for a machine, from what a host has left. Pure."""

import math
from dataclasses import dataclass

from nodemill.common.assets import TABLES
from nodemill.common.errors import BackendError
from nodemill.common.quantities import amount_of
from nodemill.common.trees import Map, lookup
from nodemill.drivers.libvirt.hardware import PLAIN_PAGES, Device, Hardware, Holdings
from nodemill.objects.vnodes import cpu_count, device_kind


class ShortageError(BackendError):
    """The host lacks something that the machine needs."""


@dataclass(frozen=True)
class Placement:
    devices: tuple[Device, ...] = ()
    pins: tuple[int, ...] = ()  # the host's CPU for each of the machine's
    cell: int | None = None
    cell_cpus: tuple[int, ...] = ()
    page_kib: int = PLAIN_PAGES


def needs_placing(spec: Map) -> bool:
    targets = (("devices", "hostDevices"), ("cpu", "dedicatedCpuPlacement"), ("memory", "hugepages"))
    return any(lookup(spec, path) for path in targets)


def place(spec: Map, hardware: Hardware, held: Holdings) -> Placement:
    """Adds what it picks to `held`. Raises ShortageError."""
    page_size = lookup(spec, ("memory", "hugepages", "pageSize"))
    page_kib = TABLES["vnodes"]["pageMebibytes"][page_size] * 1024 if page_size else PLAIN_PAGES
    memory_kib = math.ceil(amount_of(spec["memory"]["guest"]) / 1024)
    cpus = cpu_count(spec["cpu"])
    dedicated = cpus if spec["cpu"].get("dedicatedCpuPlacement") else 0
    wanted = lookup(spec, ("devices", "hostDevices"), [])

    if page_size and (left := _memory_left(hardware, held, page_kib)) < memory_kib:
        raise ShortageError(
            f"it needs {memory_kib // page_kib} huge pages of {page_size}, and {max(left, 0) // page_kib} are free"
        )

    def fits(cell: int) -> bool:
        taken = held.memory[cell, page_kib] + held.memory[None, page_kib]  # pages that are bound to none may be here
        has_memory = hardware.cells[cell].memory.get(page_kib, 0) - taken >= memory_kib
        has_cpus = sum(map(len, hardware.cells[cell].cores)) >= cpus
        return has_memory and has_cpus and sum(map(len, _free_cores(hardware, held, cell))) >= dedicated

    def nearness(cell: int) -> int:
        return sum(
            min(item["count"], sum(d.cell == cell for d in _free_devices(hardware, held, item))) for item in wanted
        )

    cell = max(filter(fits, hardware.cells), key=nearness, default=None) if dedicated or page_size else None
    free_cpus = [cpu for core in _free_cores(hardware, held, cell) for cpu in core]
    if len(free_cpus) < dedicated:
        raise ShortageError(f"it needs {dedicated} dedicated CPUs, and {len(free_cpus)} are free")
    devices = [device for item in wanted for device in _take_devices(hardware, held, item, cell)]
    held.cpus.update(free_cpus[:dedicated])
    if cell is not None or page_size:
        held.memory[cell, page_kib] += memory_kib
    cell_cpus = () if cell is None else tuple(sorted(cpu for core in hardware.cells[cell].cores for cpu in core))
    return Placement(tuple(devices), tuple(free_cpus[:dedicated]), cell, cell_cpus, page_kib)


def _memory_left(hardware: Hardware, held: Holdings, page_kib: int) -> int:
    total = sum(cell.memory.get(page_kib, 0) for cell in hardware.cells.values())
    return total - sum(amount for (_, size), amount in held.memory.items() if size == page_kib)


def _free_cores(hardware: Hardware, held: Holdings, cell: int | None) -> list[tuple[int, ...]]:
    """No two machines share the threads of a core, and the first core is the host's own."""
    cores = (core for number, own in hardware.cells.items() if cell in (None, number) for core in own.cores)
    return [core for core in cores if 0 not in core and held.cpus.isdisjoint(core)]


def _free_devices(hardware: Hardware, held: Holdings, wanted: Map) -> list[Device]:
    kind = device_kind(wanted)
    # A card is not free while a part of it is held, nor a part while the card is.
    taken = held.devices | {item.parent for item in hardware.devices if item.parent and item.address in held.devices}
    isolated = (item for item in hardware.devices if item.kind == kind and item.group)
    return [item for item in isolated if taken.isdisjoint(item.group) and item.parent not in held.devices]


def _take_devices(hardware: Hardware, held: Holdings, wanted: Map, cell: int | None) -> list[Device]:
    """A card comes with its other functions in its IOMMU group, such as a GPU's sound."""
    kind, count = device_kind(wanted), wanted["count"]
    taken: list[Device] = []
    for device in sorted(
        _free_devices(hardware, held, wanted), key=lambda item: (item.is_used_by_host, item.cell != cell)
    ):
        if sum(item.kind == kind for item in taken) < count and device not in taken:
            card = device.address.partition(".")[0]
            taken += [
                item for item in hardware.devices if item.address in device.group and item.address.startswith(card)
            ]
    if (found := sum(item.kind == kind for item in taken)) < count:
        lacks_iommu = any(item.kind == kind and not item.group for item in hardware.devices)
        why = "; turn the host's IOMMU on" if lacks_iommu else ""
        raise ShortageError(f"it needs {count} of the device {kind}, and {found} are free{why}")
    held.devices.update(item.address for item in taken)
    return taken
