"""The workloads on a Node, and evicting them."""

from collections.abc import Collection
from http import HTTPStatus
from typing import NamedTuple

from nodemill.common.errors import BackendError, TransientError
from nodemill.common.trees import lookup
from nodemill.kube.client import Client
from nodemill.kube.transport import ApiError
from nodemill.objects import kinds
from nodemill.objects.manifest import Manifest
from nodemill.objects.metadata import annotations_of, is_deleted

_UNFINISHED = "status.phase!=Succeeded,status.phase!=Failed"


class Evictions(NamedTuple):
    obstacle: str | None  # what the Node still waits for
    have_begun: bool  # a pod has just been told to go, and is ending


def workloads(client: Client, nodes: Collection[str]) -> list[Manifest]:
    """The pods that would have to move. Those of DaemonSets and static ones belong to their Node."""
    on_nodes = f"spec.nodeName={next(iter(nodes))}" if len(nodes) == 1 else "spec.nodeName!="
    pods = client.api(kinds.POD).all(fields=f"{on_nodes},{_UNFINISHED}") if nodes else []
    return [
        pod
        for pod in pods
        if pod["spec"]["nodeName"] in nodes
        and "kubernetes.io/config.mirror" not in annotations_of(pod)
        and all(owner["kind"] != "DaemonSet" for owner in lookup(pod, ("metadata", "ownerReferences"), ()))
    ]


def evict_all(client: Client, node: str, has_kubelet: bool) -> Evictions:
    """Asks once for each pod to go. With no kubelet no pod would ever end, so none is waited for."""
    refusals, ending = [], []
    for pod in workloads(client, [node]):
        if not is_deleted(pod) and (refusal := _evict(client, pod)):
            refusals.append(f"{pod_name(pod)} cannot be evicted: {refusal}")
        elif has_kubelet:
            ending.append(pod)
    obstacles = [*refusals, *(f"{pod_name(pod)} is ending" for pod in ending)]
    return Evictions(next(iter(obstacles), None), not all(map(is_deleted, ending)))


def pod_name(pod: Manifest) -> str:
    return f"{pod['metadata']['namespace']}/{pod['metadata']['name']}"


def _evict(client: Client, pod: Manifest) -> str | None:
    metadata = pod["metadata"]
    path = f"{client.api(kinds.POD, metadata['namespace']).path}/{metadata['name']}/eviction"
    eviction = {
        "apiVersion": "policy/v1",
        "kind": "Eviction",
        "metadata": {"name": metadata["name"]},
        "deleteOptions": {"preconditions": {"uid": metadata["uid"]}},
    }
    try:
        client.transport.request("POST", path, eviction, retries_throttling=False)
    except ApiError as error:
        if error.status == HTTPStatus.TOO_MANY_REQUESTS:  # which is how a PodDisruptionBudget says no
            return str(lookup(error.causes, (0, "message"), error))
        if any(cause.get("reason") == "NamespaceTerminating" for cause in error.causes):
            return "its namespace is being deleted, which will remove it"
        if error.status not in (HTTPStatus.NOT_FOUND, HTTPStatus.CONFLICT):
            raise BackendError(f"cannot evict {pod_name(pod)}: {error}") from None
    except TransientError as error:
        return str(error)
    return None
