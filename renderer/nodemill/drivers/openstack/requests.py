"""A machine's spec as the bodies of the requests that create its ports, its volumes and its server."""

import base64
import gzip
from typing import NamedTuple

from nodemill.common.merging import compact
from nodemill.common.trees import Map
from nodemill.drivers.openstack import marks
from nodemill.drivers.openstack.catalog import Catalog, UnusableSpecError
from nodemill.objects.vnodes import binding_profile
from nodemill.rollout.machine import Owner
from nodemill.rollout.target import Desired

ROOT = ".root"  # no block device's name starts with a dot

_MOST_USER_DATA = 65535  # in base64


class Volume(NamedTuple):
    disk: str
    is_retained: bool
    body: Map


def port_bodies(owner: Owner, desired: Desired, catalog: Catalog) -> list[Map]:
    server = desired.spec["openstack"]
    bodies = []
    for index, port in enumerate(server.get("ports", [{}])):
        network = catalog.network(port)
        subnets = [
            catalog.selected("subnets", item["subnet"], network_id=network["id"])
            for item in port.get("fixedIPs", ())
            if item
        ]
        addresses = [{"subnet_id": subnet["id"]} for subnet in subnets]
        mac = None
        if index == 0 and (static_ip := desired.spec.get("staticIP")):
            own = {"subnet_id": catalog.subnet_holding(network, static_ip)["id"]}
            addresses = [{**own, "ip_address": static_ip}, *(item for item in addresses if item != own)]
            mac = desired.spec["devices"]["interfaces"][0]["macAddress"]
        is_open = port.get("disablePortSecurity")
        groups = [] if is_open else port.get("securityGroups", server.get("securityGroups", ()))
        body = {
            **{item["key"]: item["value"] for item in port.get("valueSpecs", ())},
            "name": f"{desired.name}-{port.get('nameSuffix', index)}",
            "description": marks.description(owner, desired.key, port.get("description", "")),
            "network_id": network["id"],
            "fixed_ips": addresses,
            "mac_address": mac,
            "security_groups": [catalog.selected("security-groups", selector)["id"] for selector in groups],
            "port_security_enabled": None if is_open is None else not is_open,
            "admin_state_up": port.get("adminStateUp"),
            "allowed_address_pairs": [
                compact({"ip_address": pair["ipAddress"], "mac_address": pair.get("macAddress")})
                for pair in port.get("allowedAddressPairs", ())
            ],
            "propagate_uplink_status": port.get("propagateUplinkStatus"),
            "binding:vnic_type": port.get("vnicType"),
            "binding:host_id": port.get("hostID"),
            "binding:profile": binding_profile(port),
        }
        if port.get("trunk", server.get("trunk")):
            raise UnusableSpecError(
                "the openstack driver makes no trunk ports; remove trunk, or use the driver clusterapi"
            )
        bodies.append(compact(body))
    return bodies


def volumes(owner: Owner, desired: Desired, catalog: Catalog) -> list[Volume]:
    server = desired.spec["openstack"]

    def volume(disk: str, size: int, given: Map, is_retained: bool = False, **more: str) -> Volume:
        zone = given.get("availabilityZone")
        body = {
            "name": f"{desired.group}-{desired.slot}-{disk}" if is_retained else f"{desired.name}-{disk.lstrip('.')}",
            "size": size,
            "volume_type": given.get("type"),
            "availability_zone": zone.get("name", server.get("availabilityZone")) if zone else None,
            "metadata": marks.metadata(
                owner, desired, id=marks.PENDING, disk=disk, retained="true" if is_retained else ""
            ),
        }
        return Volume(disk, is_retained, compact(body | more))

    found = []
    if root := server.get("rootVolume"):
        found.append(volume(ROOT, root["sizeGiB"], root, imageRef=catalog.image(desired.spec["image"])["id"]))
    for device in server.get("additionalBlockDevices", ()):
        if device["storage"]["type"] == "Volume":
            given = device["storage"].get("volume", {})
            found.append(volume(device["name"], device["sizeGiB"], given, device.get("retain", False)))
    return found


def server_body(
    owner: Owner, desired: Desired, catalog: Catalog, port_ids: list[str], volume_ids: dict[str, str]
) -> Map:
    given = desired.spec["openstack"]
    image = catalog.image(desired.spec["image"])["id"]
    # Volumes outlive the server, and we delete them ourselves: Nova would leave them after a failed build.
    from_volume = {"source_type": "volume", "destination_type": "volume", "delete_on_termination": False}
    from_image = {"source_type": "image", "destination_type": "local", "delete_on_termination": True, "uuid": image}
    devices = [{**({**from_volume, "uuid": volume_ids[ROOT]} if ROOT in volume_ids else from_image), "boot_index": 0}]
    for device in given.get("additionalBlockDevices", ()):
        local = {"source_type": "blank", "destination_type": "local", "volume_size": device["sizeGiB"]}
        source = {**from_volume, "uuid": volume_ids[device["name"]]} if device["name"] in volume_ids else local
        devices.append({**source, "boot_index": -1, "tag": device["name"]})
    server = {
        "name": desired.name,
        "flavorRef": catalog.flavor(given)["id"],
        "imageRef": None if ROOT in volume_ids else image,
        "block_device_mapping_v2": devices,
        "networks": [{"port": port_id} for port_id in port_ids],
        "key_name": given.get("sshKeyName"),
        "availability_zone": given.get("availabilityZone"),
        "config_drive": given.get("configDrive"),
        "user_data": _user_data(desired),
        "tags": [*given.get("tags", ()), marks.owner_tag(owner)],
        "metadata": {item["key"]: item["value"] for item in given.get("serverMetadata", ())}
        | marks.server_metadata(owner, desired),
    }
    hints = {
        item["name"]: item["value"][item["value"]["type"].lower()]
        for item in given.get("schedulerHintAdditionalProperties", ())
    }
    if "serverGroup" in given:
        hints["group"] = catalog.server_group(given["serverGroup"])["id"]
    return compact({"server": compact(server), "os:scheduler_hints": hints})


def _user_data(desired: Desired) -> str:
    """Compressed only if it has to be, which cloud-init recognises."""
    plain = desired.user_data.encode()
    for content in (plain, gzip.compress(plain, mtime=0)):
        if len(encoded := base64.b64encode(content)) <= _MOST_USER_DATA:
            return encoded.decode()
    raise UnusableSpecError("the cloud-init data is over Nova's limit of 48 KiB, even compressed; write fewer files")
