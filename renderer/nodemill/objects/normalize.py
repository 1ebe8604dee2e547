"""Comparing stored objects with rendered ones, ignoring what tools have added or redacted."""

from base64 import b64encode
from collections.abc import Iterable, Sequence
from typing import cast

from nodemill.common.merging import compact
from nodemill.common.trees import lookup, matching_paths, without
from nodemill.objects.kinds import kind_of
from nodemill.objects.manifest import Manifest
from nodemill.objects.metadata import TREE_ANNOTATIONS
from nodemill.objects.redaction import REDACTED, redact

# The first two hold a copy of the whole object, secrets included.
_ADDED_ANNOTATIONS = (
    "kubectl.kubernetes.io/last-applied-configuration",
    "cluster.x-k8s.io/conversion-data",
    "meta.helm.sh/",
    "virt.dev/adopted-from",
    *TREE_ANNOTATIONS,
)


def are_same(stored: Sequence[Manifest], rendered: Sequence[Manifest]) -> bool:
    if stored == rendered:
        return True
    return len(stored) == len(rendered) and all(
        one == other or (one == redact(other) and REDACTED[:-1] in str(one))
        for one, other in zip(stored, rendered, strict=True)
    )


def in_namespace(manifests: Iterable[Manifest], namespace: str) -> list[Manifest]:
    """Most charts leave the namespace to the command line."""
    return [
        {**manifest, "metadata": {"namespace": namespace, **manifest["metadata"]}}
        if kind_of(manifest).is_namespaced
        else manifest
        for manifest in manifests
    ]


def without_implied(manifest: Manifest) -> Manifest:
    for pattern, implied in kind_of(manifest).implied:
        for path in matching_paths(manifest, [pattern]):
            if lookup(manifest, path) == implied:
                manifest = without(manifest, path)
    return manifest


def as_authored(manifest: Manifest) -> Manifest:
    """The object without what a cluster, or a tool on the way to one, has added."""
    given = manifest["metadata"]
    annotations = {
        key: value for key, value in (given.get("annotations") or {}).items() if not key.startswith(_ADDED_ANNOTATIONS)
    }
    labels = {key: value for key, value in (given.get("labels") or {}).items() if key != "app.kubernetes.io/managed-by"}
    metadata = {
        "name": given["name"],
        "namespace": given.get("namespace"),
        "labels": labels,
        "annotations": annotations,
    }
    authored = {key: value for key, value in manifest.items() if key not in ("status", "stringData")}
    if text := manifest.get("stringData"):
        encoded = {key: b64encode(str(value).encode()).decode() for key, value in text.items()}
        authored["data"] = {**(manifest.get("data") or {}), **encoded}
    return cast(Manifest, {**authored, "metadata": compact(metadata)})
