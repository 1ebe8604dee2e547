"""Objects with their secrets taken out, for all that gets committed or shown."""

from copy import deepcopy

from nodemill.builders.kubeadm import build as kubeadm
from nodemill.common.trees import KeyPath, Map, lookup

REDACTED = "<redacted>"

_DISCOVERY = ("joinConfiguration", "discovery")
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


def secret_paths(spec: Map) -> list[KeyPath]:
    """Where a kubeadm config spec, of any API version, holds secrets."""
    paths: list[KeyPath] = [(*_DISCOVERY, "tlsBootstrapToken"), (*_DISCOVERY, "bootstrapToken", "token")]
    paths += [("users", index, "passwd") for index in range(len(spec.get("users") or ()))]
    return [path for path in paths if lookup(spec, path) is not None]
