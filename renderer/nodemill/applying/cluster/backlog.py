"""The machines that `rollout` has yet to take and that no MachineSet tells of, for a live plan."""

from collections.abc import Iterator, Mapping, Sequence

from nodemill.applying.cluster.rights import unless_forbidden
from nodemill.applying.cluster.scheduled import ClusterGroups, is_detached
from nodemill.groups.model import Fleet, ReleaseSettings
from nodemill.kube.client import Client
from nodemill.objects import kinds
from nodemill.objects.clusterapi import CLUSTER_LABEL, DEPLOYMENT_LABEL
from nodemill.objects.kinds import kind_of
from nodemill.objects.manifest import Manifest
from nodemill.objects.metadata import labels_of
from nodemill.objects.policy import is_scheduled, policy_from
from nodemill.objects.reference import Reference
from nodemill.plan.model import CHANGED, TOO_OLD
from nodemill.plan.pools.pool import Progress
from nodemill.rollout.states import Member


def with_backlog(
    client: Client, fleet: Fleet, rendered: list[Manifest], held: Mapping[Reference, Progress], now: float
) -> dict[Reference, Progress]:
    """`held`, with the machines that are too old or detached among the outdated."""
    release, policy, found = fleet.release, policy_from(fleet.policy), dict(held)
    seen = ClusterGroups(lambda kind: client.all(kind, release.namespace), policy, release.cluster, now)
    workers = (own for own in policy.values() if own.wave)
    policies = {Reference(own.kind, release.namespace, name): own for own in workers for name in own.pools}
    with unless_forbidden():
        for reference, root in ((Reference.of(item), item) for item in rendered if Reference.of(item) in policies):
            members, own = seen.members(root), policies[reference]
            current = (item for item in members if item.is_ready and not (item.is_outdated or item.is_leaving))
            aged = [item.name for item in current if own.is_too_old(item.created, now)]
            detached = sum(item.is_detached for item in members)
            if reference in held or own.max_age_seconds:
                before = held.get(reference) or _as_seen(members, reference)
                outgoing = None if before.outgoing is None else {**before.outgoing, **dict.fromkeys(aged, TOO_OLD)}
                found[reference] = Progress(
                    before.existing + detached, before.outdated + len(aged) + detached, outgoing
                )
    return found


def stranded(client: Client, release: ReleaseSettings, rendered: list[Manifest]) -> Iterator[str]:
    """A warning for each detached Machine of a group that is no longer under `rollout`."""
    deployments = (item for item in rendered if kind_of(item) == kinds.MACHINE_DEPLOYMENT)
    unscheduled = {item["metadata"]["name"] for item in deployments if not is_scheduled(item)}
    with unless_forbidden():
        machines = client.all(kinds.MACHINE, release.namespace, {CLUSTER_LABEL: release.cluster}) if unscheduled else ()
        for machine in filter(is_detached, machines):
            if labels_of(machine).get(DEPLOYMENT_LABEL) in unscheduled:
                name = machine["metadata"]["name"]
                yield (
                    f"{name} was detached to wait for its successor, and without `rollout` nothing deletes it. "
                    f"Once that is ready, run: kubectl delete machine -n {release.namespace} {name}"
                )


def _as_seen(members: Sequence[Member], pool: Reference) -> Progress:
    staying = [item for item in members if not item.is_leaving]
    outdated = {item.name: CHANGED for item in staying if item.is_outdated}
    return Progress(len(staying), len(outdated), outdated if pool.kind == kinds.VNODE_GROUP else None)
