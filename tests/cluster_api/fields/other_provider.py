"""Templates of made-up kinds, so that a reference can change its kind or its group alone and still be followed."""

from nodemill.objects.kinds import BOOTSTRAP_API, INFRASTRUCTURE_API
from tests.cluster_api.fields.cases import CONFIG_TEMPLATE, MACHINE_TEMPLATE

OTHER_GROUP, OTHER_KIND = "example.org", "OtherTemplate"
_KINDS = (
    (OTHER_GROUP, MACHINE_TEMPLATE),
    (OTHER_GROUP, CONFIG_TEMPLATE),
    (INFRASTRUCTURE_API, OTHER_KIND),
    (BOOTSTRAP_API, OTHER_KIND),
)


def install_other_provider(lab):
    lab.kubectl("create", "-f", "-", stdin=[_definition(group, kind) for group, kind in _KINDS])
    lab.kubectl("wait", "--for=condition=Established", "crd", "--selector=made-up", "--timeout=240s")


def other_template(group, kind, name):
    return {"apiVersion": f"{group}/v1beta1", "kind": kind, "metadata": {"name": name}, "spec": {"template": {}}}


def _definition(group, kind):
    plural, schema = f"{kind.lower()}s", {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
    # Cluster API reads the version to use from the label.
    labels = {"cluster.x-k8s.io/v1beta2": "v1beta1", "made-up": ""}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {
            "name": f"{plural}.{group}",
            "labels": labels,
            "annotations": {"api-approved.kubernetes.io": "unapproved"},
        },
        "spec": {
            "group": group,
            "scope": "Namespaced",
            "names": {"kind": kind, "plural": plural},
            "versions": [{"name": "v1beta1", "served": True, "storage": True, "schema": {"openAPIV3Schema": schema}}],
        },
    }
