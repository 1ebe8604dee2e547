"""Which templates and Secrets nothing needs any more."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, timedelta
from http import HTTPStatus

from nodemill.common.trees import lookup, texts
from nodemill.kube.client import Client
from nodemill.kube.transport import ApiError
from nodemill.objects import kinds
from nodemill.objects.clusterapi import DEPLOYMENT_LABEL
from nodemill.objects.kinds import Kind, kind_of
from nodemill.objects.manifest import Manifest
from nodemill.objects.metadata import (
    PINNED_ANNOTATION,
    RELEASE_LABEL,
    annotations_of,
    labels_of,
    node_group_of,
    prefix_of,
)
from nodemill.objects.policy import is_policy
from nodemill.objects.reference import Reference

_CLONED_FROM = "cluster.x-k8s.io/cloned-from-name"


def unneeded(
    client: Client, namespace: str, candidates: Sequence[Manifest], rendered: Sequence[Manifest] = ()
) -> list[Manifest]:
    """The candidates that nothing in the namespace names, and nothing that is `rendered`.

    Any mention of a name counts, whatever the field: a template that stays too long costs nothing.
    """
    if not candidates:
        return []
    holder_kinds = [kind for kind in kinds.ALL if kind.uses_templates]
    if all(kind_of(item) not in (kinds.CONFIG_MAP, kinds.SECRET) for item in candidates):  # all that VNodes can name
        holder_kinds = [kind for kind in holder_kinds if kind.group != kinds.VNODE.group]
    holders = [live for kind in holder_kinds for live in client.all(kind, namespace)]
    needed, orphaned = _texts_in([*holders, *rendered]), _groups_with_orphans(holders)
    free = [
        item
        for item in candidates
        if kind_of(item) != kinds.SECRET and item["metadata"]["name"] not in needed and _group_of(item) not in orphaned
    ]
    if secrets := [item for item in candidates if kind_of(item) == kinds.SECRET]:
        leaving = set(map(Reference.of, free))
        users = [*_template_kinds(client), *(kind for kind in kinds.ALL if kind.uses_secrets)]
        needed |= _texts_in(
            live for kind in users for live in client.all(kind, namespace) if Reference.of(live) not in leaving
        )
        # Cloud-init data names a Secret in the middle of its text.
        free += [item for item in secrets if not any(item["metadata"]["name"] in text for text in needed)]
    return free


def old_templates(client: Client, namespace: str, release: str, least_age: timedelta) -> list[Manifest]:
    """The release's unused templates. Young ones stay, as a running sync may be about to use them."""
    newest = datetime.now(UTC) - least_age
    candidates = [
        live
        for kind in _template_kinds(client)
        for live in _listed_if_allowed(client, kind, namespace, release)
        if datetime.fromisoformat(live["metadata"]["creationTimestamp"]) <= newest and not is_policy(live)
    ]
    return unneeded(client, namespace, candidates)


def _listed_if_allowed(client: Client, kind: Kind, namespace: str, release: str) -> list[Manifest]:
    """Someone who runs only Cluster API groups needs no right to ConfigMaps. What cannot be listed just stays."""
    try:
        return client.all(kind, namespace, {RELEASE_LABEL: release})
    except ApiError as error:
        if kind != kinds.CONFIG_MAP or error.status != HTTPStatus.FORBIDDEN:
            raise
        return []


def _template_kinds(client: Client) -> list[Kind]:
    """A ConfigMap of cloud-init data is to VNodes what a template is to Machines."""
    cloud_init = [kinds.CONFIG_MAP] if client.find_api(kinds.VNODE) else []
    return [kind for kind in kinds.ALL if kind.is_template and kind.rendered_for] + cloud_init


def _texts_in(holders: Iterable[Manifest]) -> set[str]:
    def annotated(item: Manifest) -> list[str]:
        return [
            name for key in (_CLONED_FROM, PINNED_ANNOTATION) for name in annotations_of(item).get(key, "").split(",")
        ]

    return {text for item in holders for text in texts([item.get("spec"), item.get("data"), annotated(item)])}


def _groups_with_orphans(holders: Sequence[Manifest]) -> set[str]:
    """A Machine whose MachineSet is gone may have come from any of its group's templates."""
    sets = {item["metadata"]["name"] for item in holders if kind_of(item) == kinds.MACHINE_SET}
    orphans = (item for item in holders if kind_of(item) == kinds.MACHINE and machine_set_of(item) not in sets)
    return {group for item in orphans for group in (_group_of(item), labels_of(item).get(DEPLOYMENT_LABEL)) if group}


def machine_set_of(machine: Manifest) -> str | None:
    owners = (
        owner for owner in lookup(machine, ("metadata", "ownerReferences"), ()) if kind_of(owner) == kinds.MACHINE_SET
    )
    return next((owner["name"] for owner in owners), labels_of(machine).get("cluster.x-k8s.io/set-name"))


def _group_of(live: Manifest) -> str:
    """As `<cluster>-<group>`, which is the name of its MachineDeployment unless that is pinned or shortened."""
    group = node_group_of(live)
    return f"{labels_of(live).get(f'{prefix_of(live)}/cluster')}-{group}" if group else ""
