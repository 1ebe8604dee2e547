"""What would stop a machine, found before the first change. Nova reports much of it only after accepting the server."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from nodemill.common.trees import Map
from nodemill.drivers.openstack import marks, requests, retention
from nodemill.drivers.openstack.catalog import Catalog, UnusableSpecError
from nodemill.drivers.openstack.cloud import Cloud, RefusedError
from nodemill.drivers.openstack.inventory import Inventory, Parts
from nodemill.rollout.machine import Owner
from nodemill.rollout.model import Demand
from nodemill.rollout.target import Desired

_OFFERS_A_DEVICE = re.compile(r"pci_passthrough:alias|accel:device_profile|resources[^:]*:(VGPU|PGPU|CUSTOM_.*)")
# Each resource's limit and use, as Nova and Cinder name them.
_LIMITS = {
    "compute": {
        "servers": ("maxTotalInstances", "totalInstancesUsed"),
        "cores": ("maxTotalCores", "totalCoresUsed"),
        "MiB of memory": ("maxTotalRAMSize", "totalRAMUsed"),
    },
    "block_storage": {
        "volumes": ("maxTotalVolumes", "totalVolumesUsed"),
        "GiB of volumes": ("maxTotalVolumeGigabytes", "totalGigabytesUsed"),
    },
}


def problems(
    owner: Owner, cloud: Cloud, catalog: Catalog, demands: Sequence[Demand], inventory: Inventory
) -> Iterator[str]:
    taken = {
        (port["network_id"], value): port
        for port in cloud.each("network", "/ports")
        for value in (port["mac_address"], *(item["ip_address"] for item in port["fixed_ips"]))
    }
    needed: Counter[str] = Counter()
    for demand in demands:
        try:
            for one_of_each_zone in {desired.zone: desired for desired in demand.creating}.values():
                _check_spec(owner, catalog, one_of_each_zone)
            needed += _peak_use(owner, catalog, demand, inventory)
            for desired in demand.creating:
                for wanted in requests.volumes(owner, desired, catalog):
                    yield from retention.objections(inventory, catalog, desired, wanted)
            for desired in (desired for desired in demand.creating if "staticIP" in desired.spec):
                port = requests.port_bodies(owner, desired, catalog)[0]
                for value in (desired.spec["staticIP"], port["mac_address"]):
                    holder = taken.get((port["network_id"], value))
                    if holder and (marks.key_in_description(owner, holder) or ())[:2] != desired.key[:2]:
                        yield f"{value} is taken by the port {holder['name'] or holder['id']}"
        except UnusableSpecError as error:
            yield f"{demand.creating[0].group}: {error}"
    for resource, free in _free(cloud, wants_volumes=bool(needed["volumes"] or needed["GiB of volumes"])):
        if needed[resource] > max(free, 0):
            yield f"the rollout needs {needed[resource]} more {resource}, surge included, and the quota leaves {free}"


def gpu_warnings(cloud: Cloud, catalog: Catalog, desired: Desired) -> Iterator[str]:
    """A cloud may hide a flavor's extra specs, and they name a card only by an alias of the operator's."""
    try:
        flavor = catalog.flavor(desired.spec["openstack"])
        specs = cloud.request("compute", "GET", f"/flavors/{flavor['id']}/os-extra_specs")["extra_specs"]
    except (RefusedError, UnusableSpecError):
        return
    if not any(_OFFERS_A_DEVICE.fullmatch(key) for key in specs):
        yield f"{desired.group} has gpus, but the extra specs of the flavor {flavor['name']} offer no such device."


def _check_spec(owner: Owner, catalog: Catalog, desired: Desired) -> None:
    server = desired.spec["openstack"]
    catalog.check_names(server)
    requests.server_body(owner, desired, catalog, [], {})
    image, flavor = catalog.image(desired.spec["image"]), catalog.flavor(server)
    disk = server["rootVolume"]["sizeGiB"] if "rootVolume" in server else flavor["disk"]
    if image["min_ram"] > flavor["ram"] or 0 < disk < image["min_disk"]:
        raise UnusableSpecError(
            f"the image needs {image['min_ram']} MiB of memory and a disk of {image['min_disk']} GiB"
        )


def _peak_use(owner: Owner, catalog: Catalog, demand: Demand, inventory: Inventory) -> Counter[str]:
    """The extra machines in full, and for each replacement what the new machine needs beyond the old."""
    sample = demand.creating[0]
    volumes = requests.volumes(owner, sample, catalog)
    ports = len(requests.port_bodies(owner, sample, catalog))
    each = _use(
        catalog.flavor(sample.spec["openstack"]), ports, [item.body for item in volumes if not item.is_retained]
    )
    peak = Counter({resource: amount * demand.extra for resource, amount in each.items()})
    for machine in demand.replacing:
        old = inventory.parts.get(machine.key, Parts())
        peak += each - (_use(old.servers[0]["flavor"], len(old.ports), old.volumes) if old.servers else Counter())
    for desired in demand.creating:
        for item in (item for item in volumes if item.is_retained):
            inherited = retention.inherited(inventory, desired, item)
            size = max((volume["size"] for volume in inherited), default=0)
            peak += Counter({"volumes": int(not size), "GiB of volumes": max(item.body["size"] - size, 0)})
    return peak


def _use(flavor: Map, ports: int, volumes: list[Map]) -> Counter[str]:
    disks = {"volumes": len(volumes), "GiB of volumes": sum(volume["size"] for volume in volumes)}
    return Counter({"servers": 1, "cores": flavor["vcpus"], "MiB of memory": flavor["ram"], "ports": ports, **disks})


def _free(cloud: Cloud, wants_volumes: bool) -> Iterator[tuple[str, int]]:
    """What is left of each quota that has a limit."""
    for service in ("compute", *(["block_storage"] if wants_volumes else [])):
        limits = cloud.request(service, "GET", "/limits")["limits"]["absolute"]
        yield from (
            (name, limits[most] - limits[used]) for name, (most, used) in _LIMITS[service].items() if limits[most] >= 0
        )
    try:
        ports = cloud.request("network", "GET", f"/quotas/{cloud.project}/details")["quota"]["port"]
    except RefusedError:
        return  # not every cloud shows this to a member
    if ports["limit"] >= 0:
        yield "ports", ports["limit"] - ports["used"] - ports["reserved"]
