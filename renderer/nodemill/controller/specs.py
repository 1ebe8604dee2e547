"""A VNode's spec may be anyone's work. This completes it, and keeps it to what the operator has offered."""

import math
import re
from fractions import Fraction

from nodemill.common.assets import DEFAULTS, TABLES
from nodemill.common.errors import BackendError
from nodemill.common.merging import merge
from nodemill.common.trees import Map, lookup
from nodemill.objects.vnodes import device_kind
from nodemill.values.schema import VALUES_SCHEMA

_NAME = VALUES_SCHEMA["definitions"]["fileName"]["pattern"]
_MACHINES_VOLUME = re.compile(r"[^_]+_[^_]+_[^_]+_(.+\.(qcow2|retained)|seed\.iso|serial\.log)")
_GROUP, _RULES = DEFAULTS["nodeGroupDefaults"], TABLES["vnodes"]
_PREFIXES = "kMGTPE"


class RefusedError(BackendError):
    """Nothing can be done until someone changes an object or the settings."""


def why_unreachable(spec: Map, drivers: Map) -> str | None:
    """If so, the machine is out of sight, and that does not mean that it is gone."""
    driver, host = spec.get("driver"), spec.get("host")
    if driver is None:
        return "it names no driver; set spec.driver, or controller.defaultDriver in the values"
    if driver not in drivers:
        return f"the controller does not run the driver {driver}; set drivers.{driver} in the values"
    if host and host not in lookup(drivers, ("libvirt", "hosts"), ()):
        return f"the host {host} is not offered; add it to drivers.libvirt.hosts in the values"
    return None


def completed(spec: Map, settings: Map) -> Map:
    """As a rendered spec would be. Raises RefusedError."""
    if reason := why_unreachable(spec, settings["drivers"]):
        raise RefusedError(reason)
    for device in lookup(spec, ("devices", "hostDevices"), ()):
        if (kind := device_kind(device)) not in settings["hostDevices"]:
            raise RefusedError(f"the device {kind} is not offered, as no libvirt group of the release has it")
    if spec["driver"] != "kwok" and not spec.get("image"):
        raise RefusedError("it names no image; set spec.image, or controller.defaultImage in the values")
    if spec["driver"] == "openstack":
        if not {"flavor", "flavorID"} & spec.get("openstack", {}).keys():
            raise RefusedError("it names no flavor; set spec.openstack.flavor")
        return spec
    image = lookup(spec, ("image", "name"), "")
    if spec["driver"] == "libvirt" and (not image or "/" in image or _MACHINES_VOLUME.fullmatch(image)):
        raise RefusedError("its image has to be the name of an image in the pool, and no machine's disk")
    disks = lookup(spec, ("devices", "disks")) or [{"name": _RULES["rootDisk"]["name"]}]
    interfaces = lookup(
        spec, ("devices", "interfaces"), _GROUP["devices"]["interfaces"] if "devices" not in spec else []
    )
    if "staticIP" in spec and not interfaces:
        raise RefusedError("it has a staticIP and no interface")
    return {
        **spec,
        "cpu": _GROUP["cpu"] | spec.get("cpu", {}),
        "memory": {
            **spec.get("memory", {}),
            "guest": _in_mebibytes(lookup(spec, ("memory", "guest"), _GROUP["memory"]["guest"])),
        },
        "devices": {
            **spec.get("devices", {}),
            "disks": _disks(disks),
            "interfaces": [{"model": _RULES["model"], **interface} for interface in interfaces],
        },
    }


def _disks(given: list[Map]) -> list[Map]:
    """A disk's name becomes part of a file's."""
    disks = []
    for index, disk in enumerate(given):
        defaults = {"name": f"disk-{index}", "disk": {"bus": _RULES["bus"]}}
        disks.append(merge(defaults | ({"sizeGiB": _RULES["diskSizeGiB"]} if index else {}), disk))
    names = [disk["name"] for disk in disks]
    if len(set(names)) < len(names) or not all(re.fullmatch(_NAME, name) for name in names):
        raise RefusedError("its disks need distinct names of letters, digits and _ . -")
    if disks[0].get("retain"):
        raise RefusedError("its first disk holds the image, and cannot be retained")
    return disks


def _in_mebibytes(quantity: str) -> str:
    """The API server has checked that it is a quantity."""
    if re.fullmatch("[0-9]+[MG]i", quantity):
        return quantity
    number, unit = re.findall(r"^\+?(.*?)([KMGTPE]i|[kMGTPE])?$", quantity)[0]
    if not re.fullmatch(r"[0-9.]+([eE][-+]?[0-9]{1,2})?", number):
        raise RefusedError("its memory has to be an amount such as 8Gi")
    power = _PREFIXES.upper().index(unit[0].upper()) + 1 if unit else 0
    return f"{math.ceil(Fraction(number) * (1024 if unit.endswith('i') else 1000) ** power / 2**20)}Mi"
