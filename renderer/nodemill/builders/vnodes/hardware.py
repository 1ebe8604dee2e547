"""The CPUs, memory, disks and interfaces of a libvirt or simulated machine, with every default spelled out."""

import math

from nodemill.common.assets import TABLES
from nodemill.common.merging import compact
from nodemill.common.quantities import amount_of
from nodemill.common.trees import Map, lookup
from nodemill.groups.findings import Draft
from nodemill.groups.gpus import card_of

_DEFAULTS = TABLES["vnodes"]


def hardware(draft: Draft) -> Map:
    for kind in ("disks", "hostDevices", "interfaces"):
        names = [device["name"] for device in draft.settings["devices"].get(kind, ())]
        for index, name in enumerate(names):
            if name in names[:index]:
                draft.refuse("repeatedDevice", ("devices", kind, index), kind, name)
    cpu = draft.settings["cpu"]
    return {
        "cpu": compact({**cpu, "dedicatedCpuPlacement": cpu.get("dedicatedCpuPlacement") or None}),
        "memory": _memory(draft),
        **{key: given for key, usual in _DEFAULTS["platform"].items() if (given := draft.settings.get(key)) != usual},
        "devices": compact(
            {"disks": _disks(draft), "interfaces": _interfaces(draft), "hostDevices": _host_devices(draft)}
        ),
    }


def _memory(draft: Draft) -> Map:
    """One spelling for each amount, so that 8192Mi and 8Gi are one machine."""
    given = draft.settings["memory"]
    mebibytes = math.ceil(amount_of(given["guest"]) / 2**20)
    guest = f"{mebibytes}Mi" if mebibytes % 1024 else f"{mebibytes // 1024}Gi"
    if not (page_size := lookup(given, ("hugepages", "pageSize"))):
        return {"guest": guest}
    if mebibytes % _DEFAULTS["pageMebibytes"][page_size]:
        draft.refuse("oddHugePages", ("memory", "guest"), guest, page_size)
    return {"guest": guest, "hugepages": {"pageSize": page_size}}


def _host_devices(draft: Draft) -> list[Map]:
    """The GPUs, then the others."""
    gpus, devices = draft.settings["gpus"], []
    if gpus.get("count") and draft.settings["driver"] == "libvirt":
        if not (card := card_of(gpus)):
            draft.refuse_missing("noGpuSelector", ("gpus", "count"))
        devices.append({"count": gpus["count"], **card})
    return devices + [
        {"name": given["name"], "count": given.get("count") or 1, "pciSelector": given["pciSelector"].lower()}
        for given in draft.settings["devices"].get("hostDevices", ())
    ]


def _disks(draft: Draft) -> list[Map]:
    """The root disk, then the others by name."""
    listed = draft.settings["devices"].get("disks", [])
    sizes = {name: given.get("size") for name, given in draft.settings.get("additionalBlockDevices", {}).items()}
    root = listed[0]["name"] if listed and listed[0]["name"] not in sizes else _DEFAULTS["rootDisk"]["name"]
    for name, size in sizes.items():
        if not size:
            draft.refuse_missing("noDiskSize", ("additionalBlockDevices", name), name)
        elif name == root:
            draft.refuse("rootDevice", ("additionalBlockDevices", name))
    for index, disk in enumerate(listed):
        if disk["name"] != root and disk["name"] not in sizes:
            sizes[disk["name"]] = _DEFAULTS["diskSizeGiB"]
            draft.warn("further-disk", ("devices", "disks", index), size=_DEFAULTS["diskSizeGiB"], name=disk["name"])

    root_size = lookup(draft.settings, ("machineRootVolume", "diskSize"), _DEFAULTS["rootDisk"]["sizeGiB"])
    buses = {disk["name"]: lookup(disk, ("disk", "bus")) for disk in listed}
    return [
        compact(
            {
                "name": name,
                "sizeGiB": size or None,
                "disk": {"bus": buses.get(name) or _DEFAULTS["bus"]},
                "retain": lookup(draft.settings, ("additionalBlockDevices", name, "retain")) or None,
            }
        )
        for name, size in [(root, root_size), *sorted(sizes.items())]
    ]


def _interfaces(draft: Draft) -> list[Map]:
    interfaces = []
    for index, given in enumerate(draft.settings["devices"]["interfaces"]):
        is_bridged = given.get("bridge") is not None
        if is_bridged and given.get("masquerade") is not None:
            draft.refuse("bothSet", ("devices", "interfaces", index), "masquerade", "bridge")
        fields = {
            "name": given["name"],
            "model": given.get("model") or _DEFAULTS["model"],
            "network": given.get("network"),
        }
        interfaces.append({**compact(fields), "bridge" if is_bridged else "masquerade": {}})
    return interfaces
