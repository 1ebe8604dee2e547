"""Ports, and the selectors for networks, subnets and security groups, from any spelling to v1beta1's."""

import re

from nodemill.common.assets import TABLES
from nodemill.common.checksums import canonical_json
from nodemill.common.merging import compact, prune, sorted_set
from nodemill.common.trees import KeyPath, Map
from nodemill.groups.findings import Draft

_TAG_FIELDS = TABLES["selectors"]["tagFields"]
CURRENT_SPELLINGS = {older: current for current, older in TABLES["selectors"]["olderSpellings"].items()}
_UUID = r"(?i)[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}"


def checked_id(draft: Draft, key: KeyPath, given: str) -> str:
    """Warns of an ID that is no UUID. It is not an error, because example values hold placeholders."""
    if given and not re.fullmatch(_UUID, given):
        draft.warn("not-a-uuid", key)
    return given


def tag_list(tags: list[str] | str | None) -> list[str]:
    if isinstance(tags, str):
        tags = [tag for part in tags.split(",") if (tag := part.strip(" "))]
    return sorted_set(tags)


def selector(draft: Draft, key: KeyPath, given: Map | None) -> Map:
    """`{id}` or `{filter}`; empty if nothing is selected."""
    fields: Map = {}
    while given:
        fields |= {CURRENT_SPELLINGS.get(name, name): given[name] for name in sorted(given) if name != "filter"}
        given = given.get("filter")
    if "id" in fields:
        if len(fields) > 1:
            draft.warn("unused-key", key, when="beside an ID, which alone decides")
        return {"id": checked_id(draft, key, fields["id"])}
    fields |= {name: tag_list(fields[name]) for name in _TAG_FIELDS if name in fields}
    return compact({"filter": compact(fields)})


def selectors(draft: Draft, key: KeyPath, given: list[Map] | None) -> list[Map]:
    """Security groups are a set, so they get one order."""
    found = (selector(draft, (*key, index), item) for index, item in enumerate(given or ()))
    by_json = {canonical_json(item): item for item in found if item}
    return [by_json[text] for text in sorted(by_json)]


def machine_ports(draft: Draft) -> list[Map]:
    """The machine's ports: first those made from `networks`, then those listed under `ports`."""
    networking = prune(draft.settings.get("machineNetworking", {}))
    ports = []
    for index, network in enumerate(networking.get("networks", ())):
        ports += _ports_of_network(draft, ("machineNetworking", "networks", index), network)
    for index, port in enumerate(networking.get("ports", ())):
        ports.append(_port(draft, ("machineNetworking", "ports", index), port))
    return ports


def count_network_ports(settings: Map) -> int:
    """How many of the machine's ports come from `networks`."""
    networks = settings.get("machineNetworking", {}).get("networks", ())
    return sum(len(network.get("subnets") or ()) or 1 for network in networks)


def _ports_of_network(draft: Draft, key: KeyPath, network: Map) -> list[Map]:
    def spelled_anew(legacy: Map) -> Map:
        return compact({"id": legacy.get("uuid"), "filter": legacy.get("filter")})

    ports = []
    for subnet in network.get("subnets", [{}]):
        address = compact({"subnet": spelled_anew(subnet), "ipAddress": network.get("fixedIP")})
        ports.append(_port(draft, key, {"network": spelled_anew(network), "fixedIPs": [address] if address else []}))
    return ports


def _port(draft: Draft, key: KeyPath, given: Map) -> Map:
    addresses = [
        compact({**address, "subnet": selector(draft, (*key, "fixedIPs", index, "subnet"), address.get("subnet"))})
        for index, address in enumerate(given.get("fixedIPs", ()))
    ]
    port = given | {
        "network": selector(draft, (*key, "network"), given.get("network")),
        "fixedIPs": addresses,
        "securityGroups": selectors(draft, (*key, "securityGroups"), given.get("securityGroups")),
        "tags": tag_list(given.get("tags")),
    }
    if port["securityGroups"] and port.get("disablePortSecurity"):
        draft.refuse("openPort", key)
    return compact(port)
