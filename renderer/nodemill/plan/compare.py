"""Two sets of objects to a Plan."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from nodemill.builders.virtualization import build as virtualization
from nodemill.common.errors import InputError, Problem
from nodemill.common.trees import KeyPath, Map, format_key, lookup
from nodemill.groups.model import Fleet
from nodemill.objects.metadata import release_of
from nodemill.objects.normalize import are_same
from nodemill.objects.reference import Identity
from nodemill.objects.stages import CLUSTER_WIDE_KINDS
from nodemill.plan.addresses import moved_between
from nodemill.plan.groups import plan_creation, plan_deletion, plan_group
from nodemill.plan.inventory import GroupObjects, Inventory, take_inventory
from nodemill.plan.model import Action, GroupPlan, ObjectPlan, Plan
from nodemill.rendering.objects import objects
from nodemill.trace.causes import Origin


@dataclass(frozen=True)
class Base:
    """What a plan starts from."""

    objects: Sequence[Map]
    label: str = "the base"
    fleets: Sequence[Fleet] = ()  # the values behind the objects, if we have them
    is_complete: bool = False  # whether a release that is only here has been removed, and not just left out
    omits_secrets: bool = False
    warnings: tuple[str, ...] = ()
    running: Mapping[Identity, int] | None = None  # how many machines each group has, if a cluster was asked


def make_plan(base: Base, fleets: Sequence[Fleet]) -> Plan:
    after = take_inventory(manifest for fleet in fleets for manifest in objects(fleet, with_pinned=True))
    try:
        return _compare(base, take_inventory(_with_namespaces(base.objects, fleets)), after, fleets)
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        if base.fleets or not base.objects:
            raise
        # Anyone may have written these objects, and we read them as deeply as their CRDs would.
        message = "a node group's objects do not fit their CRD; check them with kubectl apply --dry-run=server"
        raise InputError(Problem(message, base.label)) from error


def with_gate(plan: Plan, max_disrupted: int | None) -> Plan:
    if max_disrupted is None or plan.totals.disrupted <= max_disrupted:
        return plan
    error = f"The machines to replace or delete number {plan.totals.disrupted}, and the limit is {max_disrupted}."
    return replace(plan, errors=(*plan.errors, error))


def _compare(base: Base, before: Inventory, after: Inventory, fleets: Sequence[Fleet]) -> Plan:
    old, new = _origins(base.fleets, base.label), _origins(fleets)
    if base.running is not None:
        # Applying leaves an autoscaled group with the machines that it has, and a new one starts at its minimum.
        for identity, group in (*before.groups.items(), *after.groups.items()):
            group.running = base.running.get(identity, group.least_count)
    groups = [
        plan_group(before.groups[identity], group, old.get(identity), new[identity])
        if identity in before.groups
        else plan_creation(group, new[identity])
        for identity, group in after.groups.items()
    ]
    for identity, group in before.groups.items():
        if identity not in after.groups and (release := _owner(base, group.root, group.cluster, fleets)):
            groups.append(plan_deletion(group, release, _removal(group, old.get(identity), fleets)))
    others = tuple(_other_objects(base, before, after, fleets))
    return Plan(
        groups=tuple(groups),
        objects=others,
        warnings=(*_renames(groups), *_moved_virtual_machines(others), *base.warnings),
        errors=tuple(moved_between(before, after)),
    )


def _with_namespaces(manifests: Sequence[Map], fleets: Sequence[Fleet]) -> Iterator[Map]:
    """Most charts leave the namespace to the command line. Such objects are taken to be in their cluster's."""
    by_cluster = {fleet.release.cluster: fleet.release.namespace for fleet in fleets}
    for manifest in manifests:
        metadata = manifest["metadata"]
        if "namespace" in metadata or manifest["kind"] in CLUSTER_WIDE_KINDS or not fleets:
            yield manifest
        else:
            clusters = [cluster for cluster in by_cluster if metadata["name"].startswith(cluster)]
            namespace = by_cluster[max(clusters, key=len)] if clusters else fleets[0].release.namespace
            yield {**manifest, "metadata": {**metadata, "namespace": namespace}}


def _origins(fleets: Sequence[Fleet], label: str = "") -> dict[Identity, Origin]:
    return {
        Identity(
            fleet.release.namespace, "VNodeGroup" if group.has_vnodes else "MachineDeployment", group.object_name
        ): Origin(fleet.values, group, label)
        for fleet in fleets
        for group in fleet.groups
    }


def _owner(base: Base, manifest: Map, cluster: str | None, fleets: Sequence[Fleet]) -> str | None:
    """The release that loses an object which only the base has; None if that is none of this plan's business."""
    if release := release_of(manifest):
        return release if base.is_complete or any(fleet.release.name == release for fleet in fleets) else None
    return next((fleet.release.name for fleet in fleets if fleet.release.cluster == cluster), None)


def _removal(group: GroupObjects, old: Origin | None, fleets: Sequence[Fleet]) -> tuple[str, str | None] | None:
    for fleet in fleets:
        if fleet.release.name != release_of(group.root):
            continue
        given = fleet.values.data.get("nodeGroups", {})
        names = given if isinstance(given, dict) else [entry["name"] for entry in given]
        switches: list[KeyPath] = [("enabled",)]
        if group.name in names:
            path = ("nodeGroups", group.name if isinstance(names, dict) else names.index(group.name))
            switches += [(*path, "enabled"), ("nodeGroupDefaults", "enabled")]
        for switch in switches:
            if lookup(fleet.values.data, switch) is False:
                return format_key(switch), fleet.values.source(switch)
    return old.place(0, ()) if old else None


def _other_objects(base: Base, before: Inventory, after: Inventory, fleets: Sequence[Fleet]) -> Iterator[ObjectPlan]:
    for identity, manifest in after.others.items():
        stored = (before.others[identity],) if identity in before.others else ()
        if not are_same(stored, (manifest,)) and not (identity.kind == "Secret" and base.omits_secrets):
            action = Action.UPDATE if stored else Action.CREATE
            yield ObjectPlan(release_of(manifest), *identity, action, stored, (manifest,))
    for identity, manifest in before.others.items():
        if identity not in after.others and (release := _owner(base, manifest, None, fleets)):
            yield ObjectPlan(release, *identity, Action.DELETE, (manifest,))


def _renames(groups: list[GroupPlan]) -> Iterator[str]:
    created = [group for group in groups if group.action == Action.CREATE]
    for deleted in (group for group in groups if group.action == Action.DELETE):
        related = [group for group in created if group.release == deleted.release or group.name == deleted.name]
        if related:
            twin = max(
                related,
                key=lambda group: (group.name == deleted.name, group.machines.create == deleted.machines.delete),
            )
            created.remove(twin)
            yield (
                f"Is {deleted.release}/{deleted.name} renamed to {twin.release}/{twin.name}? A new name, cluster, "
                "namespace or kind of driver DELETES the group with all of its machines, and creates another."
            )


def _moved_virtual_machines(others: Sequence[ObjectPlan]) -> Iterator[str]:
    for item in (item for item in others if item.kind == virtualization.KIND and item.action == Action.UPDATE):
        was, now = (lookup(side[0], ("spec", "workloads", "nodePlacement")) or {} for side in (item.before, item.after))
        if was != now:
            yield f"{item.release} changes where virtualization workloads run, which HCO accepts only while no VM runs."
