"""Removing a whole cluster, which only `destroy` does."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from nodemill.applying.cluster.live_objects import LiveObjects, is_ours
from nodemill.applying.cluster.rights import unless_forbidden
from nodemill.applying.model import Intent
from nodemill.common.trees import lookup
from nodemill.common.wording import some
from nodemill.groups.model import CONTROL_PLANE
from nodemill.kube.client import Client
from nodemill.objects import kinds
from nodemill.objects.kinds import Purpose, kind_of
from nodemill.objects.manifest import Manifest
from nodemill.objects.reference import Reference

_PARTS = ("controlPlaneRef", "infrastructureRef")


@dataclass(frozen=True)
class Teardown:
    doomed: Sequence[Manifest] = ()
    cascading: Sequence[Manifest] = ()  # Cluster API deletes these in the right order, with their Cluster
    errors: Sequence[str] = ()


def teardown(client: Client, seen: LiveObjects, intent: Intent) -> Teardown:
    ours = [live for reference, live in seen.ours.items() if reference.kind.rendered_for == Purpose.CLUSTER]
    if not (intent.destroy and ours):
        return Teardown()
    if intent.groups:
        is_chosen = any(intent.chooses(CONTROL_PLANE, live["metadata"]["name"]) for live in ours)
        return Teardown(
            errors=["The control plane goes only with its cluster; leave out --group."] if is_chosen else ()
        )
    # Asked for anew, as `seen` passes over a kind that we may not list, and here that has to be an error.
    clusters = client.all(kinds.CLUSTER, seen.release.namespace)
    holders = {Reference.of(live): cluster for live in ours for cluster in clusters if _holds(cluster, live)}
    errors = [
        f"The {part} is in the {Reference.of(cluster)}, which is not this release's; delete that first."
        for part, cluster in holders.items()
        if not is_ours(seen.release, cluster)
    ]
    errors += [error for live in ours if kind_of(live) == kinds.CLUSTER for error in _obstacles(client, seen, live)]
    return Teardown(
        [live for live in ours if Reference.of(live) not in holders],
        [live for live in ours if Reference.of(live) in holders],
        errors,
    )


def _holds(cluster: Manifest, part: Manifest) -> bool:
    named = ((lookup(cluster, ("spec", field, "kind")), lookup(cluster, ("spec", field, "name"))) for field in _PARTS)
    return (part["kind"], part["metadata"]["name"]) in named


def _obstacles(client: Client, seen: LiveObjects, cluster: Manifest) -> Iterator[str]:
    name = cluster["metadata"]["name"]
    pools = [live for reference, live in seen.found.items() if reference.kind == kinds.MACHINE_DEPLOYMENT]
    with unless_forbidden():
        pools += client.all(kinds.MACHINE_POOL, seen.release.namespace)
    others = [live for live in pools if live["spec"]["clusterName"] == name and not is_ours(seen.release, live)]
    if others:
        names = some([str(Reference.of(live)) for live in others])
        yield f"The Cluster {name} would take groups with it that are not this release's; remove them first: {names}."
    if lookup(cluster, ("spec", "paused")):
        yield f"The Cluster {name} is paused, as it is while it moves to another management cluster; resume it first."
