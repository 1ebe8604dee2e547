"""What a cluster has of another tool's objects, as the base of a plan. It only reads."""

from collections.abc import Iterator, Sequence
from typing import Any, cast

from nodemill.applying.cluster.fields import dropped_paths
from nodemill.applying.cluster.progress import held_back
from nodemill.common.trees import format_key, lookup
from nodemill.common.wording import some
from nodemill.kube.client import Client
from nodemill.objects import kinds
from nodemill.objects.clusterapi import PAUSED, rollout_strategy
from nodemill.objects.kinds import Kind
from nodemill.objects.manifest import Manifest
from nodemill.objects.metadata import annotations_of, labels_of
from nodemill.objects.normalize import as_authored
from nodemill.objects.reference import Reference, references_in
from nodemill.plan.compare import Base
from nodemill.plan.inventory import Inventory, take_inventory
from nodemill.plan.pools import Pool, pool_type_of

# Each tool marks its objects with one of these labels or annotations.
_OWNER_MARKS = (
    *("meta.helm.sh/release-name", "kustomize.toolkit.fluxcd.io/name", "argocd.argoproj.io/tracking-id"),
    *("argocd.argoproj.io/instance", "app.kubernetes.io/instance", "virt.dev/release"),
)
_WORKERS = (kinds.MACHINE_DEPLOYMENT, kinds.MACHINE_POOL)


def live_base(client: Client, rendered: Sequence[Manifest]) -> Base:
    """Only the kinds of Cluster API and of VNodes are compared. The others are taken as they are rendered."""
    wanted = {Reference.of(manifest): manifest for manifest in rendered}
    head = take_inventory(rendered)
    found = {
        reference: live
        for reference, manifest in wanted.items()
        if _is_about_machines(reference.kind) and (live := _get(client, reference, manifest["apiVersion"]))
    }
    owners = {_owner_of(live) for reference, live in found.items() if pool_type_of(reference.kind)}
    unclaimed = []
    for live in _other_workers(client, head, wanted):
        if _owner_of(live) and _owner_of(live) in owners:
            found[Reference.of(live)] = live
        elif not _owner_of(live):
            unclaimed.append(f"The {Reference.of(live)} runs and is not in the manifests. It is taken to stay.")
    versions = {reference.kind: manifest["apiVersion"] for reference, manifest in wanted.items()}
    for part in [part for live in found.values() for part in references_in(live).values() if part not in found]:
        if live := _get(client, part, versions.get(part.kind, "")):
            found[part] = live

    stored = {reference: as_authored(live) for reference, live in found.items()}
    compared = dict(zip(stored, _without_defaults(stored, wanted, head), strict=True))
    return Base(
        objects=[
            *compared.values(),
            *(manifest for reference, manifest in wanted.items() if not _is_about_machines(reference.kind)),
        ],
        label="the cluster",
        unseen=(*unclaimed, *_possible_removals(found, compared)),
        progress=held_back(client, found, rendered),
        running={
            reference: count
            for reference, live in found.items()
            if (count := lookup(live, ("spec", "replicas"))) is not None
        },
    )


def _is_about_machines(kind: Kind) -> bool:
    return kind.group.endswith(kinds.CLUSTER_API) or kind.rendered_for == kinds.Purpose.VNODES


def _get(client: Client, reference: Reference, api_version: str) -> Manifest | None:
    """In the API version of the manifests, so that the server converts and we need not."""
    api = client.find_api(reference.kind, reference.namespace, api_version)
    return api.get(reference.name) if api else None


def _owner_of(live: Manifest) -> str:
    marks = labels_of(live) | annotations_of(live)
    return next((marks[mark].partition(":")[0] for mark in _OWNER_MARKS if mark in marks), "")


def _other_workers(client: Client, head: Inventory, wanted: dict[Reference, Manifest]) -> Iterator[Manifest]:
    """In the manifests' clusters. Those that a topology has made belong to their Cluster."""
    clusters = {(reference.namespace, pool.cluster) for reference, pool in head.pools.items()}
    for namespace in sorted({namespace for namespace, _ in clusters}):
        for live in (live for kind in _WORKERS for live in client.all(kind, namespace)):
            is_generated = "topology.cluster.x-k8s.io/owned" in labels_of(live)
            if (namespace, live["spec"]["clusterName"]) in clusters and not is_generated:
                yield from () if Reference.of(live) in wanted else [live]


def _without_defaults(
    stored: dict[Reference, Manifest], wanted: dict[Reference, Manifest], head: Inventory
) -> Iterator[Manifest]:
    """A field that only the cluster has is most often a default. Where its removal would roll a pool, it stays."""
    before = take_inventory(stored.values()).pools
    changing = [old for reference, old in before.items() if (new := head.pools.get(reference)) and new.changes(old)]
    whole = {reference for pool in changing for reference in _compared_objects(pool)}
    for reference, live in stored.items():
        is_trimmed = reference in wanted and reference not in whole and reference.kind != kinds.CLUSTER_CLASS
        is_trimmed = is_trimmed and _holds(live) == _holds(wanted[reference])
        yield cast(Manifest, _trimmed(live, wanted[reference])) if is_trimmed else live


def _possible_removals(found: dict[Reference, Manifest], compared: dict[Reference, Manifest]) -> Iterator[str]:
    """Helm 3 also comes to manage a CRD's defaults, so a managed field is no proof of a removal."""
    for reference, live in found.items():
        # Webhooks complete selectors and references, and the pools compare those anyway.
        completed = (("spec", "selector"), *(link.path for link in reference.kind.links))
        paths = dropped_paths(live, compared[reference])
        if keys := [format_key(path) for path in paths if not any(path[: len(top)] == top for top in completed)]:
            yield f"The {reference} has fields that the manifests lack, by default or by removal: {some(keys)}."


def _holds(manifest: Manifest) -> tuple[bool, ...]:
    """The fields that keep a rollout back, so that their removal may start one."""
    is_on_delete = "spec" in manifest and rollout_strategy(manifest)["type"] == "OnDelete"
    return bool(lookup(manifest, ("spec", "paused"))), PAUSED in annotations_of(manifest), is_on_delete


def _compared_objects(pool: Pool) -> list[Reference]:
    kind, namespace, _ = pool.reference
    if kind == kinds.CLUSTER:
        return [Reference(kind, namespace, pool.cluster)]
    return list(map(Reference.of, pool.objects if kind == kinds.MACHINE_POOL else [pool.root]))


def _trimmed(live: Any, wanted: Any) -> Any:
    if isinstance(live, dict) and isinstance(wanted, dict):
        return {key: _trimmed(live.get(key), value) for key, value in wanted.items() if key in live or not value}
    if isinstance(live, list) and isinstance(wanted, list) and len(live) == len(wanted):
        return list(map(_trimmed, live, wanted))
    return live if live or wanted else wanted  # the server drops what is empty
