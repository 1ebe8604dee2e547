"""The HyperConverged resource. It is kept, as deleting it may delete every VM."""

from nodemill.common.trees import Map
from nodemill.groups.model import Site
from nodemill.objects.metadata import KEPT, NAMESPACE_LABEL, RELEASE_LABEL

KIND = "HyperConverged"


def hyperconverged(site: Site, spec: Map) -> Map:
    metadata = {
        "name": "kubevirt-hyperconverged",  # the only one that its CRD allows
        "namespace": site.settings["virtualization"]["namespace"],
        "labels": {RELEASE_LABEL: site.release, NAMESPACE_LABEL: site.namespace},
        "annotations": KEPT,
    }
    return {"apiVersion": "hco.kubevirt.io/v1beta1", "kind": KIND, "metadata": metadata, "spec": spec}
