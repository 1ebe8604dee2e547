"""Which object is meant."""

from typing import NamedTuple

from nodemill.common.trees import Map


class Identity(NamedTuple):
    namespace: str  # empty for a cluster-wide object
    kind: str
    name: str

    @classmethod
    def of(cls, manifest: Map) -> "Identity":
        return cls(manifest["metadata"].get("namespace", ""), manifest["kind"], manifest["metadata"]["name"])
