"""From a release and what a cluster has of it, to the plan and the writes that carry it out."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from nodemill.applying.cluster import preflight
from nodemill.applying.cluster.backlog import stranded, with_backlog
from nodemill.applying.cluster.fields import REPLICAS, Change, applied_paths, change_of
from nodemill.applying.cluster.leftovers import with_leftovers
from nodemill.applying.cluster.live_objects import LiveObjects, Scope, is_ours, read_live_objects
from nodemill.applying.cluster.predecessors import with_predecessors
from nodemill.applying.cluster.progress import held_back
from nodemill.applying.cluster.prune import unneeded
from nodemill.applying.cluster.requests import Request, requests_for
from nodemill.applying.cluster.teardown import teardown
from nodemill.applying.cluster.writes import crd_changes
from nodemill.applying.model import REMOVED_GROUP_NOTE, RETAINED_DISK, Intent
from nodemill.builders.cluster.autoscaler import is_of_autoscaler
from nodemill.common.checksums import canonical_json, fingerprint
from nodemill.common.trees import format_key, lookup
from nodemill.groups.model import CONTROL_PLANE, Fleet
from nodemill.kube.client import Client
from nodemill.objects import kinds
from nodemill.objects.clusterapi import machine_labels
from nodemill.objects.crds import needed_crds
from nodemill.objects.kinds import Purpose, Stage, kind_of
from nodemill.objects.manifest import Manifest
from nodemill.objects.metadata import (
    GROUP_LABEL,
    HELM_RELEASE,
    NO_HEALTH_CHECK,
    annotations_of,
    is_kept,
    labels_of,
    node_group_of,
)
from nodemill.objects.normalize import as_authored
from nodemill.objects.policy import is_policy
from nodemill.objects.reference import Reference
from nodemill.plan.compare import Base
from nodemill.plan.model import Action, GroupPlan, ObjectPlan, Plan
from nodemill.plan.pools import POOL_TYPES
from nodemill.trace.plans import traced_plan

_RETURNING = (
    "It seems to return to its Helm release, and Helm 3 then writes no change to it. "
    "After the upgrade, run: helm get manifest RELEASE | kubectl apply -f -"
)


@dataclass(frozen=True)
class Proposal:
    plan: Plan = field(default_factory=lambda: Plan(()))
    changes: tuple[Change, ...] = ()
    doomed: tuple[Manifest, ...] = ()
    still_needed: tuple[Manifest, ...] = ()  # no longer rendered, and to go once no machine needs them
    roots: tuple[Manifest, ...] = ()  # the rendered pools
    group_names: frozenset[str] = frozenset()
    requests: tuple[Request, ...] = ()
    blocked: Mapping[str, str] = field(default_factory=dict)  # why a group can get no new machine, by its name
    cascading: tuple[Manifest, ...] = ()  # these go with what is doomed
    goes_first: bool = False  # whether the workers have to wait for the control plane

    @property
    def has_writes(self) -> bool:
        return bool(self.changes or self.doomed or self.requests)

    def in_turns(self) -> tuple["Proposal", "Proposal"]:
        """The writes up to the control plane's, and all else."""
        workers = tuple(item for item in self.changes if node_group_of(item.rendered) not in (None, CONTROL_PLANE))
        first = tuple(item for item in self.changes if node_group_of(item.rendered) in (None, CONTROL_PLANE))
        return Proposal(changes=first), replace(self, changes=workers)

    @property
    def fingerprint(self) -> str:
        """Covers the fields to write and the disks to delete. The autoscaler may go on scaling meanwhile."""
        writes = [(str(change.reference), change.reference.namespace, change.paths) for change in self.changes]
        return fingerprint(canonical_json([writes, [item.disk_names for item in self.requests]]).encode())


