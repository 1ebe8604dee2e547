"""A release's groups as a cluster's objects tell of them, for the schedule; and their Machines' turns."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache, cached_property
from http import HTTPStatus

from nodemill.applying.cluster.progress import is_outdated, is_superseded
from nodemill.applying.cluster.waiting import is_paused, progress, why_halted
from nodemill.common.trees import Map, lookup
from nodemill.kube.client import Client
from nodemill.kube.transport import ApiError
from nodemill.objects import kinds
from nodemill.objects.clusterapi import CLUSTER_LABEL, DEPLOYMENT_LABEL, conditions_of, rollout_strategy
from nodemill.objects.kinds import TEMPLATE_SPEC, Kind, kind_of
from nodemill.objects.manifest import Manifest
from nodemill.objects.metadata import GROUP_LABEL, SLOT_LABEL, annotations_of, is_deleted, labels_of, owner_reference
from nodemill.objects.policy import DETACHED, GroupPolicy, Policy, is_at_revision
from nodemill.objects.vnodes import members_of
from nodemill.plan.pools.machine_deployment import MachineDeployment
from nodemill.rollout.deployments import next_moves
from nodemill.rollout.states import GroupState, Member, Turn
from nodemill.rollout.turns import moment

Lister = Callable[[Kind], Iterable[Manifest]]

_IN_ITS_SET = "machine-template-hash"  # the label by which a MachineSet tells its Machines from its siblings'
_FOREIGN = GroupPolicy("control-plane", kinds.KUBEADM_CONTROL_PLANE, {}, wave=0)


class ClusterGroups:
    """One look at a namespace."""

    def __init__(self, lister: Lister, policy: Policy, cluster: str, now: float) -> None:
        self._policy, self._cluster, self._now = policy, cluster, now
        self.objects = cache(lambda kind: {item["metadata"]["name"]: item for item in lister(kind)})

    def states(self, with_vnodes: bool) -> Iterator[GroupState]:
        """Another release's control plane goes first too, as Cluster API makes no worker while it is upgraded."""
        if any(group.kind != kinds.VNODE_GROUP for group in self._policy.values()):
            yield self._control_plane(self._policy.get(_FOREIGN.name, _FOREIGN))
        for group in self._policy.values():
            if group.wave and (with_vnodes or group.kind != kinds.VNODE_GROUP):
                yield self._workers(group)

    def moves(self, turns: Mapping[str, Turn]) -> Iterator[tuple[Manifest, Manifest, bool]]:
        """Each Machine to take now, after its MachineDeployment, and whether it is only to be detached."""
        for group in (group for group in self._policy.values() if group.kind == kinds.MACHINE_DEPLOYMENT):
            state = self._workers(group) if group.name in turns and turns[group.name].due else None
            if state is None or state.is_paused or state.is_stale or state.pending:
                continue
            for zone, name in enumerate(group.pools):
                root, machines = self.objects(group.kind)[name], self.objects(kinds.MACHINE)
                own = [item for item in state.members if item.zone == zone]
                strategy = MachineDeployment(root).strategy
                moves = next_moves(own, turns[group.name].released, state.wanted[zone], strategy)
                yield from ((root, machines[item], item in moves.detach) for item in (*moves.delete, *moves.detach))

    def _control_plane(self, policy: GroupPolicy) -> GroupState:
        found = [
            item for item in self.objects(policy.kind).values() if labels_of(item).get(CLUSTER_LABEL) == self._cluster
        ]
        is_rolling = not all(progress(item)[1] for item in found)
        pending = "all of its machines to be up to date and ready" if is_rolling else ""
        return GroupState(policy, is_stale=self._is_stale(policy), pending=pending)

    def _is_stale(self, policy: GroupPolicy) -> bool:
        return not all(is_at_revision(self.objects(policy.kind).get(name), policy) for name in policy.pools)

    def _workers(self, policy: GroupPolicy) -> GroupState:
        if self._is_stale(policy):
            return GroupState(policy, is_stale=True)
        roots = [self.objects(policy.kind)[name] for name in policy.pools]
        state = GroupState(
            policy,
            tuple(root["spec"].get("replicas", 0) for root in roots),
            tuple(member for zone, root in enumerate(roots) for member in self.members(root, zone)),
            any(map(is_paused, roots)),
        )
        if policy.kind == kinds.VNODE_GROUP:
            held = {name for name, item in self.objects(kinds.VNODE).items() if lookup(item, ("status", "hold"))}
            members = tuple(item for item in state.members if item.name not in held)
            wanted = max(state.wanted[0] - (len(state.members) - len(members)), 0)
            return replace(state, wanted=(wanted,), members=members, stall=why_halted(roots[0]) or "")
        return state if all(map(self._is_settled, roots)) else replace(state, pending="Cluster API to see the change")

    def members(self, root: Manifest, zone: int = 0) -> list[Member]:
        """Of the live pool of that name, judged by the one that is given."""
        if kind_of(root) == kinds.VNODE_GROUP:
            return list(self._vnode_members(root))
        name, sets = root["metadata"]["name"], self._by_deployment[kinds.MACHINE_SET]
        current = {item["metadata"]["name"] for item in sets[name] if not is_superseded(item, root, self._now)}
        alike = {item["metadata"]["name"] for item in sets[name] if not is_outdated(item, root)}
        members = [
            _member(item, root, zone, current, alike - current) for item in self._by_deployment[kinds.MACHINE][name]
        ]
        is_newest_first = lookup(rollout_strategy(root), ("rollingUpdate", "deletePolicy")) == "Newest"
        return sorted(members, key=lambda item: (item.created, item.name), reverse=is_newest_first)

    def _is_settled(self, root: Manifest) -> bool:
        """Whether a Machine that we delete gets a successor of the new template, and every Machine's is known."""
        name = root["metadata"]["name"]
        sets = {item["metadata"]["name"]: item for item in self._by_deployment[kinds.MACHINE_SET][name]}
        machines = self._by_deployment[kinds.MACHINE][name]
        return (
            lookup(root, ("status", "observedGeneration")) == root["metadata"]["generation"]
            and not all(is_superseded(item, root, self._now) for item in sets.values())
            and all(_owning_set(item) in sets or _is_leaving(item) for item in machines)
        )

    @cached_property
    def _by_deployment(self) -> dict[Kind, dict[str, list[Manifest]]]:
        found: dict[Kind, dict[str, list[Manifest]]] = {}
        for kind in (kinds.MACHINE_SET, kinds.MACHINE):
            found[kind] = defaultdict(list)
            for item in self.objects(kind).values():
                found[kind][labels_of(item).get(DEPLOYMENT_LABEL, "")].append(item)
        return found

    def _vnode_members(self, root: Manifest) -> Iterator[Member]:
        """From what the controller reports. That is enough to tell what a group waits for, and not to act on."""
        listed = {member["slot"]: member["name"] for member in members_of(root)}
        for name, vnode in self.objects(kinds.VNODE).items():
            status, slot = vnode.get("status", {}), int(labels_of(vnode).get(SLOT_LABEL, -1))
            is_own = labels_of(vnode).get(GROUP_LABEL) == root["metadata"]["name"] and slot in listed
            if is_own and status.get("launchTime") and status["phase"] != "Pending":
                member = Member(name, moment(status["launchTime"]), *_readiness(status.get("conditions", []), "Ready"))
                is_leaving = status["phase"] in ("Draining", "Deleting")
                yield member._replace(is_outdated=name != listed[slot], is_leaving=is_leaving)


