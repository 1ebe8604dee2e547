"""The settings of an OpenStackCluster that its webhook lets nobody change."""

from collections.abc import Iterator

from nodemill.common.trees import KeyPath, Map, lookup, parse_key

# For each, its place in v1beta1 and in v1beta2. The network and its subnets have a rule of their own.
_FIXED = {
    "disableExternalNetwork": "enableExternalNetwork",
    "externalNetwork": "externalNetwork",
    "managedSubnets[0].cidr": "managedSubnets[0].cidr",
    "apiServerLoadBalancer.enabled": "apiServer.managedLoadBalancer.enabled",
    "apiServerLoadBalancer.provider": "apiServer.managedLoadBalancer.provider",
    "disableAPIServerFloatingIP": "apiServer.enableFloatingIP",
}
# Whether these may be set later depends on the cluster's status, which only the server has.
_FIXED_ONCE_SET = {
    "apiServerFloatingIP": "apiServer.floatingIP",
    "apiServerFixedIP": "apiServer.fixedIP",
    "apiServerPort": "apiServer.port",
}


def fixed_settings_changed(before: Map, after: Map, api_version: str) -> Iterator[KeyPath]:
    if api_version not in ("v1beta1", "v1beta2"):
        return
    for older, newer in (_FIXED | _FIXED_ONCE_SET).items():
        path = parse_key(older if api_version == "v1beta1" else newer)
        was, now = lookup(before, path), lookup(after, path)
        if was != now and (was is not None or older in _FIXED):
            yield path
    for path in (("network",), ("subnets", 0)):
        was, now = lookup(before, path) or {}, lookup(after, path) or {}
        if was != now and not ("filter" in was and "id" in now):  # which may be the ID of what the filter found
            yield path
    if "managedSecurityGroups" in before and "managedSecurityGroups" not in after:
        yield ("managedSecurityGroups",)
