"""Which object is meant."""

from collections.abc import Iterator
from typing import NamedTuple

from nodemill.common.trees import lookup
from nodemill.objects.kinds import Kind, find, kind_of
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
    for role, path, usual_kind in kind_of(manifest).links:
        match lookup(manifest, path):
            case str(name):
                references[role] = Reference(find(usual_kind), namespace, name)
            case {"name": str(name)} as field if name:
                references[role] = Reference(kind_of({"kind": usual_kind, **field}), namespace, name)
    return references


def secrets_in(spec: object) -> Iterator[str]:
    """The names of the Secrets that a template or a control plane gives its machines."""
    for key, value in spec.items() if isinstance(spec, dict) else enumerate(spec) if isinstance(spec, list) else ():
        if key in ("secret", "identityRef") and (name := lookup(value, ("name",))):
            yield name
        yield from secrets_in(value)
