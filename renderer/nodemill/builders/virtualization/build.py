"""The HyperConverged resource. It is kept, as deleting it may delete every VM."""

from nodemill.common.trees import Map
from nodemill.groups.model import ReleaseSettings
from nodemill.objects.manifest import Manifest, Metadata
from nodemill.objects.metadata import KEPT, NAMESPACE_LABEL, RELEASE_LABEL


def hyperconverged(release: ReleaseSettings, spec: Map) -> Manifest:
    metadata: Metadata = {
        "name": "kubevirt-hyperconverged",  # the only one that its CRD allows
        "namespace": release.settings["virtualization"]["namespace"],
        "labels": {RELEASE_LABEL: release.name, NAMESPACE_LABEL: release.namespace},
        "annotations": KEPT,
    }
    return {"apiVersion": "hco.kubevirt.io/v1beta1", "kind": "HyperConverged", "metadata": metadata, "spec": spec}
