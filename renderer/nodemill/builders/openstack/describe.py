"""An OpenStack machine spec as values."""

from typing import Any

from nodemill.builders.openstack.ports import CURRENT_SPELLINGS, tag_list
from nodemill.builders.openstack.resolve import CLOUD_NAME
from nodemill.common.assets import TABLES
from nodemill.common.checksums import canonical_json
from nodemill.common.merging import compact, prune
from nodemill.common.trees import Map, lookup
from nodemill.objects import kinds
from nodemill.values.schema import copied_keys


def describe_machine(given: Map) -> Map:
    spec = prune(given)
    identity = {"cloudName": spec.pop("cloudName", None), **spec.pop("identityRef", {}), "kind": None}
    flavor = spec.pop("flavor", None)
    image = _image(spec.pop("image", {}), spec.pop("imageUUID", None))
    server_group = compact({"id": spec.pop("serverGroupID", None), **spec.pop("serverGroup", {})})
    metadata = spec.pop("serverMetadata", {})
    ports = [port for network in spec.pop("networks", ()) for port in _network_ports(network)] + spec.pop("ports", [])
    own_keys = {
        "cloudCredentialsSecretName": identity.pop("name", None),
        "machineFlavor": lookup(flavor, ("filter", "name")) if isinstance(flavor, dict) else flavor,
        "machineImageId": image.pop("id", None),
        "machineImage": image.pop("filter")["name"] if image.get("filter", {}).keys() == {"name"} else None,
        **_take_copied(spec),
        "machineConfigDrive": spec.pop("configDrive", None) or None,
        "machineRootVolume": _root_volume(spec.pop("rootVolume", {})),
        "additionalBlockDevices": {
            item["name"]: _block_device(item) for item in spec.pop("additionalBlockDevices", ())
        },
        "machineNetworking": compact({"ports": [_port(port) for port in ports]}),
        "serverGroupId": server_group.pop("id", None),
        "machineMetadata": metadata
        if isinstance(metadata, dict)
        else {item["key"]: item.get("value", "") for item in metadata},
    }
    rest = spec | {
        "identityRef": compact({**identity, "cloudName": None} if identity["cloudName"] == CLOUD_NAME else identity),
        "flavorID": lookup(flavor, ("id",), spec.get("flavorID")),
        "image": image,
        "serverGroup": server_group,
        "securityGroups": _selectors(spec.get("securityGroups", [])),
        "tags": tag_list(spec.get("tags")),
        "trunk": spec.get("trunk") or None,
    }
    return compact({**own_keys, "machineSpec": compact(rest)})


def _take_copied(spec: Map) -> Map:
    """Takes out the fields that the schema says are a key's value, unchanged."""
    copied = copied_keys(kinds.OPENSTACK_MACHINE_TEMPLATE.name)
    return {key: spec.pop(str(path[-1])) for key, paths in copied.items() for path in paths if path[-1] in spec}


def _image(image: Map | str, uuid: str | None) -> Map:
    if uuid:
        return {"id": uuid}
    return {"filter": {"name": image}} if isinstance(image, str) else image


def _root_volume(volume: Map) -> Map:
    size = volume.get("sizeGiB", volume.get("diskSize"))
    return compact({"diskSize": size, **_volume(volume, may_lack_zone="sizeGiB" in volume)})  # not in v1alpha6


def _block_device(device: Map) -> Map:
    storage = device.get("storage", {})
    return compact(
        {
            "size": device.get("sizeGiB"),
            "retain": device.get("retain"),
            "type": storage.get("type"),
            **_volume(storage.get("volume", {}), may_lack_zone=storage.get("type") == "Volume"),
        }
    )


def _volume(volume: Map, may_lack_zone: bool) -> Map:
    zone = volume.get("availabilityZone", False if may_lack_zone else None)
    return {
        "volumeType": volume.get("type", volume.get("volumeType")),
        "availabilityZone": zone.get("name") if isinstance(zone, dict) else zone,
    }


def _network_ports(network: Map) -> list[Map]:
    addresses = [
        compact({"subnet": subnet, "ipAddress": network.get("fixedIP")}) for subnet in network.get("subnets", [{}])
    ]
    selector = {key: network[key] for key in ("uuid", "filter") if key in network}
    return [{"network": selector, "fixedIPs": [address] if address else []} for address in addresses]


def _port(given: Map) -> Map:
    port = dict(given)
    is_secured = port.pop("enablePortSecurity", None)
    profile = dict(port.get("profile", {}))
    for flag, entries in TABLES["bindingProfiles"].items():
        if entries.items() <= profile.items():
            profile = {key: value for key, value in profile.items() if key not in entries} | {flag: True}
    converted = {
        "network": _selector(port.get("network", {})),
        "fixedIPs": [
            compact({**item, "subnet": _selector(item.get("subnet", {}))}) for item in port.get("fixedIPs", ())
        ],
        "securityGroups": _selectors(port.pop("securityGroupFilters", []) + port.get("securityGroups", [])),
        "hostID": port.pop("hostId", port.get("hostID")),
        "disablePortSecurity": port.get("disablePortSecurity") if is_secured is None else not is_secured,
        "profile": profile,
        "tags": tag_list(port.get("tags")),
    }
    return compact(port | converted)


def _selectors(given: list[Any]) -> list[Map]:
    return sorted((_selector(item if isinstance(item, dict) else {"id": item}) for item in given), key=canonical_json)


def _selector(given: Map) -> Map:
    """A selector with its filter's fields at the top level, which is how people write it."""
    fields = {CURRENT_SPELLINGS.get(name, name): value for name, value in (given | given.get("filter", {})).items()}
    if found := fields.get("id") or fields.get("uuid"):
        return {"id": found}
    tags = {name: tag_list(fields.get(name)) for name in TABLES["selectors"]["tagFields"]}
    return compact(fields | tags | {"filter": None})