def propose(client: Client, fleet: Fleet, scope: Scope, intent: Intent) -> Proposal:
    """`fleet` has the groups to write."""
    rendered = [] if intent.destroy else scope.objects(fleet)
    new_crds = _needed_crds(client, rendered)
    seen = read_live_objects(client, fleet.release, rendered, scope)
    changes = list(filter(None, (change_of(item, seen.found.get(Reference.of(item))) for item in rendered)))
    doomed, still_needed = _deletions(client, seen, rendered, intent)
    removal = teardown(client, seen, intent)
    doomed += removal.doomed

    cluster = preflight.read_cluster(client, seen, fleet)
    progress = with_backlog(client, fleet, rendered, held_back(client, seen.found, rendered), intent.began)
    base = replace(_base(seen, rendered, changes, cluster), progress=progress)
    plan = traced_plan(base, [fleet])
    groups = [_as_live(group, seen, intent) for group in plan.groups if _is_chosen(group, intent)]
    groups = list(with_leftovers(list(with_predecessors(client, fleet.release, groups)), rendered, progress, seen))
    in_groups = {Reference.of(item) for group in groups if group.action == Action.DELETE for item in group.before}
    others = [(change.rendered, Action.UPDATE if change.live else Action.CREATE) for change in new_crds]
    others += [(live, Action.DELETE) for live in (*doomed, *removal.cascading) if Reference.of(live) not in in_groups]
    skew = preflight.check_versions(client, seen, fleet, groups, cluster)
    errors = [*preflight.ownership_problems(seen, rendered), *preflight.missing_pins(seen, fleet)]
    errors += [*skew.errors, *removal.errors]
    warnings = [*skew.warnings, *_drift(changes, seen), *stranded(client, fleet.release, rendered)]
    warnings += preflight.missing_secrets(client, fleet, rendered, groups)
    warnings += (f"{group.name}: {note}" for group in groups if group.action == Action.NONE for note in group.notes)
    requests = requests_for(seen, rendered, doomed, intent)
    disks = [disk for request in requests.to_send for disk in request.disk_names]
    if still_needed:
        names = ", ".join(dict.fromkeys(live["metadata"]["name"] for live in still_needed))
        warnings.append(f"These go only once no machine needs them, at the latest with a later --prune: {names}.")
    plan = replace(
        plan,
        groups=tuple(groups),
        objects=(
            *(item for item in plan.objects if item.after and scope.covers(item.after[0]) and not intent.destroy),
            *(ObjectPlan.of(fleet.release.name, Reference.of(item), action) for item, action in others),
            *(
                ObjectPlan(fleet.release.name, fleet.release.namespace, RETAINED_DISK, disk, Action.DELETE)
                for disk in disks
            ),
        ),
        warnings=(*plan.warnings, *warnings, *requests.warnings),
        errors=(*plan.errors, *errors, *requests.errors),
        is_partial=plan.is_partial or any(group.in_doubt for group in groups),
    )
    roots = tuple(item for item in rendered if kind_of(item) in POOL_TYPES and kind_of(item) != kinds.CLUSTER)
    return Proposal(
        plan,
        (*new_crds, *changes),
        tuple(doomed),
        tuple(still_needed),
        roots,
        seen.group_names,
        tuple(requests.to_send),
        skew.blocked,
        tuple(removal.cascading),
        skew.control_plane_goes_first,
    )


def _needed_crds(client: Client, rendered: list[Manifest]) -> list[Change]:
    """Our CRDs that are missing or outdated. Raises if the cluster lacks any other kind that we render."""
    examples = {item["kind"]: item for item in rendered}
    changes = crd_changes(client, needed_crds(rendered))
    for kind in examples.keys() - {change.rendered["spec"]["names"]["kind"] for change in changes}:
        client.api_of(examples[kind])
    return changes


def _deletions(
    client: Client, seen: LiveObjects, rendered: list[Manifest], intent: Intent
) -> tuple[list[Manifest], list[Manifest]]:
    """What can go now, and what has to wait for machines. The cluster itself is in neither."""
    wanted = set(map(Reference.of, rendered))
    left = [
        live
        for reference, live in seen.ours.items()
        if reference not in wanted and intent.chooses(node_group_of(live) or "", reference.name)
    ]
    if any(kind_of(live) == kinds.KUBEADM_CONTROL_PLANE for live in left) and not intent.destroy:
        left = [live for live in left if node_group_of(live) != CONTROL_PLANE]  # it runs on, with its health check
    left = [live for live in left if kind_of(live).rendered_for != Purpose.CLUSTER]
    if not (intent.prune or intent.destroy):
        groups = set(map(node_group_of, rendered))
        return [live for live in left if _is_switched_off(live, groups)], []

    first = [live for live in left if _runs_machines(live) and not _is_left_to_the_controller(live, seen)]
    rest = [live for live in left if not _runs_machines(live)]
    # Until VNodes are gone they need their addresses, their policies and their controller.
    are_vnodes_leaving = any(
        _vnode_group(live) not in wanted for live in left if kind_of(live) in (kinds.VNODE, kinds.VNODE_GROUP)
    )
    free = [] if are_vnodes_leaving else unneeded(client, seen.release.namespace, rest, rendered)
    gone = set(map(Reference.of, free))
    return [*first, *free], [live for live in rest if Reference.of(live) not in gone]


