"""Which object is meant."""

from typing import NamedTuple

from nodemill.common.trees import holds, lookup
from nodemill.objects.kinds import Kind, kind_of
from nodemill.objects.manifest import Manifest


class Reference(NamedTuple):
    """An object's API group, kind, namespace and name. Its API version is only a way to spell it."""

    kind: Kind
    namespace: str  # empty for a cluster-wide object
    name: str

    @classmethod
    def of(cls, manifest: Manifest) -> "Reference":
        return cls(kind_of(manifest), manifest["metadata"].get("namespace", ""), manifest["metadata"]["name"])

    def sibling(self, kind: Kind) -> "Reference":
        """The object of another kind with the same namespace and name."""
        return Reference(kind, self.namespace, self.name)

    def __str__(self) -> str:
        return f"{self.kind} {self.name}"


def references_in(manifest: Manifest) -> dict[str, Reference]:
    """The objects that this one links to, by their role."""
    namespace, references = manifest["metadata"].get("namespace", ""), {}
    for role, path, kind in kind_of(manifest).links:
        if field := lookup(manifest, path):
            target = {"name": field} if isinstance(field, str) else field
            named_kind = kind_of(target) if holds(target, "kind") else kind
            references[role] = Reference(named_kind, namespace, lookup(target, ("name",), ""))
    return references