def take(client: Client, deployment: Manifest, machine: Manifest, only_detaches: bool) -> str:
    """Gives what was done."""
    api = client.api_of(machine)
    if not only_detaches:
        api.delete(machine)
        return "deleting, as it is its turn"
    # Cluster API removes an emptied MachineSet, and cannot drain or delete a Machine that still names it as an owner.
    owners = [item for item in machine["metadata"]["ownerReferences"] if item["kind"] != kinds.MACHINE_SET.name]
    owners.append(owner_reference(deployment))
    changes = {
        "resourceVersion": machine["metadata"]["resourceVersion"],
        "labels": {_IN_ITS_SET: None},
        "annotations": {DETACHED: _owning_set(machine)},
        "ownerReferences": owners,
    }
    try:
        api.patch(machine["metadata"]["name"], {"metadata": changes})
    except ApiError as error:
        if error.status != HTTPStatus.CONFLICT:
            raise
        return "has just changed, and is looked at again"
    return "keeps running until its successor is ready"


def is_detached(machine: Manifest) -> bool:
    """A Machine with no owner may be in the middle of a restore, so only our own mark says that it is detached."""
    return bool(_former_set(machine)) and not (_owning_set(machine) or is_deleted(machine))


def _member(machine: Manifest, root: Manifest, zone: int, current: set[str], restarted: set[str]) -> Member:
    """`current` and `restarted` are names of MachineSets."""
    is_ready, since = _readiness(conditions_of(machine.get("status", {})), "Available", "NodeHealthy")
    own_set = _owning_set(machine) or _former_set(machine)
    has_moved = lookup(root, (*TEMPLATE_SPEC, "failureDomain")) not in (None, machine["spec"].get("failureDomain"))
    return Member(
        name=machine["metadata"]["name"],
        created=moment(machine["metadata"]["creationTimestamp"]),
        is_ready=is_ready and not is_deleted(machine),
        since=since,
        zone=zone,
        is_outdated=own_set not in current,
        is_misplaced=has_moved or own_set in restarted,
        is_leaving=_is_leaving(machine),
        is_detached=is_detached(machine),
    )


def _readiness(conditions: list[Map], *types: str) -> tuple[bool, float | None]:
    """By the first of these conditions that it has."""
    found: Map = next((item for kind in types for item in conditions if item["type"] == kind), {})
    return found.get("status") == "True", moment(found["lastTransitionTime"]) if found else None


def _owning_set(machine: Manifest) -> str:
    owners = lookup(machine, ("metadata", "ownerReferences")) or ()
    return next((owner["name"] for owner in owners if owner.get("controller")), "")


def _former_set(machine: Manifest) -> str:
    return annotations_of(machine).get(DETACHED, "")


def _is_leaving(machine: Manifest) -> bool:
    return is_deleted(machine) or is_detached(machine)
