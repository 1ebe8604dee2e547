"""The spec of the OpenStackCluster, in v1beta1 form. Its webhook lets little of it change, so it is a stored format."""

from collections.abc import Sequence

from nodemill.builders.cluster.networks import check_api_addresses, check_networks
from nodemill.builders.openstack.ports import checked_id, selector
from nodemill.builders.openstack.resolve import CLOUD_NAME
from nodemill.common.assets import chart_data
from nodemill.common.merging import compact, prune
from nodemill.common.text import as_text
from nodemill.common.trees import KeyPath, Map, lookup
from nodemill.groups.findings import Draft, Findings
from nodemill.groups.model import NodeGroup, ReleaseSettings
from nodemill.objects.kubeadm import INIT, JOIN
from nodemill.objects.metadata import KEPT

RULES = ("controlPlaneNodesSecurityGroupRules", "workerNodesSecurityGroupRules")

_NETWORKING = ("clusterNetworking",)
_INTERNAL = (*_NETWORKING, "internalNetwork")
_KUBEADM_PORT = 6443
_REMOTES = {"remoteGroupID", "remoteIPPrefix", "remoteManagedGroups"}


def infrastructure(release: ReleaseSettings, control_plane: NodeGroup, findings: Findings) -> Map:
    draft = Draft(release.cluster, (), release.settings, release, findings)
    if release.settings["apiVersions"]["openstack"] == "v1alpha6":
        findings.refuse("clusterNeedsV1beta1", ("apiVersions", "openstack"))
    for key in sorted(KEPT.keys() & release.settings.get("clusterAnnotations", {}).keys()):
        findings.refuse("keptAnnotation", ("clusterAnnotations", key), key)
    spec = {
        "identityRef": {"name": release.credentials_secret, "cloudName": CLOUD_NAME},
        **_networks(draft),
        "managedSecurityGroups": _security_groups(draft),
        **_api_server(draft),
        **_zones(draft, control_plane.settings),
    }
    check_networks(release, findings, creates_network="managedSubnets" in spec)
    check_api_addresses(release, findings)
    _warn_of_closed_port(draft, control_plane.bootstrap.content)
    return compact(spec)


def _networks(draft: Draft) -> Map:
    given = draft.settings["clusterNetworking"]
    internal = prune(given["internalNetwork"])
    external = checked_id(draft, (*_NETWORKING, "externalNetworkId"), as_text(given.get("externalNetworkId")))
    network, subnet = (
        selector(draft, (*_INTERNAL, key), internal.get(key)) for key in ("networkFilter", "subnetFilter")
    )
    spec = {
        "disableExternalNetwork": given["disableExternalNetwork"] or None,
        "externalNetwork": compact({"id": external}),
    }
    if network or subnet:
        unused = [(*_INTERNAL, "nodeCidr"), (*_INTERNAL, "dnsNameservers"), (*_NETWORKING, "dnsNameservers")]
        _warn_of_unused(draft, unused, "on a network that exists already")
        return {**spec, "network": network, "subnets": [subnet] if subnet else []}
    servers = internal.get("dnsNameservers") or given.get("dnsNameservers")
    return {**spec, "managedSubnets": [compact({"cidr": internal["nodeCidr"], "dnsNameservers": servers})]}


def _security_groups(draft: Draft) -> Map | None:
    given = draft.settings["clusterNetworking"]
    if not given["manageSecurityGroups"]:
        _warn_of_unused(draft, [(*_NETWORKING, key) for key in RULES], "with manageSecurityGroups: false")
        return None
    rules = {key: [compact(rule) for rule in given.get(key, ())] for key in RULES}
    for key in RULES:
        for index, rule in enumerate(rules[key]):
            if len(_REMOTES & rule.keys()) > 1:
                draft.findings.refuse("twoRemotes", (*_NETWORKING, key, index), rule["name"])
    if draft.settings["apiServer"].get("loadBalancerProvider") == "ovn":
        # Neutron refuses a rule twice, whatever it is called.
        listed = [_unnamed(rule) for rule in rules[RULES[1]]]
        needed = chart_data("files/cluster.yaml")["ovnRules"]
        rules[RULES[1]] += [rule for rule in needed if _unnamed(rule) not in listed]
    return compact({"allowAllInClusterTraffic": given["allowAllInClusterTraffic"], **rules})


def _unnamed(rule: Map) -> Map:
    return {field: value for field, value in rule.items() if field not in ("name", "description")}


def _api_server(draft: Draft) -> Map:
    given, endpoint = draft.settings["apiServer"], draft.settings.get("controlPlaneEndpoint")
    has_balancer, floats = given["enableLoadBalancer"], given["associateFloatingIP"]
    if not (has_balancer or floats or given.get("fixedIP") or endpoint):
        if draft.findings.rejected.isdisjoint({("apiServer",), ("controlPlaneEndpoint",)}):
            draft.findings.refuse("unreachableAPIServer", ("apiServer", "enableLoadBalancer"))
    elif floats and draft.settings["clusterNetworking"]["disableExternalNetwork"]:
        draft.findings.refuse("floatingWithoutNetwork", (*_NETWORKING, "disableExternalNetwork"))
    if not has_balancer:
        _warn_of_unused(draft, [("apiServer", "allowedCIDRs")], "without a load balancer")
    if not floats:
        _warn_of_unused(draft, [("apiServer", "floatingIP")], "with associateFloatingIP: false")
    balancer = {
        "enabled": True,
        "provider": given.get("loadBalancerProvider"),
        "allowedCIDRs": list(dict.fromkeys(given.get("allowedCIDRs", ()))),
    }
    return {
        "controlPlaneEndpoint": endpoint,
        "apiServerLoadBalancer": compact(balancer) if has_balancer else None,
        "disableAPIServerFloatingIP": not floats,
        "apiServerFloatingIP": given.get("floatingIP"),
        "apiServerFixedIP": given.get("fixedIP"),
        "apiServerPort": given["port"],
    }


def _warn_of_closed_port(draft: Draft, config: Map) -> None:
    port = draft.settings["apiServer"]["port"]
    endpoints = ((INIT, "localAPIEndpoint"), (JOIN, "controlPlane", "localAPIEndpoint"))
    bound = {lookup(config, (*endpoint, "bindPort"), _KUBEADM_PORT) for endpoint in endpoints}
    if bound != {port} and not draft.settings.get("controlPlaneEndpoint"):
        draft.findings.warn("closed-port", ("apiServer", "port"), port=port)


def _zones(draft: Draft, control_plane: Map) -> Map:
    if control_plane["omitFailureDomain"]:
        _warn_of_unused(draft, [("controlPlane", "failureDomains")], "unless omitFailureDomain is false")
        return {"controlPlaneOmitAvailabilityZone": True}
    return {"controlPlaneAvailabilityZones": control_plane.get("failureDomains")}


def _warn_of_unused(draft: Draft, paths: Sequence[KeyPath], when: str) -> None:
    for path in paths:
        if lookup(draft.findings.values.data, path):
            draft.findings.warn("unused-key", path, when=when)
