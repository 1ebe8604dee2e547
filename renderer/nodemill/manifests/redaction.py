"""Objects with their secrets taken out, for all that gets committed or shown."""

from copy import deepcopy

from nodemill.common.trees import Map, lookup
from nodemill.groups.bootstrap import secret_paths
from nodemill.manifests import kubeadm

REDACTED = "<redacted>"

_KUBEADM_SPEC = ("spec", "template", "spec")


def redact(manifest: Map) -> Map:
    if manifest["kind"] == "Secret":
        fields = {
            field: dict.fromkeys(manifest[field], REDACTED) for field in ("data", "stringData") if field in manifest
        }
        return manifest | fields
    if manifest["kind"] == kubeadm.KIND and (paths := secret_paths(lookup(manifest, _KUBEADM_SPEC, {}))):
        manifest = deepcopy(manifest)
        for *parent, field in paths:
            lookup(manifest, (*_KUBEADM_SPEC, *parent))[field] = REDACTED
    return manifest


def scrubbed(text: str, manifest: Map) -> str:
    """A server's message about the object, which may quote its fields."""
    spec = lookup(manifest, _KUBEADM_SPEC, {}) if manifest["kind"] == kubeadm.KIND else {}
    data = manifest.get("data", {}) if manifest["kind"] == "Secret" else {}
    for secret in filter(None, [*data.values(), *(lookup(spec, path) for path in secret_paths(spec))]):
        text = text.replace(secret, REDACTED)
    return text
