"""Servers that Nova or Neutron will not create. Cluster API accepts their templates, and fails at each machine."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from nodemill.builders.kubeadm.node_setup import node_setup
from nodemill.checks.machines import SPEC
from nodemill.common.memo import shared
from nodemill.common.trees import KeyPath, lookup, matching_paths
from nodemill.groups.findings import Draft
from nodemill.groups.lifecycle import must_surge
from nodemill.groups.model import NodeGroup, NodeSetupInputs

_MOST_USER_DATA = 65535 * 3 // 4  # Nova counts it in base64
_MOST_METADATA = 128  # the default quota
_INDENT = 6  # of each line of a file, in Cluster API's cloud-init data
# What joining adds: kubeadm's configuration, and for a control plane also the cluster's certificates and keys.
_OF_A_WORKER, _OF_A_CONTROL_PLANE = 900, 13_700
_ADDRESSES = [
    ("machineNetworking", *key.split("."))
    for key in ("ports.*.fixedIPs.*.ipAddress", "ports.*.macAddress", "networks.*.fixedIP")
]


def check(draft: Draft, group: NodeGroup) -> None:
    if group.driver not in ("clusterapi", "openstack"):
        return
    if len(draft.settings.get("machineMetadata", ())) > _MOST_METADATA:
        draft.warn("many-metadata", ("machineMetadata",))
    if (size := user_data_size(draft.release.node_setup, group)) > _MOST_USER_DATA:
        is_ours = _size_of_setup(draft.release.node_setup) > size // 2
        path = ("trustedCAs",) if is_ours and "trustedCAs" in draft.release.settings else draft.origin(SPEC)
        draft.findings.warn("large-user-data", path, draft.path, size=-(-size // 1024))


def user_data_size(setup: NodeSetupInputs, group: NodeGroup) -> int:
    """An estimate in bytes, without the files that come from Secrets."""
    inputs = group.bootstrap.content
    if group.is_control_plane:
        return _OF_A_CONTROL_PLANE + _size(inputs)
    size = _size_of_setup(setup) + _size_of_spec(inputs.get(SPEC[0])) + _size(inputs.get("sshAuthorizedKeys"))
    if group.has_vnodes and size > _MOST_USER_DATA:
        import gzip  # as our driver does then

        from nodemill.builders.vnodes.cloud_init import cloud_config
        from nodemill.objects.cloud_config import user_data

        size = len(gzip.compress(user_data(cloud_config(inputs, node_setup(setup))).encode(), mtime=0))
    return _OF_A_WORKER + size


@shared
def _size_of_setup(setup: NodeSetupInputs) -> int:
    return _size(list(node_setup(setup)))


def _size(tree: Any) -> int:
    if isinstance(tree, dict):
        return sum(len(key) + _size(value) for key, value in tree.items())
    if isinstance(tree, list):
        return sum(map(_size, tree))
    return 0 if tree is None else len(text := str(tree).encode()) + _INDENT * (1 + text.count(b"\n"))


_size_of_spec = shared(_size)


def check_addresses(resolved: Sequence[tuple[Draft, NodeGroup]]) -> None:
    """A template has one address for all of its machines. For VNodes that is an error."""
    uses: dict[tuple[str, str], list[tuple[Draft, KeyPath, NodeGroup]]] = defaultdict(list)
    for draft, group in resolved:
        for key in matching_paths(draft.settings, _ADDRESSES if "machineNetworking" in draft.settings else ()):
            if (address := lookup(draft.settings, key)) and group.size.maximum:
                port = {**lookup(draft.settings, key[:3]), "description": None, "tags": None}  # names its network
                uses[address, repr(port)].append((draft, key, group))
    for users in uses.values():
        machines = sum(group.size.maximum for _, _, group in users)
        for draft, key, group in users:
            if machines > 1:
                draft.warn("shared-address", key, machines=f"{machines} machines")
            elif must_surge(group):
                draft.warn("shared-address", key, machines="a machine and its successor")