def _is_switched_off(live: Manifest, rendered_groups: set[str | None]) -> bool:
    """As under Helm, a health check, the autoscaler or a policy goes at once. Each would go on acting."""
    if kind_of(live) == kinds.MACHINE_HEALTH_CHECK:
        return node_group_of(live) in rendered_groups
    return is_policy(live) or (CONTROL_PLANE in rendered_groups and is_of_autoscaler(live))


def _runs_machines(live: Manifest) -> bool:
    """Whether it is a pool, a VNode or a health check. These go before the objects that machines need."""
    return kind_of(live).stage == Stage.WORKLOADS and kind_of(live).rendered_for != Purpose.RELEASE


def _vnode_group(live: Manifest) -> Reference:
    return Reference(kinds.VNODE_GROUP, live["metadata"]["namespace"], labels_of(live).get(GROUP_LABEL, ""))


def _is_left_to_the_controller(live: Manifest, seen: LiveObjects) -> bool:
    """The controller retires a group's VNodes itself, within the budget."""
    return kind_of(live) == kinds.VNODE and "finalizers" in live["metadata"] and _vnode_group(live) in seen.found


def _base(seen: LiveObjects, rendered: list[Manifest], changes: list[Change], cluster: Manifest | None) -> Base:
    """The live objects. For one that would not change, our own is used, to leave out the server's defaults."""
    wanted = {Reference.of(item): item for item in rendered}
    relevant = seen.ours | {reference: seen.found[reference] for reference in wanted if reference in seen.found}
    roots = {reference: live for reference, live in relevant.items() if reference.kind in POOL_TYPES}
    parts = (part for reference, root in roots.items() for part in POOL_TYPES[reference.kind].part_references(root))
    relevant |= {part: seen.found[part] for part in parts if part in seen.found}
    changing = {change.reference: change for change in changes}

    def as_stored(reference: Reference, live: Manifest) -> Manifest:
        if reference in wanted and reference not in changing:
            return wanted[reference]
        # Their controllers fill in the endpoint, and a plan would take its absence for a change.
        is_completed = reference in changing and reference.kind in (kinds.CLUSTER, kinds.OPENSTACK_CLUSTER)
        return changing[reference].before if is_completed else as_authored(live)

    stored = [as_stored(reference, live) for reference, live in relevant.items()]
    paused = [Reference.of(cluster)] if cluster and lookup(cluster, ("spec", "paused")) else []
    running = {reference: count for reference, root in roots.items() if (count := lookup(root, REPLICAS)) is not None}
    return Base(stored, "the cluster", running=running, paused=frozenset(paused))


def _is_chosen(group: GroupPlan, intent: Intent) -> bool:
    """A group that was not chosen is not rendered either, and so looks deleted."""
    return group.action != Action.DELETE or intent.chooses(group.name, group.before[-1]["metadata"]["name"])


def _as_live(group: GroupPlan, seen: LiveObjects, intent: Intent) -> GroupPlan:
    if not group.before:
        return group
    live = seen.found.get(Reference.of(group.before[-1]))
    if group.action != Action.DELETE:
        return replace(group, notes=(*group.notes, _RETURNING)) if _returns_under_helm(group, live) else group
    if group.is_control_plane and not intent.destroy:
        return group
    if intent.destroy or intent.prune:
        return replace(group, causes=() if intent.destroy else group.causes, notes=(), is_left_running=False)
    # If another tool deploys the release, the offline note says what that tool does.
    return replace(group, notes=(REMOVED_GROUP_NOTE,), is_left_running=True) if applied_paths(live) else group


def _returns_under_helm(group: GroupPlan, live: Manifest | None) -> bool:
    """A kept group loses its health check when it leaves a Helm release, and nothing else shows that it has left."""
    if live is None or HELM_RELEASE not in annotations_of(live) or not is_kept(live):
        return False
    was, now = (kinds.MACHINE_HEALTH_CHECK in map(kind_of, side) for side in (group.before, group.after))
    return now and not was and NO_HEALTH_CHECK not in machine_labels(live)


def _drift(changes: list[Change], seen: LiveObjects) -> Iterator[str]:
    for change in changes:
        if change.live and change.drift and is_ours(seen.release, change.live):
            fields = ", ".join(
                f"{format_key(path)} (set by {', '.join(names)})" for path, names in change.drift.items()
            )
            yield f"Drift in the {change.reference}: {fields}."
