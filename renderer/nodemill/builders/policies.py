"""The admission policies. Each release has its own, so that removing one leaves the others guarded."""

from collections.abc import Iterator

from nodemill.common.assets import chart_data
from nodemill.common.checksums import canonical_json
from nodemill.common.trees import Map
from nodemill.groups.model import ReleaseSettings
from nodemill.objects.manifest import Manifest, Metadata
from nodemill.objects.metadata import NAMESPACE_LABEL, RELEASE_LABEL

API_VERSION = "admissionregistration.k8s.io/v1"


def vnode_policies(release: ReleaseSettings) -> Iterator[Manifest]:
    for purpose, given in chart_data("files/policies.yaml").items():
        if purpose.startswith("vnodes-"):
            yield from _bound(release, purpose, given["policy"], given["binding"])


def gpu_job_policy(release: ReleaseSettings, types: Map) -> Iterator[Manifest]:
    given = chart_data("files/policies.yaml")["gpujobs"]
    # JSON of plain names and numbers is CEL too.
    table = {"name": "types", "expression": canonical_json({name: own["most"] for name, own in types.items()})}
    return _bound(
        release, "gpujobs", {**given["policy"], "variables": [table, *given["policy"]["variables"]]}, given["binding"]
    )


def _bound(release: ReleaseSettings, purpose: str, policy: Map, binding: Map) -> Iterator[Manifest]:
    # The policy needs the selector too: until it has started, it denies all that it matches, in any binding.
    in_namespace = {"namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": release.namespace}}}
    name = f"{purpose}.{release.namespace}.{release.name}"
    metadata: Metadata = {"name": name, "labels": {RELEASE_LABEL: release.name, NAMESPACE_LABEL: release.namespace}}
    policy = {**policy, "matchConstraints": policy["matchConstraints"] | in_namespace}
    binding = {**binding, "policyName": name, "validationActions": ["Deny"], "matchResources": in_namespace}
    for kind, spec in (("ValidatingAdmissionPolicy", policy), ("ValidatingAdmissionPolicyBinding", binding)):
        yield {"apiVersion": API_VERSION, "kind": kind, "metadata": metadata, "spec": spec}
