"""The shape that all objects share."""

from typing import Any, Required, TypedDict

from nodemill.common.trees import Map


class Metadata(TypedDict, total=False):
    name: str
    generateName: str
    namespace: str
    labels: dict[str, str]
    annotations: dict[str, str]
    finalizers: list[str]
    ownerReferences: list[Map]
    # The API server sets these.
    uid: str
    resourceVersion: str
    generation: int
    creationTimestamp: str
    deletionTimestamp: str
    managedFields: list[Map]


class Manifest(TypedDict, total=False):
    apiVersion: str
    kind: str
    metadata: Required[Metadata]
    spec: Map
    status: Map
    # The kinds that we use which have no spec
    type: str
    data: dict[str, str]
    stringData: dict[str, Any]
    rules: list[Map]
    roleRef: dict[str, str]
    subjects: list[dict[str, str]]
    allocations: list[dict[str, str]]
