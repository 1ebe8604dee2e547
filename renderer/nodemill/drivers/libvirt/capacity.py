"""Whether a host has the firmware, CPUs and memory for new machines. libvirt would say so only at their start."""

import difflib
import math
from collections.abc import Iterator, Sequence
from xml.etree.ElementTree import Element, fromstring

import libvirt

from nodemill.common.quantities import amount_of
from nodemill.common.trees import lookup
from nodemill.common.wording import shown
from nodemill.drivers.libvirt.host import Host
from nodemill.drivers.libvirt.inventory import Domain
from nodemill.objects.vnodes import cpu_count
from nodemill.rollout.target import Desired


def platform_problems(host: Host, creating: Sequence[Desired]) -> Iterator[str]:
    domain_type = host.settings["domainType"]
    for desired in {desired.group: desired for desired in creating}.values():
        machine = "q35" if desired.spec.get("chipset") == "q35" else None
        offered = fromstring(host.connection.getDomainCapabilities(None, None, machine, domain_type))
        limits = [int(element.attrib["max"]) for element in offered.iterfind("vcpu")]
        if desired.spec.get("firmware") == "uefi" and offered.find("os/enum[@name='firmware'][value='efi']") is None:
            yield f"{desired.group} asks for UEFI, and it has no such firmware; install OVMF there"
        if limits and (count := cpu_count(desired.spec["cpu"])) > limits[0]:
            yield f"{desired.group} asks for {count} CPUs, and a domain can have {limits[0]}; lower cpu.cores"
        if model := desired.spec["cpu"].get("model"):
            yield from _model_problems(model, offered, domain_type)


def _model_problems(model: str, offered: Element, domain_type: str) -> Iterator[str]:
    usable = {item.text or "": item.get("usable") for item in offered.iterfind("cpu/mode[@name='custom']/model")}
    modes = {mode.attrib["name"]: mode.get("supported") for mode in offered.iterfind("cpu/mode")}
    fix = "set cpu.model to one that virsh domcapabilities lists"
    if model == "host-passthrough" and domain_type != "kvm":
        yield "the CPU model host-passthrough needs KVM"
    elif model in ("host-passthrough", "host-model"):
        if modes.get(model) == "no":
            yield f"it does not offer the CPU model {model}; {fix}"
    elif usable and model not in usable:
        similar = "".join(f", such as {name}" for name in difflib.get_close_matches(model, usable, 1))
        yield f"it knows no CPU model {shown(model)}; {fix}{similar}"
    elif usable.get(model) == "no" and domain_type == "kvm":
        yield f"its processor lacks features of the CPU model {model}; {fix} as usable"


def memory_problems(host: Host, creating: Sequence[Desired], going: Sequence[Domain]) -> Iterator[str]:
    """Huge pages are set aside, and placement counts them."""
    plain = [desired for desired in creating if not lookup(desired.spec, ("memory", "hugepages"))]
    sizes = [math.ceil(amount_of(desired.spec["memory"]["guest"]) / 1024) for desired in plain]
    if not sizes:
        return
    figures = host.connection.getMemoryStats(libvirt.VIR_NODE_MEMORY_STATS_ALL_CELLS)
    running = (domain.description for domain in going if domain.is_active)
    returned = sum(
        int(root.findtext("memory", "0")) for root in running if root.find("memoryBacking/hugepages") is None
    )
    free = sum(figures.get(part, 0) for part in ("free", "buffers", "cached")) + returned
    if max(sizes) > figures["total"]:
        yield f"a machine needs {max(sizes) // 1024} MiB, and it has {figures['total'] // 1024}; lower memory.guest"
    elif sum(sizes) > free:
        fix = "lower memory.guest or machineCount, or free some"
        amounts = f"{sum(sizes) // 1024} MiB of memory, and {free // 1024} are free"
        yield f"the new machines need {amounts}, counting what the replaced ones give back; {fix}"
