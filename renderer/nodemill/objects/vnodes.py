"""Reading the specs of VNodes and VNodeGroups."""

from collections.abc import Mapping
from typing import Any, Required, TypedDict

from nodemill.common.assets import TABLES
from nodemill.common.merging import merge
from nodemill.common.trees import Map, lookup, nested
from nodemill.objects.manifest import Manifest

API_VERSION = "virt.dev/v1alpha1"

DEFAULT_ROLLOUT: Map = {"maxUnavailable": 1, "maxSurge": 0, "deletePolicy": "Oldest", "type": "RollingUpdate"}
ZONE_LABEL = "topology.kubernetes.io/zone"

_ZONE_OF = {"openstack": ("openstack", "availabilityZone"), "kwok": ("kwok", "labels", ZONE_LABEL)}


class Member(TypedDict, total=False):
    """A slot as its VNodeGroup lists it: the VNode's name, and what its spec adds to the group's template."""

    slot: Required[int]
    name: Required[str]
    host: str
    failureDomain: str
    staticIP: str
    macAddress: str


class Condition(TypedDict):
    """A condition of a Node, and how long it may last."""

    type: str
    status: str
    timeoutSeconds: int


class HealthCheck(TypedDict, total=False):
    maxUnhealthy: int | str
    unhealthyRange: str
    nodeStartupTimeoutSeconds: int
    unhealthyConditions: list[Condition]


def members_of(group: Manifest) -> list[Member]:
    return list(lookup(group, ("spec", "members"), ()))


def slot_spec(shared: Map, own: Mapping[str, Any]) -> Map:
    """A VNode's spec, from its group's template and its entry in the group's members."""
    spec = {**shared, **{field: value for field, value in own.items() if field not in ("slot", "name")}}
    if zone := spec.pop("failureDomain", None):
        spec = merge(spec, nested(_ZONE_OF[spec["driver"]], zone))
    if mac := spec.pop("macAddress", None):
        devices = shared.get("devices", {})
        first, *others = devices.get("interfaces", [{"name": "default"}])
        spec["devices"] = {**devices, "interfaces": [{**first, "macAddress": mac}, *others]}
    return spec


def data_disks(spec: Map) -> dict[str, bool]:
    """The disks of a VNode besides its root disk, and whether each is retained."""
    disks = [*lookup(spec, ("devices", "disks"), [])[1:], *lookup(spec, ("openstack", "additionalBlockDevices"), ())]
    return {disk["name"]: bool(disk.get("retain")) for disk in disks}


def retained_disks(spec: Map) -> frozenset[str]:
    return frozenset(name for name, is_retained in data_disks(spec).items() if is_retained)


def cpu_count(cpu: Map) -> int:
    return int(cpu["sockets"] * cpu["cores"] * cpu["threads"])


def device_kind(host_device: Map) -> str:
    return str(host_device.get("pciSelector") or host_device["mediatedType"])


def binding_profile(port: Map) -> Map:
    """Neutron's form of the port's flags."""
    return {key: value for flag in port.get("profile", ()) for key, value in TABLES["bindingProfiles"][flag].items()}
