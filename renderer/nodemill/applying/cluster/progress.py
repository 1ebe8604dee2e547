"""How far the rollouts of a cluster's pools have come, read from their MachineSets and VNodes."""

import time
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from nodemill.applying.cluster.rights import unless_forbidden
from nodemill.common.trees import lookup
from nodemill.kube.client import Client
from nodemill.objects import kinds
from nodemill.objects.clusterapi import DEPLOYMENT_LABEL, rollout_after
from nodemill.objects.kinds import kind_of
from nodemill.objects.manifest import Manifest
from nodemill.objects.metadata import GROUP_LABEL, SLOT_LABEL, labels_of
from nodemill.objects.policy import is_scheduled
from nodemill.objects.reference import Reference
from nodemill.objects.vnodes import members_of
from nodemill.plan.model import CHANGED, SCALED_AWAY
from nodemill.plan.pools import POOL_TYPES
from nodemill.plan.pools.machine_deployment import machine_triggers
from nodemill.plan.pools.pool import Progress
from nodemill.rollout.turns import moment

_COUNTED = (kinds.MACHINE_DEPLOYMENT, kinds.VNODE_GROUP)


def held_back(
    client: Client, live: Mapping[Reference, Manifest], rendered: Sequence[Manifest]
) -> dict[Reference, Progress]:
    """For each rendered pool that is paused or OnDelete now. Without the right to look, it is left out."""
    held = {
        reference: root
        for reference, root in ((Reference.of(item), item) for item in rendered if kind_of(item) in _COUNTED)
        if reference in live and _is_held(live[reference])
    }
    deployments = [reference for reference in held if reference.kind == kinds.MACHINE_DEPLOYMENT]
    found = {
        reference: _of_sets(sets, held[reference], live[reference])
        for reference, sets in machine_sets(client, deployments).items()
    }
    for reference in (reference for reference in held if reference.kind == kinds.VNODE_GROUP):
        found[reference] = _of_vnodes([item for key, item in live.items() if key.kind == kinds.VNODE], held[reference])
    return found


def machine_sets(client: Client, deployments: Iterable[Reference]) -> dict[Reference, list[Manifest]]:
    """By MachineDeployment. Those in a namespace whose MachineSets we may not list are left out."""
    wanted = list(deployments)
    found: dict[Reference, list[Manifest]] = {}
    for namespace in {reference.namespace for reference in wanted}:
        with unless_forbidden():
            by_name = defaultdict(list)
            for item in client.all(kinds.MACHINE_SET, namespace):
                by_name[labels_of(item).get(DEPLOYMENT_LABEL)].append(item)
            found |= {reference: by_name[reference.name] for reference in wanted if reference.namespace == namespace}
    return found


def is_outdated(machine_set: Manifest, deployment: Manifest) -> bool:
    return machine_triggers(machine_set) != machine_triggers(deployment)


def is_superseded(machine_set: Manifest, deployment: Manifest, now: float) -> bool:
    return is_outdated(machine_set, deployment) or _is_restarted(machine_set, deployment, now)


def _is_restarted(machine_set: Manifest, deployment: Manifest, now: float) -> bool:
    """Whether it is from before a restart that has come, as by clusterctl."""
    restarted = rollout_after(deployment["spec"])
    return bool(restarted and moment(machine_set["metadata"]["creationTimestamp"]) < moment(restarted) <= now)


def _is_held(root: Manifest) -> bool:
    pool = POOL_TYPES[kind_of(root)](root)
    return pool.is_paused or pool.strategy.on_delete or is_scheduled(root)


def _of_sets(sets: Sequence[Manifest], rendered: Manifest, live: Manifest) -> Progress:
    outdated = [item for item in sets if is_outdated(item, rendered) or _is_restarted(item, live, time.time())]
    return Progress(_replicas(sets), _replicas(outdated))


def _replicas(sets: Sequence[Manifest]) -> int:
    return sum(item["spec"].get("replicas", 1) for item in sets)


def _of_vnodes(vnodes: Sequence[Manifest], rendered: Manifest) -> Progress:
    listed = {member["name"] for member in members_of(rendered)}
    running = [
        item
        for item in vnodes
        if labels_of(item).get(GROUP_LABEL) == rendered["metadata"]["name"] and lookup(item, ("status", "launchTime"))
    ]
    outgoing = {
        item["metadata"]["name"]: CHANGED if int(labels_of(item).get(SLOT_LABEL, 0)) < len(listed) else SCALED_AWAY
        for item in running
        if item["metadata"]["name"] not in listed
    }
    return Progress(len(running), len(outgoing), outgoing)
