"""A Cluster, its OpenStackCluster and its autoscaler as values."""

from nodemill.builders.cluster.autoscaler import POD_KEYS
from nodemill.builders.cluster.resolve import RULES
from nodemill.common.assets import chart_data
from nodemill.common.merging import compact
from nodemill.common.trees import Map, lookup
from nodemill.objects.kinds import CLUSTER_API, TEMPLATE_SPEC
from nodemill.objects.manifest import Manifest
from nodemill.objects.metadata import KEPT, TRACKING, annotations_of, api_version_of


def describe_cluster(cluster: Manifest) -> Map:
    annotations = {
        key: value
        for key, value in annotations_of(cluster).items()
        if key not in KEPT and not key.startswith(TRACKING) and not key.partition("/")[0].endswith(CLUSTER_API)
    }
    network = {"serviceDomain": "", **(cluster["spec"].get("clusterNetwork") or {})}
    return compact({"clusterAnnotations": annotations, "kubeNetwork": network})


def describe_infrastructure(openstack_cluster: Manifest) -> Map:
    spec = openstack_cluster["spec"]
    spec = _from_v1beta2(spec) if api_version_of(openstack_cluster) == "v1beta2" else spec
    groups, balancer = spec.get("managedSecurityGroups"), spec.get("apiServerLoadBalancer") or {"enabled": False}
    internal = {
        "networkFilter": spec.get("network"),
        "subnetFilter": lookup(spec, ("subnets", 0)),
        "nodeCidr": lookup(spec, ("managedSubnets", 0, "cidr")),
        "dnsNameservers": lookup(spec, ("managedSubnets", 0, "dnsNameservers")),
    }
    networking = {
        "externalNetworkId": lookup(spec, ("externalNetwork", "id")),
        "disableExternalNetwork": spec.get("disableExternalNetwork"),
        "internalNetwork": compact(internal),
        "manageSecurityGroups": groups is not None,
        **({key: groups.get(key) for key in ("allowAllInClusterTraffic", *RULES)} if groups else {}),
    }
    api_server = {
        "enableLoadBalancer": balancer.get("enabled", True),
        "loadBalancerProvider": balancer.get("provider"),
        "allowedCIDRs": balancer.get("allowedCIDRs"),
        "associateFloatingIP": not spec.get("disableAPIServerFloatingIP"),
        "floatingIP": spec.get("apiServerFloatingIP"),
        "fixedIP": spec.get("apiServerFixedIP"),
        "port": spec.get("apiServerPort"),
    }
    zones = {
        "omitFailureDomain": bool(spec.get("controlPlaneOmitAvailabilityZone")),
        "failureDomains": spec.get("controlPlaneAvailabilityZones"),
    }
    described = {
        "clusterNetworking": compact(networking),
        "apiServer": compact(api_server),
        # With a load balancer, the endpoint is what CAPO has filled in.
        "controlPlaneEndpoint": None if api_server["enableLoadBalancer"] else spec.get("controlPlaneEndpoint"),
        "controlPlane": compact(zones),
    }
    return compact(described)


def _from_v1beta2(spec: Map) -> Map:
    api_server = spec.get("apiServer") or {}
    return spec | {
        "disableExternalNetwork": spec.get("enableExternalNetwork") is False,
        "apiServerLoadBalancer": api_server.get("managedLoadBalancer"),
        "disableAPIServerFloatingIP": api_server.get("enableFloatingIP") is False,
        "apiServerFloatingIP": api_server.get("floatingIP"),
        "apiServerFixedIP": api_server.get("fixedIP"),
        "apiServerPort": api_server.get("port"),
    }


def describe_autoscaler(deployment: Manifest | None) -> Map:
    if deployment is None:
        return {"enabled": False}
    pod, fixed = lookup(deployment, TEMPLATE_SPEC), chart_data("files/cluster.yaml")["autoscaler"]
    container = pod["containers"][0]
    repository, _, tag = container["image"].rpartition(":")
    discovery = fixed["discovery"].partition("=")[0]
    own = (arg for arg in container.get("args", ()) if arg not in fixed["args"] and not arg.startswith(discovery))
    flags = (arg.lstrip("-").partition("=") for arg in own)
    described = {
        "image": compact({"repository": repository, "tag": tag, "pullPolicy": container.get("imagePullPolicy")}),
        "extraArgs": {flag: value if has_value else "true" for flag, has_value, value in flags},
        "podSecurityContext": pod.get("securityContext"),
        **{key: container.get(key) for key in ("securityContext", "resources")},
        **{key: pod.get(key) for key in ("nodeSelector", *POD_KEYS)},
    }
    return compact(described)
