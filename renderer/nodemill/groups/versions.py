"""Refuses what the chosen API versions cannot express, so that no conversion drops a field."""

from nodemill.common.assets import TABLES
from nodemill.common.trees import KeyPath, Map, lookup
from nodemill.groups.findings import Draft
from nodemill.groups.labels import KUBELET_ARGS, kubelet_args
from nodemill.groups.ports import count_network_ports

_LONGEST_V1BETA2_ARG = 1024


def check_machine(draft: Draft, spec: Map) -> None:
    api_version = draft.site.settings["apiVersions"]["openstack"]

    def refuse(key: KeyPath, what: str) -> None:
        draft.refuse("unconvertible", key, what, f"OpenStack {api_version}")

    if api_version == "v1alpha6":
        for key, path in TABLES["missingInV1alpha6"].items():
            if lookup(spec, path):
                refuse(tuple(key.split(".")), key)
        for index, port in enumerate(spec.get("ports", [])[count_network_ports(draft.settings) :]):
            if "propagateUplinkStatus" in port:
                refuse(("machineNetworking", "ports", index), "a port with propagateUplinkStatus")
            if any("subnet" not in address for address in port.get("fixedIPs", ())):
                refuse(("machineNetworking", "ports", index), "a fixed IP without a subnet")
    elif api_version == "v1beta2":
        for item in spec.get("serverMetadata", ()):
            if not item["value"]:
                refuse(("machineMetadata", item["key"]), "an empty value in machineMetadata")


def check_bootstrap(draft: Draft, inputs: Map) -> None:
    def refuse(key: KeyPath, what: str) -> None:
        draft.refuse("unconvertible", key, what, "Cluster API v1beta2")

    if draft.site.settings["apiVersions"]["clusterAPI"] != "v1beta2":
        return
    if "useExperimentalRetryJoin" in inputs.get("kubeadmConfigSpec", ()):
        refuse(("kubeadmConfigSpec", "useExperimentalRetryJoin"), "useExperimentalRetryJoin")
    for flag, value in kubelet_args(inputs).items():
        if len(value.encode()) > _LONGEST_V1BETA2_ARG:
            key = ("nodeLabels",) if flag == "node-labels" else (*KUBELET_ARGS, flag)
            refuse(key, f"over {_LONGEST_V1BETA2_ARG} bytes in the kubelet's --{flag}")
