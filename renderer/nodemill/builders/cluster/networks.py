"""Refuses ranges of addresses that are malformed or that overlap."""

from collections.abc import Iterator
from ipaddress import ip_network
from itertools import combinations

from nodemill.common.trees import KeyPath, format_key, lookup
from nodemill.groups.addresses import is_address
from nodemill.groups.findings import Findings
from nodemill.groups.model import ReleaseSettings

_NODE_CIDR = ("clusterNetworking", "internalNetwork", "nodeCidr")


def check_networks(release: ReleaseSettings, findings: Findings, creates_network: bool) -> None:
    networks = {}
    for path in _paths(release, creates_network):
        if _is_network(text := lookup(release.settings, path)):
            networks[path] = ip_network(text, strict=False)
        else:
            findings.refuse("badNetwork", path, format_key(path), text)
    for one, other in combinations(networks, 2):
        if networks[one].version == networks[other].version and networks[one].overlaps(networks[other]):
            named = (f"{format_key(path)} ({lookup(release.settings, path)})" for path in (one, other))
            is_given = lookup(findings.values.data, other) is not None
            findings.refuse("networkOverlap", other if is_given else one, *named)


def check_api_addresses(release: ReleaseSettings, findings: Findings) -> None:
    """CAPO drops an allowed range that it cannot read, and so a typo would lock its users out."""
    given = release.settings["apiServer"]
    allowed = (("allowedCIDRs", index) for index in range(len(given.get("allowedCIDRs", ()))))
    for key in (("floatingIP",), ("fixedIP",), *allowed):
        if (text := lookup(given, key)) and not _is_network(text):
            findings.refuse("badNetwork", ("apiServer", *key), format_key(("apiServer", *key)), text)


def _is_network(text: str) -> bool:
    address, _, length = text.partition("/")
    return is_address(address) and int(length or 0) <= (128 if ":" in address else 32)


def _paths(release: ReleaseSettings, creates_network: bool) -> Iterator[KeyPath]:
    for purpose in ("pods", "services"):
        blocks = ("kubeNetwork", purpose, "cidrBlocks")
        yield from ((*blocks, index) for index in range(len(lookup(release.settings, blocks))))
    if creates_network:
        yield _NODE_CIDR
