"""Cluster and OpenStackCluster. Both are always kept: to delete a Cluster is to delete every machine in it."""

from nodemill.builders.clusterapi.deployment import reference
from nodemill.builders.metadata import metadata
from nodemill.common.merging import compact, text_map
from nodemill.common.trees import Map
from nodemill.groups.model import NodeGroup, ReleaseSettings
from nodemill.objects import kinds
from nodemill.objects.manifest import Manifest
from nodemill.objects.metadata import KEPT


def cluster(release: ReleaseSettings, control_plane: NodeGroup) -> Manifest:
    annotations = text_map(release.settings.get("clusterAnnotations")) | KEPT
    return {
        "apiVersion": f"{kinds.CLUSTER.group}/{release.settings['apiVersions']['clusterAPI']}",
        "kind": kinds.CLUSTER.name,
        "metadata": metadata(release, release.cluster, _labels(release), annotations),
        "spec": {
            "clusterNetwork": compact(release.settings["kubeNetwork"]),
            "controlPlaneRef": reference(release, kinds.KUBEADM_CONTROL_PLANE, "clusterAPI", control_plane.object_name),
            "infrastructureRef": reference(release, kinds.OPENSTACK_CLUSTER, "openstack", release.cluster),
        },
    }


def openstack_cluster(release: ReleaseSettings, spec: Map) -> Manifest:
    version = release.settings["apiVersions"]["openstack"]
    return {
        "apiVersion": f"{kinds.OPENSTACK_CLUSTER.group}/{version}",
        "kind": kinds.OPENSTACK_CLUSTER.name,
        "metadata": metadata(release, release.cluster, _labels(release), KEPT),
        "spec": _to_v1beta2(spec) if version == "v1beta2" else spec,
    }


def _labels(release: ReleaseSettings) -> dict[str, str]:
    return {f"{release.prefix}/cluster": release.cluster}


def _to_v1beta2(given: Map) -> Map:
    spec = dict(given)
    api_server = {
        "managedLoadBalancer": spec.pop("apiServerLoadBalancer", None),
        "enableFloatingIP": not spec.pop("disableAPIServerFloatingIP"),
        "floatingIP": spec.pop("apiServerFloatingIP", None),
        "fixedIP": spec.pop("apiServerFixedIP", None),
        "port": spec.pop("apiServerPort"),
    }
    external = {"enableExternalNetwork": False} if spec.pop("disableExternalNetwork", False) else {}
    return {**spec, **external, "apiServer": compact(api_server)}
