"""Refuses what the chosen API versions cannot express, so that no conversion drops a field."""

from nodemill.builders.openstack.ports import count_network_ports
from nodemill.common.assets import KEYS
from nodemill.common.trees import KeyPath, Map, lookup
from nodemill.groups.findings import Draft


def check_machine(draft: Draft, spec: Map) -> None:
    api_version = draft.release.settings["apiVersions"]["openstack"]

    def refuse(key: KeyPath, what: str) -> None:
        draft.refuse("unconvertible", key, what, f"OpenStack {api_version}")

    if api_version == "v1alpha6":
        for key, path in KEYS["missingInV1alpha6"].items():
            if lookup(spec, path):
                refuse(tuple(key.split(".")), key)
        if "rootVolume" in spec and "availabilityZone" not in spec["rootVolume"]:
            refuse(("machineRootVolume", "availabilityZone"), "a root volume without a zone")
        for index, port in enumerate(spec.get("ports", [])[count_network_ports(draft.settings) :]):
            if "propagateUplinkStatus" in port:
                refuse(("machineNetworking", "ports", index), "a port with propagateUplinkStatus")
            if any("subnet" not in address for address in port.get("fixedIPs", ())):
                refuse(("machineNetworking", "ports", index), "a fixed IP without a subnet")
    elif api_version == "v1beta2":
        for item in spec.get("serverMetadata", ()):
            if not item["value"]:
                refuse(("machineMetadata", item["key"]), "an empty value in machineMetadata")
