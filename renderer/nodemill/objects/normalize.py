"""Comparing stored objects with rendered ones, ignoring what tools have added or redacted."""

from base64 import b64encode
from collections.abc import Sequence
from typing import cast

from nodemill.common.merging import compact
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
        one == other or (one == redact(other) and REDACTED in str(one))
        for one, other in zip(stored, rendered, strict=True)
    )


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
