"""OpenStackMachineTemplate: a group's v1beta1 machine spec, written in the chosen version."""

from nodemill.builders.metadata import template_metadata
from nodemill.builders.openstack.ports import count_network_ports
from nodemill.common.assets import TABLES
from nodemill.common.merging import compact
from nodemill.common.trees import Map, lookup
from nodemill.groups.model import NodeGroup, ReleaseSettings
from nodemill.objects import kinds
from nodemill.objects.manifest import Manifest
from nodemill.objects.vnodes import binding_profile


def machine_template(release: ReleaseSettings, group: NodeGroup) -> Manifest:
    version = release.settings["apiVersions"]["openstack"]
    spec = group.machine.content
    if version == "v1alpha6":
        spec = _to_v1alpha6(spec, count_network_ports(group.settings))
    elif version == "v1beta2":
        spec = _to_v1beta2(spec)
    return {
        "apiVersion": f"{kinds.OPENSTACK_MACHINE_TEMPLATE.group}/{version}",
        "kind": kinds.OPENSTACK_MACHINE_TEMPLATE.name,
        "metadata": template_metadata(release, group, group.machine),
        "spec": {"template": {"spec": spec}},
    }


def _to_v1beta2(spec: Map) -> Map:
    flavor = {"id": spec["flavorID"]} if "flavorID" in spec else {"filter": {"name": spec["flavor"]}}
    ports = [
        compact({**port, "disablePortSecurity": None, "enablePortSecurity": not port["disablePortSecurity"]})
        if "disablePortSecurity" in port
        else port
        for port in spec.get("ports", ())
    ]
    return compact({**spec, "flavor": flavor, "flavorID": None, "ports": ports})


def _to_v1alpha6(spec: Map, network_ports: int) -> Map:
    ports = spec.get("ports", [])
    root_volume = {
        "diskSize": lookup(spec, ("rootVolume", "sizeGiB")),
        "volumeType": lookup(spec, ("rootVolume", "type")),
        "availabilityZone": lookup(spec, ("rootVolume", "availabilityZone", "name")),
    }
    converted = {
        "identityRef": {"kind": "Secret", "name": spec["identityRef"]["name"]},
        "cloudName": spec["identityRef"]["cloudName"],
        "image": lookup(spec, ("image", "filter", "name")),
        "imageUUID": lookup(spec, ("image", "id")),
        "rootVolume": compact(root_volume),
        "networks": [_v1alpha6_network(port) for port in ports[:network_ports]],
        "ports": [_v1alpha6_port(port) for port in ports[network_ports:]],
        "securityGroups": [_uuid_or_filter(selector) for selector in spec.get("securityGroups", ())],
        "serverGroup": None,
        "serverGroupID": lookup(spec, ("serverGroup", "id")),
        "serverMetadata": {item["key"]: item["value"] for item in spec.get("serverMetadata", ())},
    }
    return compact(spec | converted)


def _v1alpha6_network(port: Map) -> Map:
    address = lookup(port, ("fixedIPs", 0), {})
    subnets = [_uuid_or_filter(address["subnet"])] if "subnet" in address else []
    return compact(
        {**_uuid_or_filter(port.get("network", {})), "fixedIP": address.get("ipAddress"), "subnets": subnets}
    )


def _v1alpha6_port(port: Map) -> Map:
    converted = {
        "network": _flat_filter(port.get("network", {})),
        "fixedIPs": [{**address, "subnet": _flat_filter(address["subnet"])} for address in port.get("fixedIPs", ())],
        "hostID": None,
        "hostId": port.get("hostID"),
        "profile": binding_profile(port),
        "securityGroups": None,
        "securityGroupFilters": [_uuid_or_filter(selector) for selector in port.get("securityGroups", ())],
    }
    return compact(port | converted)


def _uuid_or_filter(selector: Map) -> Map:
    return {"uuid": selector["id"]} if "id" in selector else compact({"filter": _flat_filter(selector)})


def _flat_filter(selector: Map) -> Map:
    older = TABLES["selectors"]["olderSpellings"]
    fields = selector.get("filter", selector)
    return {
        older.get(name, name): ",".join(value) if isinstance(value, list) else value for name, value in fields.items()
    }
